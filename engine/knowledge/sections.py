"""A citable section, and which version of one is in effect on a day."""

from collections.abc import Iterable
from datetime import date
from enum import StrEnum

from msgspec import Struct

from engine.dates import spell
from engine.findings.rule import Checked


class Kind(StrEnum):
    POLICY = "policy"
    GUIDELINE = "guideline"


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """`id` and `version` together always name the same words."""

    id: str
    title: str
    text: str
    source: str
    version: int
    effective: date
    rules: tuple[str, ...]
    kind: Kind = Kind.GUIDELINE
    # For a guideline: no more than the least checked of its rules can claim.
    checked: Checked | None = None
    # For a policy: who wrote this version, and whether it ends the policy.
    author: str = ""
    retired: bool = False

    @property
    def dating(self) -> str:
        state = "retired from" if self.retired else "effective"
        return f"Version {self.version}, {state} {spell(self.effective)}"

    @property
    def provenance(self) -> str:
        """How far to trust it. Show this wherever the text is shown."""
        if self.kind is Kind.POLICY:
            return f"This practice's own policy, entered by {self.author}."
        return (
            "A model-written summary of the defaults, which no clinician has reviewed. "
            f"Main thresholds: {str(self.checked).lower()}."
        )

    def mentions(self, words: str) -> bool:
        haystack = " ".join([self.title, self.text, self.source, *self.rules]).casefold()
        return all(word in haystack for word in words.casefold().split())


def in_effect(versions: Iterable[Section], day: date) -> list[Section]:
    """Of each section, the last version that has begun, unless that one retires it."""
    begun = {each.id: each for each in versions if each.effective <= day}
    return [each for each in begun.values() if not each.retired]
