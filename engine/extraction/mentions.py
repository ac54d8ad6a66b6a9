"""What a document says of its patient, with the words that say it."""

import re
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from engine.dates import Moment
from engine.extraction.documents import Document, Span, sentences

NO_DATE = "No date is given"


class Kind(StrEnum):
    DONE = "done"
    MEASURED = "measured"
    INTOLERANCE = "intolerance"
    STOPPED = "stopped"


class Mention(Struct, frozen=True, array_like=True):
    """`what` is a terminology key, or for a drug its name. `detail` is a result or a reaction."""

    kind: Kind
    what: str
    when: Moment
    detail: str
    source: str
    spans: tuple[Span, ...]
    # Why it cannot be proposed as it stands.
    doubt: str = ""


class Sentence(Struct, frozen=True):
    """`text` is as long as its span, with line ends as spaces. `heading` is the one above it."""

    text: str
    span: Span
    heading: Sentence | None

    @property
    def under(self) -> str:
        return self.heading.text if self.heading else ""

    @property
    def with_heading(self) -> tuple[Span, ...]:
        return (self.heading.span, self.span) if self.heading else (self.span,)


_SECTION = r"[\w ]{0,30}(?:history|medications|meds|allergies|plan|assessment)"
_HEADING = re.compile(rf"#.*|.{{2,80}}:|[A-Z][A-Z /&]{{5,40}}|(?i:{_SECTION})")
_LABEL = re.compile(rf"(?i){_SECTION}:")


def read(document: Document) -> Iterator[Sentence]:
    """A heading holds to the end of its paragraph, and a label to the end of its line."""
    heading: Sentence | None = None
    last, most_breaks = (0, 0), 0
    for span in sentences(document.text):
        text = document.text[slice(*span)].replace("\n", " ").replace("’", "'")
        label, breaks = _LABEL.match(text), document.text.count("\n", last[1], span[0])
        if label or (heading and heading.span != last and breaks > most_breaks):
            heading = None
        yield Sentence(text, span, heading)
        if _HEADING.fullmatch(text):
            heading, most_breaks = Sentence(text, span, None), 1
        elif label:
            heading, most_breaks = Sentence(label[0], (span[0], span[0] + label.end()), None), 0
        last = span
