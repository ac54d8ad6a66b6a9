"""Which beta-blockers this patient can have."""

from engine.dates import days, months
from engine.findings.verdicts import Deferred, Excluded
from engine.rules.history import last_seen_for
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB, DrugClass


def beta_blockers(chart: Snapshot) -> list[DrugClass]:
    """Those proven in heart failure, without the nonselective one in asthma."""
    selective = [DRUG.metoprolol, DRUG.bisoprolol]
    return selective if chart.has(CODE.asthma) else [DRUG.carvedilol, *selective]


def check_beta_blocker(chart: Snapshot) -> None:
    if chart.has(CODE.heart_block) and not chart.had(CODE.pacemaker):
        raise Excluded("Heart block or sick sinus syndrome, with no pacemaker")
    pulse = chart.latest(LAB.heart_rate, months(12))
    if pulse and pulse.below(55):
        raise Deferred(f"Latest {pulse}", until="heart rate is 55 or more")
    systolic = chart.latest(LAB.systolic, months(12))
    if systolic and systolic.below(90):
        raise Deferred(f"Latest {systolic}", until="systolic pressure is 90 or more")
    if last_seen_for(chart, CODE.acute_heart_failure, days(30)):
        raise Deferred("Decompensated heart failure", until="congestion has cleared")
