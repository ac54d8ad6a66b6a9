"""The Bulk Data `$export` operation: start it, wait for it, and read its files from the wire."""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from itertools import count, product

import msgspec
from msgspec import Struct

from engine.intake.pulls import TYPES, Gap, Shortfall
from sync import limits
from sync.errors import Declined, Unanswered
from sync.fhir.client import LONGEST_WAIT, Client
from sync.fhir.elements import Element
from sync.fhir.losses import OperationOutcome
from sync.fhir.search import instant, path_of
from sync.transport import json_of, plain_failures, retry_after

FIRST_POLL = 1.0  # seconds
LONGEST_EXPORT = 12 * 3600

_PIECE = 8 << 20
_MOST_MANIFESTS = 10_000


class File(Element, frozen=True):
    url: str
    type: str = ""
    count: int | None = None


class _Link(Element, frozen=True):
    relation: str = ""
    url: str = ""


class _Page(Element, frozen=True):
    transaction_time: datetime
    requires_access_token: bool = False
    output: tuple[File, ...] | None = None
    deleted: tuple[File, ...] | None = None
    error: tuple[File, ...] | None = None
    # What version 4 calls `error`.
    outcome: tuple[File, ...] | None = None
    link: tuple[_Link, ...] | None = None

    def __post_init__(self) -> None:
        if not all(file.type for file in self.output or ()):
            raise ValueError("a file has no `type`")


class Manifest(Struct):
    time: datetime
    signed: bool
    output: list[File] = []
    deleted: list[File] = []
    outcomes: list[File] = []


def start(client: Client, group: str, since: datetime | None) -> str:
    """Returns the address at which to ask how it is going."""
    paths = [f"{path_of(f'Group/{group}')}/$export"] if group else ["Patient/$export", "$export"]
    query = {"_since": instant(since)} if since else {}
    types = {"_type": ",".join(("Patient", "Medication", *TYPES))}
    why = ""
    # It may refuse a type that it lacks, or `_type` itself, or export only the whole server.
    for path, asked in product(paths, (query | types, query)):
        try:
            answer = client.get(path, asked, {"Prefer": "respond-async"})
        except Declined as error:
            why = why or str(error)
            continue
        if answer.status_code == 202 and (location := answer.headers.get("Content-Location")):
            return str(client.locate(location, answer.url))
        break
    raise Unanswered(f"The EHR did not start an export. {why}".strip())


def finished(client: Client, location: str) -> Manifest:
    """Waits as long as the server asks between looks, or else longer each time."""
    waited = 0.0
    for looks in count():
        answer = client.get(location, headers={"Accept": "application/json"})
        if answer.status_code != 202:
            break
        if waited > LONGEST_EXPORT:
            raise Unanswered(f"The EHR's export is not ready after {LONGEST_EXPORT // 3600} hours")
        longer = min(FIRST_POLL * 1.5 ** min(looks, 20), LONGEST_WAIT)
        waited += (pause := min(max(retry_after(answer) or longer, FIRST_POLL), LONGEST_EXPORT))
        client.wait(pause)
    page = _page(json_of(answer))
    manifest = Manifest(page.transaction_time.astimezone(), page.requires_access_token)
    for _ in range(_MOST_MANIFESTS):
        manifest.output += page.output or ()
        manifest.deleted += page.deleted or ()
        manifest.outcomes += (*(page.error or ()), *(page.outcome or ()))
        following = [link.url for link in page.link or () if link.relation == "next"]
        if not following:
            return manifest
        page = _page(json_of(client.get(following[0], headers={"Accept": "application/json"})))
    raise Unanswered("The EHR's list of files never ends")


def _page(answer: object) -> _Page:
    try:
        return msgspec.convert(answer, _Page, strict=False)
    except msgspec.ValidationError as error:
        raise Unanswered(f"The EHR's list of exported files could not be read: {error}") from None


def lines(client: Client, file: File, signed: bool) -> Iterator[list[bytes]]:
    """Several megabytes at a time. A file may be on another host, which gets no token."""
    accept = {"Accept": "application/fhir+ndjson"}
    response = client.open(file.url, headers=accept, signed=signed, abroad=True)
    held, read = bytearray(), 0
    with closing(response), plain_failures():
        for piece in response.iter_bytes():
            client.check()
            held += piece
            if len(held) > _PIECE and (end := piece.rfind(b"\n")) >= 0:
                cut = len(held) - len(piece) + end
                read += len(some := _filled(held[:cut]))
                del held[:cut]
                yield some
            elif len(held) > limits.ANSWER:
                raise Unanswered(f"A line of the export is over {limits.ANSWER >> 20} MiB")
    read += len(some := _filled(held))
    yield some
    if read < (file.count or 0):
        raise Unanswered(f"The EHR counted {file.count:,} records but sent {read:,}")


def _filled(text: bytearray) -> list[bytes]:
    stripped = (line.removeprefix(codecs.BOM_UTF8).strip() for line in bytes(text).split(b"\n"))
    return [line for line in stripped if line]


def left_out(line: bytes, exported: set[str]) -> dict[str, Shortfall]:
    """The types that an outcome says were not all exported. If it names none, any may be."""
    try:
        outcome = msgspec.json.decode(limits.shallow(line), type=OperationOutcome)
    except msgspec.DecodeError, UnicodeError:
        return dict.fromkeys(TYPES, Shortfall(Gap.PARTIAL, "The export's errors were unreadable"))
    if not (said := outcome.omission):
        return {}
    words = set(re.findall(r"\w+", said))
    absent = (
        Gap.NOT_OFFERED if all(i.code == "not-supported" for i in outcome.issue) else Gap.REFUSED
    )
    why = f"The EHR left something out: {' '.join(said[:200].split())}"
    if named := words & {*TYPES, "Medication"}:
        gaps = {type: Gap.PARTIAL if type in exported else absent for type in named & TYPES.keys()}
        return {type: Shortfall(gap, why) for type, gap in gaps.items()}
    return dict.fromkeys(TYPES, Shortfall(Gap.PARTIAL, why))
