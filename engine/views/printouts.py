"""What goes on paper, as values. Nothing in them is markup, so a record's text stays text."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto

from msgspec import Struct

from engine.facts import Patient


class Style(Enum):
    BODY = auto()
    STRONG = auto()
    ALERT = auto()
    SMALL = auto()
    HEADING = auto()


class Text(Struct, frozen=True):
    """A paragraph. `lead` opens it in bold, and `marker` hangs in its margin."""

    words: str
    style: Style = Style.BODY
    lead: str = ""
    marker: str = ""


type Cell = str | Sequence[Text]


class Table(Struct, frozen=True):
    """`columns` gives each heading its share of the width. Headings repeat on every page."""

    columns: Mapping[str, float]
    rows: Sequence[Sequence[Cell]]
    has_headings: bool = True


type Block = Text | Table


class Envelope(Struct, frozen=True):
    sender: Sequence[str]
    recipient: Sequence[str]


class Printout(Struct, frozen=True):
    title: str
    # Whom or what it is about. This is on every page.
    about: str
    blocks: Sequence[Block]
    # In the larger type that a patient reads.
    large: bool = False
    # Makes it a letter: the address takes the title's place, where an envelope's window is.
    envelope: Envelope | None = None


def bullets(lines: Iterable[str]) -> list[Text]:
    return [Text(each, marker="•") for each in lines]


def headed[B: Block](title: str, blocks: Sequence[B]) -> list[Text | B]:
    """Nothing at all if there is nothing to put under the heading."""
    return [Text(title, Style.HEADING), *blocks] if blocks else []


def naming(patient: Patient) -> str:
    parts = [patient.name, f"born {patient.when}", patient.mrn and f"MRN {patient.mrn}"]
    return "  ·  ".join(filter(None, parts))
