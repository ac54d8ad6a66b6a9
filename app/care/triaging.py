"""Triage a file of messages, with no workspace."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from app import models
from app.errors import Refused
from app.progress import Progress, quietly
from engine.inference import ModelFailed
from engine.intake.records import Fault
from engine.triage.reading import Triage, read
from engine.triage.suspicion import Screener
from sync import limits


class Line(Struct, frozen=True):
    id: str | int
    text: str


def triage_file(path: Path, progress: Progress = quietly) -> Iterator[tuple[Line, Triage] | Fault]:
    """Needs no workspace. If a model fails, that is a fault, and the lexicon goes on alone."""
    with path.open("rb") as file:
        saved = file.read(limits.MESSAGES_FILE + 1)
    if len(saved) > limits.MESSAGES_FILE:
        raise Refused(f"A file of messages may be at most {limits.MESSAGES_FILE >> 20} MiB")
    models.adopt_shipped(progress)
    screener = Screener.of(models.serving())
    try:
        content = saved.decode(json.detect_encoding(saved), "surrogateescape")
    except UnicodeDecodeError:
        raise Refused(f"{path} is not text") from None
    if not content.strip():
        yield Fault(str(path), None, "The file holds no messages")
    for number, written in enumerate(re.split(r"\r\n?|\n", content), 1):
        if not written.strip():
            continue
        try:
            line = msgspec.json.decode(written, type=Line)
        except UnicodeError:
            yield Fault(str(path), number, "This is not UTF-8. Save the file as UTF-8")
            continue
        except (msgspec.DecodeError, RecursionError) as error:
            yield Fault(str(path), number, f"Each line must be an object with id and text. {error}")
            continue
        found = read(line.text)
        try:
            if screener:
                found = found.with_opinion(line.text, screener.opinion(str(line.id), line.text))
        except ModelFailed as error:
            screener = None
            yield Fault(str(path), number, f"Read without models from here on. {error}")
        yield line, found
