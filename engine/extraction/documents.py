"""A document as text, and its sentences and passages as offsets into that text."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from engine.dates import Moment

# Start and end, counted in characters.
Span = tuple[int, int]

# Short enough to be about one thing, and to fit the smallest embedder's window.
PASSAGE_LENGTH = 320

_ABBREVIATIONS = "dr mr ms mrs st vs pt approx e.g i.e jan feb mar apr aug sep sept oct nov dec"
_NOT_ABBREVIATED = "".join(rf"(?<!\b{re.escape(word)})" for word in _ABBREVIATIONS.split())
_BOUNDARY = re.compile(
    rf"(?=[.!?\n])(?:(?i:{_NOT_ABBREVIATED})(?<!^\d)[.!?]+[\"”)]?(?=\s)"
    # A line that a PDF or a fax wrapped goes on in lower case, or breaks off after a small word.
    r"|(?<!\b(?:in|on|of|at|to|an|no))(?<!\b(?:and|for|the|not|was|had|her|his))(?<!\ba)(?<!,)"
    r"\n(?! *[a-z(])|\n(?=\s*[-•*#\n])|(?<=:)\n)",
    re.MULTILINE,
)
_PIECE = re.compile(rf"\S.{{0,{PASSAGE_LENGTH - 2}}}(?<=\S)(?!\S)|\S{{1,{PASSAGE_LENGTH}}}", re.S)


class Document(Struct, frozen=True, array_like=True):
    """A note, report or message. `unread` says what of it could not be turned into text."""

    source: str
    # Changes whenever the record does.
    revision: str
    date: Moment
    title: str
    text: str
    unread: str = ""

    def quote(self, spans: Sequence[Span]) -> str:
        return " … ".join(" ".join(self.text[slice(*span)].split()) for span in spans)


class Passage(Struct, frozen=True):
    text: str
    source: str
    date: Moment
    title: str
    span: Span

    @classmethod
    def of(cls, document: Document, span: Span) -> Passage:
        return cls(
            document.text[slice(*span)], document.source, document.date, document.title, span
        )


def sentences(text: str) -> Iterator[Span]:
    """Sentences, headings and list items. One that is longer than a passage comes in pieces."""
    start = 0
    for end in (*(boundary.end() for boundary in _BOUNDARY.finditer(text)), len(text)):
        yield from (piece.span() for piece in _PIECE.finditer(text, start, end))
        start = end


def passages(text: str) -> list[Span]:
    """Runs of whole sentences within a paragraph. A lone heading stays with what follows it."""
    found: list[Span] = []
    for start, end in sentences(text):
        first, last = found[-1] if found else (-PASSAGE_LENGTH, 0)
        is_apart = text.count("\n", last, start) > 1 and last - first > PASSAGE_LENGTH // 8
        if end - first > PASSAGE_LENGTH or is_apart:
            found.append((start, end))
        else:
            found[-1] = (first, end)
    return found


def distinct_passages(documents: Sequence[Document]) -> list[Passage]:
    """Text that was copied forward counts once, where it last appears."""
    latest = {
        document.text[slice(*span)]: (document, span)
        for document in sorted(documents, key=lambda each: (each.date, each.source))
        for span in passages(document.text)
    }
    return [Passage.of(*place) for place in latest.values()]
