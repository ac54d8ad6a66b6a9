"""The few things to do at one visit, and whose they are."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from engine.cards.assess import Assessment
from engine.cards.memory import Choice, Ruling
from engine.cards.outcomes import DecisionCandidate
from engine.cards.preferences import Preferences
from engine.cards.waiting import FOR_THE_VISIT
from engine.facts import Appointment, Patient
from engine.findings.rulebook import not_our_patient
from engine.findings.steps import DRUG_VERBS, Role, Step, Verb
from engine.findings.verdicts import Finding, Tier
from engine.rules.circumstances import hospice
from engine.text import listed, mid_sentence
from engine.workflows.extracts import untagged

# Each further reminder at a visit makes all of them less likely to be acted on.
MOST_ITEMS = 3
_NOT_AT_A_VISIT = (Verb.CALL, Verb.TELL, Verb.AVOID)
_DUE = " is due"


class Item(Struct, frozen=True):
    tier: Tier
    owner: Role
    # Several, where findings share one item.
    headlines: tuple[str, ...]
    # What to do, or else what has been done.
    action: str

    @property
    def text(self) -> str:
        first, *rest = said = [each.removesuffix(": none on record") for each in self.headlines]
        if rest and all(each.endswith(_DUE) for each in said):
            names = (each.removesuffix(_DUE) for each in (first, *map(mid_sentence, rest)))
            return f"{listed(names)} are due"
        return "; ".join(said)

    @property
    def whose(self) -> str:
        return "Nurse" if self.owner is Role.NURSE else "Physician"


class Agenda(Struct, frozen=True):
    items: tuple[Item, ...]
    # How many lesser items did not fit.
    more: int
    # Hospice care, or having left the practice.
    status: str
    # Why there may be more to do than this shows.
    missing: tuple[str, ...]
    # Records were not sent or not read, rather than a test being old or never done.
    lacks_records: bool

    def of(self, owner: Role) -> list[Item]:
        return [each for each in self.items if each.owner is owner]

    @property
    def left_over(self) -> str:
        return f"{self.more} more in the brief" if self.more else ""

    @property
    def is_quiet(self) -> bool:
        return not (self.items or self.missing or self.status)

    @property
    def incomplete(self) -> str:
        if not self.missing:
            return ""
        others = f" (and {len(self.missing) - 1} more)" * (len(self.missing) > 1)
        lead = "Chart incomplete" if self.lacks_records else "Not fully checked"
        return f"{lead}. {self.missing[0]}{others}"


class Booking(Struct, frozen=True):
    patient: Patient
    age: int | None
    appointment: Appointment
    # By the clock on the wall, if the record gives a time of day.
    starts: datetime | None
    agenda: Agenda

    @property
    def day(self) -> date:
        return self.starts.date() if self.starts else self.appointment.when.day

    @property
    def time(self) -> str:
        return f"{self.starts:%H:%M}" if self.starts else "No time"

    @property
    def clinician(self) -> str:
        return self.appointment.clinician or "No clinician named"

    @property
    def reason(self) -> str:
        return untagged(", ".join(map(str, self.appointment.reasons)) or self.appointment.what.name)

    @property
    def particulars(self) -> str:
        age = "Age unknown" if self.age is None else f"Age {self.age}"
        return "  ·  ".join(filter(None, [age, self.patient.mrn and f"MRN {self.patient.mrn}"]))


def agenda(found: Assessment, rulings: Sequence[Ruling], routing: Preferences) -> Agenda:
    """Critical and urgent findings beyond the limit share the last item, so none is left out."""
    items = sorted(_items(found, rulings, routing), key=lambda each: -each.tier)
    kept, rest = items[:MOST_ITEMS], items[MOST_ITEMS:]
    if pressing := [each for each in rest if each.tier >= Tier.URGENT]:
        headlines = tuple(line for each in (kept[-1], *pressing) for line in each.headlines)
        kept[-1] = replace(kept[-1], headlines=headlines, action="See the chart for each")
    chart = found.snapshot
    status = not_our_patient(chart) or ("In hospice care" if hospice(chart) else "")
    lacks = bool(chart.chart.lacks or chart.chart.damaged or chart.chart.lacks_parts)
    return Agenda(tuple(kept), len(rest) - len(pressing), status, found.outcome.missing, lacks)


def _items(found: Assessment, rulings: Sequence[Ruling], routing: Preferences) -> Iterator[Item]:
    outcome = found.outcome
    lesser = [s.finding for s in outcome.set_aside if s.why.startswith(FOR_THE_VISIT)]
    if isinstance(outcome, DecisionCandidate):
        leading = _by_rule(outcome.findings)
        for group in leading:
            steps = [s for s in outcome.steps if any(each.asks_for(s) for each in group)]
            # An agent may have raised the card above its findings.
            tier = outcome.tier if group is leading[0] else group[0].tier
            yield _item(group, tier, routing.apply(steps))
        lesser += outcome.also_due
    for group in _by_rule(lesser):
        # Only a card's own changes to drugs have been checked against each other.
        steps = [step for each in group for step in each.steps]
        item = _item(group, group[0].tier, routing.apply(steps))
        changes_a_drug = any(step.verb in DRUG_VERBS for step in steps)
        yield replace(item, action="Review the treatment") if changes_a_drug else item
    rejected = {each.key for each in rulings if each.choice is Choice.REJECT}
    for each in outcome.set_aside:
        finding = each.finding
        is_shown = finding.echo or finding in lesser
        if finding.tier >= Tier.URGENT and not is_shown and finding.key not in rejected:
            yield Item(finding.tier, Role.CLINICIAN, (finding.headline,), each.why)


def _by_rule(findings: Sequence[Finding]) -> list[list[Finding]]:
    """The routine findings of one rule, such as three questionnaires, are one job."""
    groups: dict[str, list[Finding]] = {}
    for each in (finding for finding in findings if not finding.echo):
        groups.setdefault(each.rule if each.tier is Tier.ROUTINE else each.key, []).append(each)
    return list(groups.values())


def _item(findings: Sequence[Finding], tier: Tier, steps: Sequence[Step]) -> Item:
    steps = [each for each in steps if each.verb not in _NOT_AT_A_VISIT]
    is_nurses = tier is Tier.ROUTINE and {each.owner for each in steps} == {Role.NURSE}
    said = (each.replace(" at the next visit", "").removesuffix(".") for each in _sentences(steps))
    headlines = tuple(each.headline for each in findings)
    owner = Role.NURSE if is_nurses else Role.CLINICIAN
    return Item(tier, owner, headlines, ". ".join(dict.fromkeys(said)))


def _sentences(steps: Sequence[Step]) -> Iterator[str]:
    """Steps that share their detail say it once."""
    for _, alike in groupby(dict.fromkeys(steps), lambda step: step.detail or step):
        first, *rest = alike
        yield str(replace(first, text=listed([first.text, *(mid_sentence(s.text) for s in rest)])))
