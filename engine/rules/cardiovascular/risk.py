"""A patient's 10-year risk, from what the chart holds."""

from msgspec import Struct

from engine.calculators.prevent import Event, RiskFactors, prevent
from engine.dates import years
from engine.findings.evidence import Citable
from engine.findings.verdicts import Excluded, Unknown
from engine.rules.prevention.smoking import smoking
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB

# Healthy adults have their lipids checked about this often.
LABS_LAST = years(5)


class Risk(Struct, frozen=True):
    percent: float
    factors: RiskFactors
    evidence: tuple[Citable | None, ...]

    def __str__(self) -> str:
        return f"{self.percent:.1f}%"


def exclude_outside_risk_ages(chart: Snapshot) -> None:
    if not 30 <= chart.age <= 79:
        raise Excluded("Risk can be estimated only from age 30 to 79")


def ten_year_risk(chart: Snapshot, event: Event, systolic: float | None = None) -> Risk:
    """By PREVENT, to the decimal that is shown. `systolic` replaces the latest reading."""
    exclude_outside_risk_ages(chart)
    total = chart.require(LAB.total_cholesterol, LABS_LAST)
    hdl = chart.require(LAB.hdl, LABS_LAST)
    egfr = chart.require(LAB.egfr, LABS_LAST)
    pressure = chart.require(LAB.systolic, years(2))
    if not (tobacco := smoking(chart)):
        raise Unknown("Smoking status is not recorded")
    diabetes, treatment = chart.has(CODE.diabetes), chart.taking(DRUG.antihypertensive)
    statin = chart.taking(DRUG.statin)
    factors = RiskFactors(
        female=chart.female,
        age=chart.age,
        total_cholesterol=total.exact,
        hdl=hdl.exact,
        systolic=systolic or pressure.exact,
        egfr=egfr.exact,
        diabetes=bool(diabetes),
        smoker=tobacco.current,
        treated_pressure=bool(treatment),
        statin=bool(statin),
    )
    cited = (total, hdl, pressure, egfr, tobacco.fact, diabetes, treatment, statin, chart.patient)
    return Risk(round(prevent(event, factors), 1), factors, cited)
