"""Critical blood counts and INR."""

from engine.findings.steps import assess, avoid, hold, order, stop
from engine.rules import CLEAR, Answer, Checked, Snapshot, Source, graded
from engine.rules.overrides.common import (
    EITHER,
    HIGH,
    LOW,
    WAKEMED,
    alarm,
    critical_value,
    override,
)
from engine.rules.specimens import is_clumped
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

CITILAB = Source("Citilab's panic values", Checked.PRIMARY, "https://citilab.org.pk/panic-values")

CAUSE_BLEEDING = DRUG.antithrombotic | DRUG.nsaid
RAISE_INR = (
    DRUG.warfarin
    | DRUG.trimethoprim
    | DRUG.metronidazole
    | DRUG.fluconazole
    | DRUG.ciprofloxacin
    | DRUG.clarithromycin
    | DRUG.erythromycin
    | DRUG.amiodarone
)


@override("crit-hemoglobin", "Critically low hemoglobin")
def low_hemoglobin(chart: Snapshot, *, limit: float = 7.0) -> Answer:
    """Anemia this severe may mean active bleeding, and often needs transfusion.

    Fires at {limit} g/dL or less.
    """
    hemoglobin = critical_value(chart, LAB.hemoglobin, LOW, lambda hb: hb.at_most(limit))
    if not hemoglobin:
        return CLEAR
    return alarm(
        chart,
        hemoglobin,
        "ask about bleeding, chest pain and breathlessness; emergency department if any",
        *(stop(medicine) for medicine in chart.all_taking(DRUG.nsaid)),
        assess("Assess today for bleeding and the need for transfusion"),
        assess("Review antithrombotics today") if chart.taking(DRUG.antithrombotic) else None,
        order(CODE.blood_count, "today"),
        avoid(CAUSE_BLEEDING, until="the cause is treated and hemoglobin is stable"),
        suspects=CAUSE_BLEEDING,
        severity=graded(hemoglobin.value, limit, 5),
    )


@override("crit-platelets", "Critical platelet count")
def platelets(chart: Snapshot, *, low: float = 20, high: float = 1000) -> Answer:
    """A count this far from normal risks spontaneous bleeding or clotting.

    Fires at {low} ×10⁹/L or less, or {high} or more. Clumping changes the step, never the urgency.
    """
    count = critical_value(
        chart, LAB.platelets, EITHER, lambda p: p.at_most(low) or p.at_least(high)
    )
    if not count:
        return CLEAR
    if is_clumped(count):
        ask = "arrange an immediate redraw; emergency department if bleeding"
        repeat = order(CODE.blood_count, "stat, in a citrate tube; the last sample clumped")
        return alarm(chart, count, ask, repeat, note="clumped sample")
    return alarm(
        chart,
        count,
        "arrange assessment today; emergency department for bleeding, headache or chest pain",
        assess("Review antithrombotics and NSAIDs today") if chart.taking(CAUSE_BLEEDING) else None,
        order(CODE.blood_count, "today, with a smear"),
        suspects=CAUSE_BLEEDING | DRUG.marrow_toxic,
        severity=graded(count.value, low, 5),
    )


@override("crit-neutropenia", "Severe neutropenia", CITILAB)
def neutropenia(chart: Snapshot, *, below: float = 0.5) -> Answer:
    """With so few neutrophils, any infection can become sepsis within hours.

    Fires below {below} ×10⁹/L.
    """
    count = critical_value(chart, LAB.neutrophils, LOW, lambda anc: anc.below(below))
    if not count:
        return CLEAR
    return alarm(
        chart,
        count,
        "ask for a temperature; emergency department for any fever",
        assess("Review drugs that suppress the marrow, with their prescriber"),
        order(CODE.blood_count, "today"),
        suspects=DRUG.marrow_toxic,
        severity=graded(count.value, below, 0.1),
    )


@override("crit-inr", "Critically high INR", WAKEMED)
def high_inr(chart: Snapshot, *, limit: float = 5.0, vitamin_k_above: float = 10) -> Answer:
    """The risk of major bleeding climbs steeply at this INR.

    Fires at {limit} or more.
    """
    inr = critical_value(chart, LAB.inr, HIGH, lambda value: value.at_least(limit))
    if not inr:
        return CLEAR
    warfarin = chart.taking(DRUG.warfarin)
    others = [each for each in chart.all_taking(RAISE_INR) if not each.is_a(DRUG.warfarin)]
    extreme = inr.value > vitamin_k_above or (inr.value == vitamin_k_above and inr.comparator)
    return alarm(
        chart,
        inr,
        "ask about bleeding and head injury; emergency department if either",
        hold(warfarin, "until the INR is back near its range")
        if warfarin
        else assess("No warfarin is listed: ask about unlisted drugs and liver disease"),
        assess(f"Replace {listed(others)} if possible, or lower the warfarin dose to allow for it")
        if warfarin and others
        else None,
        assess("Give oral vitamin K") if extreme else None,
        order(LAB.inr, "within 24 to 48 hours"),
        suspects=RAISE_INR,
        severity=graded(inr.value, limit, 10),
    )
