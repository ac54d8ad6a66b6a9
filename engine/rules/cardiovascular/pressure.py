"""Severely high blood pressure."""

from functools import partial

from engine.dates import days
from engine.facts import Fact
from engine.findings.steps import Step, assess, call
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    URGENT,
    Aim,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    fired,
    graded,
    rule,
)
from engine.rules.cardiovascular.antihypertensives import intensify
from engine.rules.cardiovascular.hypotension import defer_in_orthostasis
from engine.rules.circumstances import (
    diastolic_with,
    pregnancy,
    recent_delivery,
    systolic_with,
    weeks_pregnant,
)
from engine.rules.starting import bar
from engine.terminology import DRUG, LAB

HYPERTENSION_GUIDELINE = Source("AHA/ACC 2025 high blood pressure guideline")


class Pressure:
    """A high reading, with the other half of the same measurement."""

    def __init__(self, chart: Snapshot, high: Reading) -> None:
        self.high = high
        self.systolic = high if high.analyte is LAB.systolic else systolic_with(chart, high)
        self.diastolic = high if high.analyte is LAB.diastolic else diastolic_with(chart, high)

    def __str__(self) -> str:
        if not (self.systolic and self.diastolic):
            return f"{self.high} on {self.high.when}"
        numbers = f"{self.systolic.value:.0f}/{self.diastolic.value:.0f}"
        return f"blood pressure {numbers} on {self.high.when}"


def unresolved_pressure(
    chart: Snapshot, systolic: float, diastolic: float, *, inclusive: bool = False
) -> Pressure | None:
    """The latest outpatient reading over either limit that no lower reading has followed."""
    over = Reading.at_least if inclusive else Reading.above
    exclusions = []
    for analyte, limit in ((LAB.systolic, systolic), (LAB.diastolic, diastolic)):
        try:
            if high := chart.unresolved(analyte, partial(over, limit=limit)):
                return Pressure(chart, high)
        except Excluded as exclusion:
            exclusions.append(exclusion)
    if len(exclusions) == 2:
        raise exclusions[0]
    return None


def _at_risk_of_preeclampsia(chart: Snapshot) -> Fact | None:
    record = pregnancy(chart)
    if record is None:
        return recent_delivery(chart)
    least, most = weeks_pregnant(chart, record)
    if least < 20 <= most and record.when:
        chart.doubt("The pregnancy may have reached 20 weeks, but its dates are not recorded")
        return None
    return record if most >= 20 else None


def _treatment(chart: Snapshot, high: Reading) -> list[Step | None]:
    """Nothing for a reading that is old or was acted on, nor where more treatment is a hazard."""
    outdated = high.day < days(30).before(chart.today)
    if outdated or chart.changes(DRUG.antihypertensive, since=high.day) or pregnancy(chart):
        return []
    if bar(chart, defer_in_orthostasis):
        return []
    return intensify(chart, far_from_goal=True, recheck="1 week")


@rule(
    "cv-bp-severe",
    "Severely high blood pressure",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=Source(
        f"{HYPERTENSION_GUIDELINE.name} (180 seen in a 2017 review)",
        Checked.PARTLY,
        "https://www.aafp.org/afp/2017/0415/p492.html",
    ),
    version=2,
    subsumes=("cv-bp-uncontrolled", "cv-bp-undiagnosed"),
)
def severe_hypertension(
    chart: Snapshot, *, systolic: float = 180, diastolic: float = 120
) -> Answer:
    """Pressure this high needs a check for symptoms of organ damage, and prompt oral treatment.

    Fires when the latest outpatient reading is above {systolic} or {diastolic}, or is 140 or 90
    or more from 20 weeks of pregnancy to 6 weeks after delivery. After 30 days without a repeat
    it becomes "soon".
    """
    pressure = unresolved_pressure(chart, 140, 90, inclusive=True)
    if not pressure:
        return CLEAR
    obstetric = _at_risk_of_preeclampsia(chart)
    if obstetric and pressure.high.day < days(140).before(chart.today):
        obstetric = None
    if not obstetric and not (pressure := unresolved_pressure(chart, systolic, diastolic)):
        return CLEAR
    high = pressure.high
    return fired(
        f"{pressure}{' in or just after pregnancy' if obstetric else ''}",
        evidence=[
            pressure.systolic,
            pressure.diastolic,
            chart.previous(high),
            obstetric,
            *chart.all_taking(DRUG.antihypertensive),
        ],
        steps=[
            call(
                "ask about headache, vision, chest pain, breathlessness and weakness; "
                "emergency department if any"
            ),
            assess("Recheck today and discuss with obstetrics: this may be pre-eclampsia")
            if obstetric
            else assess(
                "Recheck the pressure and ask about missed doses before changing treatment"
            ),
            *(() if obstetric else _treatment(chart, high)),
        ],
        why="Pressure this high around pregnancy may be pre-eclampsia." if obstetric else "",
        trend=high,
        severity=graded(high.value, 180, 230) if high is pressure.systolic else 0.8,
        since=high.day,
        urgent_for=days(30),
    )
