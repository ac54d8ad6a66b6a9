"""The follow-through agents' tools. Each reads one loop's dossier, and none changes anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from msgspec.structs import replace

from engine.agents.tools.registry import Kind, Tool, tool
from engine.dates import AsOf
from engine.facts import (
    Appointment,
    Claim,
    Dispense,
    Document,
    Fact,
    Order,
    Prescription,
    Result,
    Setting,
    Slot,
    Task,
    Visit,
)
from engine.findings.verdicts import Unknown
from engine.loops import matching, wording
from engine.loops.dossier import Dossier, Fetched, Outside, Paper, end_of_day
from engine.reach import MAY_HAVE_OPTED_OUT
from engine.terminology.analytes import analyte_of

TOOLS: dict[str, Tool] = {}
_tool = partial(tool, into=TOOLS)


@dataclass
class Desk:
    """With no `outside`, the EHR's last answers stand. `fetched` ends as what this run used."""

    dossier: Dossier
    fetched: Fetched
    outside: Outside | None = None

    @property
    def as_of(self) -> AsOf:
        return end_of_day(self.dossier.now)

    def past[F: Fact](self, kind: type[F]) -> list[F]:
        facts, as_of = self.dossier.chart.facts, self.as_of
        return [each for each in facts if isinstance(each, kind) and as_of.includes(each.when)]


def _kept[T](old: tuple[T, ...] | str, new: tuple[T, ...] | str) -> tuple[T, ...] | str:
    """What was once found is not lost because the EHR is down today."""
    return old if isinstance(new, str) and isinstance(old, tuple) and old else new


def _answered[T](answer: tuple[T, ...] | str) -> tuple[T, ...]:
    if isinstance(answer, str):
        raise Unknown(answer)
    return answer


@_tool(Kind.READ)
def match_result(desk: Desk) -> Fact | None:
    """The result, report, procedure or visit that answers the order."""
    loop = desk.dossier.loop
    return loop.order and matching.result_for(loop, loop.order, desk.dossier.chart, desk.as_of)


@_tool(Kind.READ)
def early_results(desk: Desk) -> Sequence[Result]:
    """Values for the test that are preliminary, partial or too early to answer it."""
    return [each for each in desk.past(Result) if matching.is_about(desk.dossier.loop, each)]


@_tool(Kind.READ)
def results_since(desk: Desk) -> Sequence[Result]:
    """The latest value of each result that a drug was held for."""
    latest = {a.key: each for each in desk.past(Result) if (a := analyte_of(each.what))}
    return [latest[key] for key in desk.dossier.loop.needs if key in latest]


@_tool(Kind.READ)
def match_visits(desk: Desk) -> Sequence[Visit]:
    """Outpatient visits since the approval."""
    loop = desk.dossier.loop
    return [v for v in desk.past(Visit) if loop.is_news(v) and matching.is_for_visit(loop, v)]


@_tool(Kind.READ)
def match_admissions(desk: Desk) -> Sequence[Visit]:
    """Hospital stays and emergency visits since the approval."""
    acute = (
        each for each in desk.past(Visit) if each.setting in (Setting.INPATIENT, Setting.EMERGENCY)
    )
    # EHRs leave old stays open for ever.
    lately = desk.dossier.loop.opened.date() - timedelta(30)
    return [each for each in acute if each.when.day >= lately]


@_tool(Kind.READ)
def order_status(desk: Desk) -> Sequence[Order | Task]:
    """The EHR's copy of what was written."""
    return [each for each in desk.dossier.chart.facts if isinstance(each, Order | Task)]


@_tool(Kind.SEARCH)
def match_claims(desk: Desk) -> Sequence[Claim]:
    """Asks the EHR whether the test or service was billed."""
    if desk.outside:
        claims = _kept(desk.fetched.claims, desk.outside.claims())
        desk.fetched = replace(desk.fetched, claims=claims)
    return _answered(desk.fetched.claims)


@_tool(Kind.READ)
def list_documents(desk: Desk) -> Sequence[Document]:
    """The chart's documents of approved types since the approval."""
    return [each for each in desk.past(Document) if matching.is_approved_document(each.what)]


@_tool(Kind.SEARCH)
def fetch_documents(desk: Desk) -> Sequence[Paper]:
    """Reads documents of approved types from the EHR."""
    if desk.outside:
        papers = _kept(desk.fetched.papers, desk.outside.papers())
        desk.fetched = replace(desk.fetched, papers=papers)
    return _answered(desk.fetched.papers)


@_tool(Kind.READ)
def list_appointments(desk: Desk) -> Sequence[Appointment]:
    """The patient's appointments from the day of the approval on."""
    return [each for each in desk.dossier.chart.facts if isinstance(each, Appointment)]


@_tool(Kind.SEARCH)
def search_slots(desk: Desk) -> Sequence[Slot]:
    """The earliest free times, as the EHR lists them."""
    if desk.outside:
        desk.fetched = replace(desk.fetched, slots=desk.outside.slots())
    return matching.suitable(desk.dossier.loop, _answered(desk.fetched.slots), desk.dossier.now)


@_tool(Kind.READ)
def check_prescriptions(desk: Desk) -> Sequence[Prescription]:
    """Prescriptions for the drug since the approval."""
    loop = desk.dossier.loop
    return [p for p in desk.past(Prescription) if p.active and matching.is_the_drug(loop, p.what)]


@_tool(Kind.READ)
def check_dispenses(desk: Desk) -> Sequence[Dispense]:
    """Pharmacies' records of the drug since the approval."""
    loop, orders = desk.dossier.loop, {each.source for each in check_prescriptions(desk)}
    return [
        each
        for each in desk.past(Dispense)
        if matching.is_the_drug(loop, each.what) or orders.intersection(each.orders)
    ]


@_tool(Kind.PREPARE)
def pharmacy_script(desk: Desk) -> str:
    """What to ask the pharmacy, from a template."""
    written = [name for each in check_prescriptions(desk) for name in matching.ingredients(each)]
    drug = " and ".join(dict.fromkeys(written)) or desk.dossier.loop.title.removeprefix("Start ")
    return wording.pharmacy_script(desk.dossier.chart.patient, drug)


@_tool(Kind.PREPARE)
def prepare_reminder(desk: Desk) -> str:
    """A reminder for a person to approve. Nothing is sent."""
    if desk.dossier.chart.patient.opted_out:
        raise Unknown("The patient has opted out of reminders")
    if desk.dossier.chart.patient.wishes_unread:
        raise Unknown(MAY_HAVE_OPTED_OUT)
    return wording.reminder(desk.dossier.loop)


@_tool(Kind.PREPARE)
def prepare_caregiver_prompt(desk: Desk) -> str:
    """Empty unless the patient has consented to this caregiver being told."""
    patient = desk.dossier.chart.patient
    helper = patient.proxy
    may_ask = helper and helper.may_be_told(desk.dossier.today) and patient.may_be_reminded
    return wording.caregiver_prompt(patient, helper) if helper and may_ask else ""
