"""The words of the note that an approval leaves in the chart, and how to know them again."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from engine.cards.memory import Ruling
from engine.cards.outcomes import DecisionCandidate
from engine.cards.writes import Route, Write
from engine.dates import spell
from engine.facts import Patient
from engine.findings.steps import DRUG_VERBS, Step
from engine.loops.goals import Loop
from engine.views.printouts import Printout, Style, Text, naming

_TITLE = "Praxis panel review"
_REFERENCE = "Praxis reference"
_NO_PRESCRIPTION = "Praxis has not sent, changed or stopped any prescription."
_TO_ENTER = "Plan, to be entered by staff"
_NOT_AN_ORDER = "This list is not an order, a task or a message. Praxis sent none of these."
_HEADINGS = ("Findings", "Evidence", "Plan", "Comment", _TO_ENTER)
# An EHR may wrap the lines anew, and a clinician may paste the note into a longer one.
_OURS = re.compile(
    r"Praxis\s+panel\s+review(?:(?!Praxis\s+panel\s+review).)*?"
    r"Praxis\s+reference\s+[0-9a-f-]{36}",
    re.DOTALL,
)


class Plan(NamedTuple):
    """What was decided about a card."""

    card: DecisionCandidate
    steps: Sequence[Step]
    comment: str
    rulings: tuple[Ruling, ...]
    actions: tuple[str, ...] = ()
    loops: tuple[Loop, ...] = ()


def account(plan: Plan | None, sent: Sequence[Write], unsent: Sequence[Write]) -> str:
    """`unsent` is what the EHR would not take, which someone must therefore enter."""
    if plan is None:
        return to_enter(None, unsent)
    return _joined(
        _findings(plan),
        _section("Evidence", (f"{each.says} ({each.when})" for each in plan.card.evidence)),
        _section("Plan", (each.entry for each in sent)),
        _entries(unsent),
        _drug_notice(plan),
        plan.comment and f"Comment\n{plan.comment}",
    )


def to_enter(plan: Plan | None, unsent: Sequence[Write]) -> str:
    if plan is None:
        return _entries(unsent)
    return _joined(_findings(plan), _entries(unsent), _drug_notice(plan))


def _findings(plan: Plan) -> str:
    return _section("Findings", (each.headline for each in plan.card.findings if not each.echo))


def _entries(unsent: Sequence[Write]) -> str:
    listed = _section(_TO_ENTER, (each.entry for each in unsent))
    return listed and f"{listed}\n{_NOT_AN_ORDER}"


def _drug_notice(plan: Plan) -> str:
    return _NO_PRESCRIPTION if any(step.verb in DRUG_VERBS for step in plan.steps) else ""


def signed(body: str, patient: Patient, approver: str, day: date, id: str) -> str:
    return _joined(
        "Synthetic data. This patient does not exist." if patient.synthetic else "",
        _TITLE,
        body,
        # The reference lets a person find this note in an EHR that drops identifiers.
        f"Approved by {approver} on {spell(day)}. {_REFERENCE} {id}",
    )


def without_our_notes(text: str) -> str:
    """Blanks what Praxis wrote, so that it is not read as news. Every offset stays as it was."""
    return _OURS.sub(lambda found: re.sub(r"\S", " ", found[0]), text)


def as_text(writes: Sequence[Write], patient: Patient, day: date) -> str:
    """One text for a person to file, of writes that were approved together."""
    notes = [each.text for each in writes if each.route in (Route.NOTE, Route.BY_HAND)]
    if others := [each for each in writes if each.route is Route.RESOURCE]:
        notes.append(signed(_entries(others), patient, others[0].by, day, others[0].id))
    return _joined(*notes)


def printout(text: str, patient: Patient) -> Printout:
    return Printout(
        _TITLE, naming(patient), [each for each in laid_out(text) if each.words != _TITLE]
    )


def laid_out(text: str) -> list[Text]:
    """The same words, as headings, lists and paragraphs."""
    return [_set(line) for line in text.splitlines() if line.strip()]


def _set(line: str) -> Text:
    if line in _HEADINGS:
        return Text(line, Style.HEADING)
    if line.startswith("- "):
        return Text(line[2:], marker="•")
    if _REFERENCE in line or line == _TITLE:
        return Text(line, Style.SMALL)
    return Text(line, Style.STRONG if line in (_NO_PRESCRIPTION, _NOT_AN_ORDER) else Style.BODY)


def _section(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n- {line}" for line in lines)
    return body and f"{title}{body}"


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
