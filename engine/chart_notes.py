"""The words of the note that an approval leaves in the chart, and how to know them again."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

from engine.dates import spell
from engine.facts import Patient
from engine.outcomes import DecisionCandidate
from engine.printouts import Printout, Style, Text, naming
from engine.steps import DRUG_VERBS, Step
from engine.writes import Route, Write

_TITLE = "Praxis panel review"
_REFERENCE = "Praxis reference"
_NO_PRESCRIPTION = "Praxis has not sent, changed or stopped any prescription."
_TO_ENTER = "To be entered by staff"
_NOT_AN_ORDER = "This text is not an order, a task or a message. Praxis sent none of these."
_HEADINGS = ("Findings", "Evidence", "Plan", "Comment", _TO_ENTER)
# An EHR may wrap the lines anew, and a clinician may paste the note into a longer one.
_OURS = re.compile(
    r"Praxis\s+panel\s+review(?:(?!Praxis\s+panel\s+review).)*?"
    r"Praxis\s+reference\s+[0-9a-f-]{36}",
    re.DOTALL,
)


def account(card: DecisionCandidate, steps: Sequence[Step], comment: str) -> str:
    return _joined(
        _section("Findings", (each.headline for each in card.findings if not each.echo)),
        _section("Evidence", (f"{each.says} ({each.when})" for each in card.evidence)),
        _section("Plan", map(str, steps)),
        _NO_PRESCRIPTION if any(step.verb in DRUG_VERBS for step in steps) else "",
        comment and f"Comment\n{comment}",
    )


def with_entries(body: str, unsent: Sequence[Write]) -> str:
    """Adds what the EHR would not take, which someone must therefore enter."""
    lines = (f"{each.title}: {_on_one_line(each.text)}" for each in unsent)
    return _joined(body, _section(_TO_ENTER, lines), _NOT_AN_ORDER if unsent else "")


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
    others = [each for each in writes if each.route is Route.RESOURCE]
    if not others:
        return _joined(*notes)
    return _joined(
        *notes, signed(with_entries("", others), patient, others[0].by, day, others[0].id)
    )


def printout(text: str, patient: Patient) -> Printout:
    """The same words as the text, set as a page."""
    lines = (line for line in text.splitlines() if line.strip() and line != _TITLE)
    return Printout(_TITLE, naming(patient), [*map(_set, lines)])


def _set(line: str) -> Text:
    if line in _HEADINGS:
        return Text(line, Style.HEADING)
    if line.startswith("- "):
        return Text(line[2:], marker="•")
    if _REFERENCE in line:
        return Text(line, Style.SMALL)
    return Text(line, Style.STRONG if line in (_NO_PRESCRIPTION, _NOT_AN_ORDER) else Style.BODY)


def _on_one_line(text: str) -> str:
    *first, last = (line.strip() for line in text.splitlines() if line.strip())
    return " ".join([*(line if line[-1] in ".!?,:" else f"{line}." for line in first), last])


def _section(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n- {line}" for line in lines)
    return body and f"{title}{body}"


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
