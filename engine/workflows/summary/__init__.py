"""The chart on one page, for a clinician who has not met the patient."""

from collections.abc import Iterator

from engine.agents.models import prompts
from engine.dates import months, spell
from engine.facts import Order, Problem, Setting, Visit
from engine.findings.evidence import describe
from engine.findings.verdicts import Tier
from engine.medicines import Move
from engine.rules.circumstances import hospice, pregnancy, unanswered_messages
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB
from engine.terminology.codes import sets_of
from engine.text import excerpt, listed, mid_sentence
from engine.workflows import extracts
from engine.workflows.extracts import untagged
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.workflow import Request, Workflow

# What a colleague would name first, weightiest first.
_MAJOR = (
    *(CODE.dialysis, CODE.kidney_transplant, CODE.dementia, CODE.heart_failure, CODE.cirrhosis),
    *(CODE.diabetes, CODE.ckd, CODE.ascvd, CODE.atrial_fibrillation, CODE.hiv),
    *(CODE.chronic_lung_disease, CODE.hypertension),
)
# These are always given. Any other result is given when it is out of range or behind a finding.
_CORE = (
    *(LAB.systolic, LAB.weight, LAB.creatinine, LAB.egfr, LAB.potassium, LAB.a1c, LAB.ldl),
    *(LAB.hemoglobin, LAB.ejection_fraction),
)
_UNTOLD = (LAB.diastolic, LAB.height, LAB.fasting_glucose, LAB.pack_years)


def summarize(request: Request) -> Paper:
    chart, outcome = request.chart, request.assessed.outcome
    news = [each for each in request.open if each.tier > Tier.ROUTINE and not each.echo]
    gaps = [each for each in request.open if each.tier is Tier.ROUTINE]
    return Paper(
        f"Summary of {chart.patient.name}, as of {spell(chart.today)}",
        tuple(_introduction(chart)),
        parts(
            ("Needs attention", [*map(extracts.found, news), *_messages(chart)]),
            ("Problems", _problems(request)),
            ("Medications", [*extracts.medicines(request), *_stopped(chart)]),
            ("Allergies", extracts.allergies(request)),
            ("Results", _results(request)),
            ("Recent and planned care", _care(chart)),
            ("Care gaps", (Line(each.headline, each.evidence) for each in gaps)),
            (
                "In hand",
                (Line(s.finding.headline, s.finding.evidence, s.why) for s in outcome.set_aside),
            ),
            ("Could not be checked", _unchecked(request)),
        ),
    )


def _introduction(chart: Snapshot) -> Iterator[Line]:
    age, sex = chart.known_age, chart.patient.sex
    noun = {"female": "woman", "male": "man"}.get(sex, "patient")
    noun = "child" if chart.is_child else noun
    who = f"{noun} of unknown age" if age is None else f"{age}-year-old {noun}"
    illnesses = extracts.active_problems(chart)[0]
    latest = (
        next((p for p in reversed(illnesses) if p.confirmed and codes in sets_of(p.what)), None)
        for codes in _MAJOR
    )
    major = list(dict.fromkeys(filter(None, latest)))[:4]
    names = (untagged(each.what).partition(",")[0] for each in major)
    said = listed(map(mid_sentence, names)) if major else ""
    yield line(f"{who}{f' with {said}' * bool(major)}.", chart.patient, *major)
    for state, fact in (("In hospice care", hospice(chart)), ("Pregnant", pregnancy(chart))):
        if fact:
            yield line(f"{state}.", fact, mark=Mark.ALERT)


def _unchecked(request: Request) -> Iterator[Line]:
    """Less the old orders, which the list of medications already points out."""
    for why in request.assessed.outcome.missing:
        if not why.endswith("still taken"):
            yield request.absent(why, mark=Mark.UNSURE)


def _messages(chart: Snapshot) -> Iterator[Line]:
    for each in unanswered_messages(chart)[-3:]:
        yield line(f"Unanswered message of {each.when}", each, detail=f"“{excerpt(each.text)}”")


def _problems(request: Request) -> Iterator[Line]:
    illnesses, circumstances = extracts.active_problems(request.chart)
    for each in reversed(illnesses):
        since = f", since {each.when.day.year}" if each.when else ""
        yield line(f"{untagged(each.what)}{' (unconfirmed)' * (not each.confirmed)}{since}", each)
    if circumstances:
        names = "; ".join(untagged(each.what) for each in circumstances)
        yield line("Also listed", *circumstances, detail=names)
    elif not illnesses:
        yield extracts.none_recorded(request, Problem, "active problems")


def _stopped(chart: Snapshot) -> Iterator[Line]:
    for each in chart.all_changes:
        is_recent = each.move is Move.STOPPED and each.day >= months(3).before(chart.today)
        if is_recent and not any(each.is_of(m.drug.ingredients) for m in chart.active_medicines):
            yield line(f"{each} on {spell(each.day)}", each, mark=Mark.NO)


def _results(request: Request) -> Iterator[Line]:
    chart = request.chart
    behind = {each.measure.analyte for each in request.open if each.measure}
    for analyte in dict.fromkeys([*_CORE, *(each for each in LAB if each not in _UNTOLD)]):
        reading = chart.latest(analyte, None if analyte in _CORE else months(15))
        if reading and (analyte in _CORE or analyte.key in behind or extracts.level(reading)):
            yield extracts.result(chart, reading)


def _care(chart: Snapshot) -> Iterator[Line]:
    visits, year = chart.every(Visit), months(12).before(chart.today)
    acute = (Setting.EMERGENCY, Setting.INPATIENT)
    stays = [each for each in visits if each.setting in acute and each.when.day >= year]
    usual = [each for each in visits if each.setting not in acute]
    for each in sorted([*stays[-4:], *usual[-1:]], key=lambda visit: visit.when):
        kind = f"{each.setting} visit" if each in stays else "last seen"
        why = untagged(", ".join(map(str, each.reasons)) or each.what.name)
        yield line(f"{kind} on {each.when}", each, detail=why)
    for order in [o for o in chart.every(Order) if o.open and o.when.day >= year][-8:]:
        yield line(f"{untagged(describe(order))}, open since {order.when}", order, mark=Mark.WAIT)
    for booked in extracts.booked(chart):
        yield line(f"{describe(booked)}, booked for {booked.when}", booked, mark=Mark.WAIT)


WORKFLOW = Workflow(
    "Summary",
    "The chart on one page, for a clinician.",
    position=1,
    make=summarize,
    prompt=prompts.SUMMARY,
)
