"""Anemia that is severe, new, or due to iron loss that nobody has explained."""

from datetime import timedelta

from engine.dates import Span, days, months, years
from engine.facts import Procedure, Sex
from engine.findings.steps import Step, assess, avoid, call, order, refer, stop
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude, exclude_hospice, exclude_pregnancy
from engine.rules.prevention.reports import since
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed
from engine.trends import Baseline

_CAUSE_BLEEDING = DRUG.antithrombotic | DRUG.nsaid
_INJURE_THE_GUT = DRUG.nsaid | DRUG.aspirin
# Results this close together belong to one episode.
_EPISODE = timedelta(90)
# A fall from above this is a return toward normal.
_TOP_OF_NORMAL = 17


@rule(
    "fu-anemia",
    "Anemia without a work-up",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "AGA 2020 evaluation of iron deficiency anemia; VA electronic triggers",
        Checked.PARTLY,
        "https://gastro.org/clinical-guidance/gastrointestinal-evaluation-of-iron-deficiency-anemia",
    ),
    severity=0.6,
)
def anemia(
    chart: Snapshot,
    *,
    severe: float = 8,
    fall: float = 2,
    men_below: float = 13,
    women_below: float = 12,
    ferritin_below: float = 45,
    wait_days: float = 60,
    menopause_age: float = 50,
) -> Answer:
    """Unexplained anemia is bleeding until shown otherwise, and can be the only sign of a cancer.

    Fires when hemoglobin is below {severe} g/dL; or is {fall} or more below its baseline, until a
    repeat recovers or an endoscopy is done; or, in the last two years, was below {men_below} in a
    man or {women_below} in a woman past menopause (or {menopause_age}) with ferritin below
    {ferritin_below} and no endoscopy in {wait_days} days. It is urgent below {severe}, or for a
    fall on an antithrombotic. Not with a known cause, surgery in the 30 days before, or pregnancy,
    except that a new value below {severe} is unsafe whatever its cause.
    """
    very_low = chart.unresolved(LAB.hemoglobin, lambda hb: hb.below(severe))
    series = chart.series(LAB.hemoglobin)
    if not series:
        return CLEAR
    latest = very_low or series[-1]
    drop = _fall(chart, series, latest, fall)
    if very_low:
        if not drop and chart.baseline(very_low):
            exclude(chart, CODE.chronic_anemia_explained)
        return _acute(chart, very_low, drop, ferritin_below, menopause_age, severe=True)
    if drop and not since(chart, drop[0].day, CODE.gi_endoscopy):
        _exclude_known_cause(chart, drop[0])
        return _acute(chart, latest, drop, ferritin_below, menopause_age, severe=False)
    cutoff = years(2).before(chart.today)
    for ferritin in chart.series(LAB.ferritin):
        if ferritin.day < cutoff or not ferritin.below(ferritin_below):
            continue
        limit = women_below if chart.female else men_below
        near = (hb for hb in series if abs(hb.day - ferritin.day) <= _EPISODE)
        if low := next((hb for hb in near if hb.below(limit)), None):
            return _iron_deficiency(chart, low, ferritin, days(wait_days), menopause_age)
    return CLEAR


def _fall(
    chart: Snapshot, series: list[Reading], latest: Reading, by: float
) -> tuple[Reading, Baseline] | None:
    """The outpatient value that began a fall which has not recovered, and the level before it.

    Measuring from the start keeps a low repeat from dragging the baseline down to meet it.
    """
    episode = [hb for hb in series[1:] if latest.day - hb.day <= _EPISODE]
    for index, first in enumerate(episode):
        usual = None if first.acute else chart.baseline(first)
        if usual:
            floor = round(min(usual.value, _TOP_OF_NORMAL) - by, 6)
            if all(hb.at_most(floor) for hb in episode[index:]):
                return first, usual
    return None


def _exclude_known_cause(chart: Snapshot, hemoglobin: Reading) -> None:
    month_before = days(30).before(hemoglobin.day)
    for surgery in chart.coded(CODE.major_surgery, Procedure):
        if month_before <= surgery.when.day <= hemoglobin.day:
            chart.seen.append(surgery)
            raise Excluded(f"Had surgery on {surgery.when}")
    bleed = chart.had(CODE.major_bleed) or chart.had(CODE.gi_bleed)
    if bleed and bleed.when.day >= month_before:
        raise Excluded(f"The source is known: {bleed.what}")
    exclude_pregnancy(chart)
    exclude(chart, CODE.chronic_anemia_explained)
    if treatment := chart.taking(DRUG.chemotherapy):
        raise Excluded(f"Takes {treatment}")


def _acute(
    chart: Snapshot,
    latest: Reading,
    drop: tuple[Reading, Baseline] | None,
    ferritin_below: float,
    menopause_age: float,
    *,
    severe: bool,
) -> Concern:
    # A result from years ago calls for a new count, not for a change to today's drugs.
    current = latest.day >= months(12).before(chart.today)
    culprits = chart.all_taking(_CAUSE_BLEEDING) if current else []
    urgent = severe or any(drug.is_a(DRUG.antithrombotic) for drug in culprits)
    ferritin = chart.latest(LAB.ferritin)
    if ferritin and abs(ferritin.day - latest.day) > _EPISODE:
        ferritin = None
    deficient = ferritin and ferritin.below(ferritin_below)
    headline = f"{latest} on {latest.when}"
    if drop:
        headline += f", down from a baseline of {LAB.hemoglobin.spell(round(drop[1].value, 1))}"
    headline += f", with {ferritin}" if deficient else ""
    headline += f", on {listed(culprits)}" if culprits else ""
    steps: list[Step | None] = [
        call(
            "ask about bleeding, black stools, breathlessness and lightheadedness",
            when="today" if urgent else "this week",
        ),
        assess("Assess for bleeding and the need for transfusion") if severe else None,
        order(CODE.blood_count, "within 48 hours" if urgent else "within a week"),
        None if ferritin else order(LAB.ferritin, "with iron saturation"),
        _endoscopy() if deficient and not _menstruates(chart, menopause_age) else None,
    ]
    if current:
        steps += [
            stop(drug, "it may be causing bleeding")
            for drug in culprits
            if drug.is_a(_INJURE_THE_GUT)
        ]
        steps.append(avoid(_CAUSE_BLEEDING, until="the source is treated and hemoglobin is stable"))
    return fired(
        headline,
        evidence=[latest, *(reversed(drop[1].readings[-3:]) if drop else ()), ferritin, *culprits],
        steps=steps,
        part="severe" if severe else "fall",
        tier=URGENT if urgent else SOON,
        severity=graded(latest.value, 11, 7),
        trend=latest,
        since=drop[0].day if drop and not urgent else latest.day,
        urgent_for=days(14),
    )


def _iron_deficiency(
    chart: Snapshot, hemoglobin: Reading, ferritin: Reading, wait: Span, menopause_age: float
) -> Concern | None:
    found = max(hemoglobin.day, ferritin.day)
    if wait.after(found) >= chart.today or since(chart, years(1).before(found), CODE.gi_endoscopy):
        return CLEAR
    if _menstruates(chart, menopause_age):
        raise Excluded("Probably still menstruating")
    _exclude_known_cause(chart, hemoglobin)
    exclude(chart, CODE.iron_loss_explained)
    exclude_hospice(chart)
    return fired(
        f"Iron deficiency anemia with no endoscopy: {hemoglobin} on {hemoglobin.when}, {ferritin}",
        evidence=[hemoglobin, ferritin, chart.latest(LAB.hemoglobin)],
        steps=[_endoscopy(), order(CODE.blood_count)],
        part="iron",
        since=wait.after(found),
        searched=f"Looked for an endoscopy of either kind from a year before {hemoglobin.when}",
    )


def _menstruates(chart: Snapshot, menopause_age: float) -> bool:
    young = chart.known_age is not None and chart.known_age < menopause_age
    return young and chart.patient.sex is Sex.FEMALE and not chart.had(CODE.menopause)


def _endoscopy() -> Step:
    return refer(CODE.gastroenterology, "upper endoscopy and colonoscopy for iron deficiency")
