"""What the reader of a section's entries hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from engine.facts import AnyFact, Concept
from sync.ccda.document import Document
from sync.ccda.nodes import Node

# SNOMED's ways of saying "none known" with a code that is not negated.
_NONE_KNOWN = {
    f"snomed:{code}"
    for code in (
        *("716186003", "409137002", "429625007", "428607008", "160244002"),  # Allergies.
        *("160245001", "787481004", "182849000", "787480003", "787482006"),
    )
}


@dataclass
class Statement:
    """One act's facts, still without their source. If not `holds`, it takes them back."""

    act: Node
    facts: tuple[AnyFact, ...]
    holds: bool = True
    prose: str = ""
    attachments: list[tuple[str, str]] = field(default_factory=list)


type EntryReader = Callable[[Document, Node], Iterable[Statement]]


def says_none(what: Concept) -> bool:
    return not _NONE_KNOWN.isdisjoint(what.codes) or what.name.lower().startswith(
        ("no known", "none known", "nkda", "no active", "no current med")
    )
