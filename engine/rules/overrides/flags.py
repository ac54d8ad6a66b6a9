"""The laboratory's own critical flag, on any result that no other override judges."""

from engine.dates import days
from engine.facts import Result
from engine.findings.evidence import describe
from engine.findings.steps import assess, call
from engine.readings import Reading, interpret, is_flagged_critical, is_later, without_replaced
from engine.rules import Answer, Checked, Snapshot, Source, fired
from engine.rules.overrides.common import EITHER, HIGH, LOW, override
from engine.terminology import LAB
from engine.terminology.analytes import analyte_of

# The flags that have an override of their own, with a better next step than this one can give.
_COVERED = {
    LAB.potassium: EITHER,
    LAB.sodium: EITHER,
    LAB.glucose: EITHER,
    LAB.fasting_glucose: EITHER,
    LAB.bicarbonate: LOW,
    LAB.calcium: EITHER,
    LAB.creatinine: HIGH,
    LAB.hemoglobin: LOW,
    LAB.platelets: EITHER,
    LAB.neutrophils: LOW,
    LAB.inr: HIGH,
    LAB.lithium: HIGH,
    LAB.digoxin: HIGH,
    LAB.troponin: HIGH,
    LAB.systolic: LOW,
    LAB.heart_rate: EITHER,
    LAB.oxygen_saturation: LOW,
}


@override(
    "crit-lab-flag", "Other result flagged critical", Source("The laboratory", Checked.POLICY)
)
def flagged_by_the_lab(chart: Snapshot) -> Answer:
    """The laboratory itself marked this result as critical.

    Fires on an outpatient result flagged HH, LL or AA that no other override covers, including
    one whose value could not be read, until the same test is repeated without the flag.
    """
    results = chart.every(Result)
    flagged = [each for each in results if each.flags and is_flagged_critical(each)]
    still_open = {_test(each): each for each in flagged if _is_open(chart, each)}
    return [
        fired(
            f"The lab flagged {describe(result)} as critical on {result.when}",
            evidence=[result],
            steps=[call("ask how they are", when="now"), assess("Review the result today")],
            part=test,
            since=result.when.day if result.when else chart.today,
            urgent_for=days(14),
        )
        for test, result in still_open.items()
    ]


def _test(result: Result) -> str:
    analyte = analyte_of(result.what)
    return analyte.key if analyte else (*result.what.codes, str(result.what))[0]


def _is_open(chart: Snapshot, result: Result) -> bool:
    if chart.is_acute(result) or _has_own_override(result):
        return False
    same_test = without_replaced([r for r in chart.every(Result) if _test(r) == _test(result)])
    repeats = [r for r in same_test if result.when and is_later(r.when, result.when)]
    return result in same_test and not any(
        (repeat.value is not None or repeat.answer) and not is_flagged_critical(repeat)
        for repeat in repeats
    )


def _has_own_override(result: Result) -> bool:
    analyte = analyte_of(result.what)
    if analyte not in _COVERED:
        return False
    reading = interpret(analyte, result, acute=False)
    return isinstance(reading, Reading) and reading.critical_flag in _COVERED[analyte]
