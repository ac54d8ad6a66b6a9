"""What to do about a finding, in a form that can be merged, checked for conflicts and written."""

import re
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from engine.terminology import LAB, Analyte, CodeSet, DrugClass

if TYPE_CHECKING:
    from engine.medicines import Medicine


class Verb(StrEnum):
    """In the order in which steps are listed."""

    CALL = "call"
    STOP = "stop"
    HOLD = "hold"
    LOWER = "lower"
    ASSESS = "assess"
    TEST = "test"
    REFER = "refer"
    CONTINUE = "continue"
    START = "start"
    RAISE = "raise"
    VACCINATE = "vaccinate"
    RECORD = "record"
    TELL = "tell"
    AVOID = "avoid"


UP = frozenset({Verb.START, Verb.RAISE})
DOWN = frozenset({Verb.STOP, Verb.HOLD, Verb.LOWER})
DRUG_VERBS = UP | DOWN


class Role(StrEnum):
    CLINICIAN = "clinician"
    NURSE = "nurse"


_SAYS_WHEN = {" now": 0, " today": 0, " the same day": 0, " this week": 7}
# A detail that begins with one of these goes on with its step's sentence.
_RUNS_ON = re.compile(r"(?:after|before|if|in|or|to|today|toward|unless|until|with|within)\b(?!-)")


class Step(Struct, frozen=True, omit_defaults=True):
    """`targets` are terminology keys: the test to order, or the drugs that the step acts on."""

    verb: Verb
    text: str
    targets: tuple[str, ...] = ()
    detail: str = ""
    owner: Role = Role.CLINICIAN
    # The code to put on an order.
    code: str = ""
    # Days to wait before doing it, as for a recheck.
    after_days: int = 0
    # A task's text as it was proposed, by which it is still known after someone rewords it.
    proposed_as: str = ""
    # The changes to drugs depend on its answer, so it is listed before them.
    comes_first: bool = False

    def days_allowed(self, usual: int) -> int:
        """A task that says "today" is not due in three days."""
        if self.verb not in (Verb.CALL, Verb.ASSESS):
            return usual
        return min(
            [usual, *(days for words, days in _SAYS_WHEN.items() if self.text.endswith(words))]
        )

    def does(self, other: Step) -> bool:
        """Whether this carries out `other`, perhaps in other words or as part of something more."""
        if self.verb is not other.verb and not {self.verb, other.verb} <= DOWN:
            return False
        if self.verb in (Verb.CALL, Verb.TELL):
            return True
        if not (self.targets and other.targets):
            return (self.proposed_as or self.text) == (other.proposed_as or other.text)
        panels = (LAB[key].panel for key in other.targets if key in LAB and self.verb is Verb.TEST)
        return not set(self.targets).isdisjoint([*other.targets, *panels])

    def __str__(self) -> str:
        if not self.detail:
            return self.text
        runs_on = self.verb is not Verb.TELL and _RUNS_ON.match(self.detail)
        return f"{self.text}{'' if runs_on else ':'} {self.detail}"


def call(detail: str, *, when: str = "today") -> Step:
    return Step(Verb.CALL, f"Call the patient {when}".rstrip(), detail=detail, owner=Role.NURSE)


def assess(text: str, *, owner: Role = Role.CLINICIAN) -> Step:
    return Step(Verb.ASSESS, text, owner=owner, proposed_as=text)


def confirm(premise: str) -> Step:
    """What must be true before any drug is changed."""
    return replace(assess(f"Confirm that {premise}"), comes_first=True)


def record(text: str, *, owner: Role = Role.CLINICIAN) -> Step:
    return Step(Verb.RECORD, text, owner=owner, proposed_as=text)


def tell(message: str) -> Step:
    """A message to the patient, in the words they will read."""
    return Step(Verb.TELL, "Message the patient", detail=message, owner=Role.NURSE)


DUE, IF_DONE = (
    "Our records show that you are due for ",
    "If this was done elsewhere, please tell us when.",
)


def remind(what: str, more: str = "") -> Step:
    """In fixed words, so that several reminders can be joined into one message."""
    return tell(" ".join(filter(None, [f"{DUE}{what}.", more, IF_DONE])))


def order(test: Analyte | CodeSet, detail: str = "", *, after_days: int = 0) -> Step:
    code = test.order if isinstance(test, CodeSet) else f"loinc:{test.loinc[0]}"
    return Step(Verb.TEST, f"Order {test.name}", (test.key,), detail, Role.NURSE, code, after_days)


def refer(service: CodeSet, detail: str = "") -> Step:
    return Step(Verb.REFER, f"Refer for {service.name}", (service.key,), detail, code=service.order)


def vaccinate(vaccine: CodeSet, detail: str = "") -> Step:
    return Step(Verb.VACCINATE, f"Offer {vaccine.name}", (vaccine.key,), detail, Role.NURSE)


def start(*options: DrugClass, detail: str = "") -> Step:
    """Start one of `options`. Those that this patient cannot have are struck out later."""
    *first, last = map(with_article, options)
    names = f"{', '.join(first)} or {last}" if first else last
    return Step(Verb.START, f"Start {names}", tuple(drugs.key for drugs in options), detail)


def avoid(drugs: DrugClass, *, until: str) -> Step:
    """Not an action: it defers any other finding's advice to start or raise one of these."""
    ingredients = tuple(sorted(name.replace(" ", "_") for name in drugs.ingredients))
    return Step(Verb.AVOID, f"Avoid {drugs.name}", ingredients, until)


def stop(medicine: Medicine, detail: str = "") -> Step:
    return _change(Verb.STOP, medicine, detail)


def hold(medicine: Medicine, detail: str = "") -> Step:
    return _change(Verb.HOLD, medicine, detail)


def lower(medicine: Medicine, detail: str = "") -> Step:
    return _change(Verb.LOWER, medicine, detail)


def increase(medicine: Medicine, detail: str = "") -> Step:
    return _change(Verb.RAISE, medicine, detail)


def keep(medicine: Medicine, detail: str = "") -> Step:
    return _change(Verb.CONTINUE, medicine, detail)


def _change(verb: Verb, medicine: Medicine, detail: str) -> Step:
    ingredients = tuple(sorted(name.replace(" ", "_") for name in medicine.drug.ingredients))
    return Step(verb, f"{verb.capitalize()} {medicine}", ingredients, detail)


def with_article(drugs: DrugClass) -> str:
    """ "an ACE inhibitor" and "a statin", but "metformin"."""
    if drugs.name in drugs.ingredients or drugs.name == "insulin":
        return drugs.name
    spelled_out = drugs.name[:2].isupper() and drugs.name[0] in "FHLMNRS"
    return f"{'an' if spelled_out or drugs.name[0] in 'AEIOaeio' else 'a'} {drugs.name}"
