"""Critical electrolytes, glucose and drug levels."""

from msgspec.structs import replace

from engine.findings.steps import assess, avoid, hold, order
from engine.readings import Reading
from engine.rules import CLEAR, Answer, Checked, Concern, Snapshot, Source, each, graded
from engine.rules.overrides.common import (
    EITHER,
    HIGH,
    LOW,
    STARLING,
    WAKEMED,
    alarm,
    critical_value,
    override,
    same_day,
)
from engine.rules.specimens import is_hemolyzed
from engine.terminology import CODE, DRUG, LAB, Analyte, DrugClass

ADA_LEVEL_2 = Source(
    "ADA level 2 hypoglycemia", Checked.SECONDARY, "https://medicalcriteria.com/web/diahypo/"
)

HOLD_FOR_POTASSIUM = (
    DRUG.potassium_sparing | DRUG.mra | DRUG.potassium_supplement | DRUG.trimethoprim | DRUG.nsaid
) | DRUG.ras_inhibitor
LOWER_POTASSIUM = DRUG.thiazide | DRUG.loop_diuretic
LOWER_SODIUM = DRUG.thiazide | DRUG.ssri | DRUG.snri | DRUG.carbamazepine | DRUG.oxcarbazepine
RAISE_CALCIUM = DRUG.thiazide | DRUG.lithium
CAUSE_ACIDOSIS = DRUG.sglt2_inhibitor | DRUG.metformin


@override("crit-potassium-high", "Critically high potassium")
def high_potassium(chart: Snapshot, *, limit: float = 6.0, emergency: float = 6.5) -> Answer:
    """Potassium this high can cause a fatal arrhythmia with no warning symptoms.

    Fires at {limit} mmol/L or more. A hemolyzed sample changes the step, never the urgency.
    """
    potassium = critical_value(chart, LAB.potassium, HIGH, lambda k: k.at_least(limit))
    if not potassium:
        return CLEAR
    severity = graded(potassium.value, limit, 7)
    if is_hemolyzed(potassium):
        ask = "arrange an immediate redraw; emergency department if unwell"
        repeat = order(LAB.potassium, "stat; the last sample was hemolyzed")
        return alarm(chart, potassium, ask, repeat, note="hemolyzed sample", severity=severity)
    return alarm(
        chart,
        potassium,
        "send to the emergency department"
        if potassium.value >= emergency
        else "ask about weakness and palpitations; emergency department if unwell or on ECG change",
        *(hold(m, "until potassium is safe") for m in chart.all_taking(HOLD_FOR_POTASSIUM)),
        order(CODE.ecg, "today"),
        order(CODE.basic_metabolic_panel, "today"),
        avoid(HOLD_FOR_POTASSIUM, until="potassium is below 5.0 twice"),
        suspects=HOLD_FOR_POTASSIUM,
        severity=severity,
    )


@override("crit-potassium-low", "Critically low potassium")
def low_potassium(chart: Snapshot, *, below: float = 3.0, emergency: float = 2.5) -> Answer:
    """Potassium this low can cause arrhythmia and weakness, more so with digoxin.

    Fires below {below} mmol/L.
    """
    potassium = critical_value(chart, LAB.potassium, LOW, lambda k: k.below(below))
    if not potassium:
        return CLEAR
    digoxin = chart.taking(DRUG.digoxin)
    return alarm(
        chart,
        potassium,
        "send to the emergency department"
        if potassium.value <= emergency or digoxin
        else "ask about weakness, palpitations and fluid loss; emergency department if unwell",
        assess("Replace potassium and review diuretics"),
        order(CODE.ecg, "today"),
        order(LAB.magnesium, "today"),
        order(CODE.basic_metabolic_panel, "today"),
        suspects=LOWER_POTASSIUM,
        context=[digoxin],
        note="on digoxin" if digoxin else "",
        severity=graded(potassium.value, below, 2.2),
    )


@override("crit-sodium", "Critical sodium", replace(STARLING, checked=Checked.PARTLY))
def sodium(chart: Snapshot, *, below: float = 125, high: float = 155) -> Answer:
    """Sodium this far from normal can cause confusion, falls and seizures.

    Fires below {below} or at {high} mmol/L or more. A glucose-corrected value is shown beside it.
    """
    value = critical_value(
        chart, LAB.sodium, EITHER, lambda na: na.below(below) or na.at_least(high)
    )
    if not value:
        return CLEAR
    low = value.value < 140
    glucose = same_day(chart, LAB.glucose, value)
    if glucose and glucose.value < 200:
        glucose = None
    return alarm(
        chart,
        value,
        "ask about confusion, headache and vomiting; emergency department if any"
        if 120 < value.value < 160
        else "send to the emergency department",
        *(hold(medicine) for medicine in chart.all_taking(DRUG.thiazide) if low),
        assess("Review fluid intake and every drug that affects sodium"),
        order(CODE.basic_metabolic_panel, "today"),
        suspects=LOWER_SODIUM if low else DRUG.lithium | DRUG.diuretic,
        context=[glucose],
        note=f"{_corrected_sodium(value, glucose):.0f} corrected for {glucose}" if glucose else "",
        severity=graded(value.value, below, 115) if low else graded(value.value, high, 165),
    )


def _corrected_sodium(sodium: Reading, glucose: Reading) -> float:
    return sodium.value + 1.6 * (glucose.value - 100) / 100


@override("crit-glucose-low", "Critically low glucose", ADA_LEVEL_2)
def low_glucose(chart: Snapshot, *, below: float = 54) -> Answer:
    """Glucose this low impairs the brain, and tends to recur while its cause continues.

    Fires below {below} mg/dL.
    """
    glucose = critical_value(chart, LAB.glucose, LOW, lambda g: g.below(below))
    if not glucose:
        return CLEAR
    return alarm(
        chart,
        glucose,
        "confirm that it was treated and has not recurred; 911 if confused or drowsy",
        assess("Review insulin and sulfonylurea doses before the next one is due")
        if chart.taking(DRUG.hypoglycemic)
        else assess("Look for a cause: drugs, alcohol, illness or a delayed sample"),
        suspects=DRUG.hypoglycemic,
        severity=graded(glucose.value, below, 35),
    )


@override("crit-glucose-high", "Critically high glucose", WAKEMED)
def high_glucose(chart: Snapshot, *, above: float = 400) -> Answer:
    """Glucose this high can be the start of ketoacidosis or a hyperosmolar state.

    Fires above {above} mg/dL.
    """
    glucose = critical_value(chart, LAB.glucose, HIGH, lambda g: g.above(above))
    if not glucose:
        return CLEAR
    return alarm(
        chart,
        glucose,
        "ask about thirst and fluid intake; emergency department if vomiting, drowsy or ketotic",
        assess("Check ketones and hydration today"),
        order(CODE.basic_metabolic_panel, "today"),
        suspects=DRUG.corticosteroid,
        context=[same_day(chart, LAB.bicarbonate, glucose)],
        severity=graded(glucose.value, above, 700),
    )


@override(
    "crit-bicarbonate",
    "Critically low bicarbonate",
    Source("A cautious limit: the laboratory lists seen use 10 or 11"),
)
def low_bicarbonate(chart: Snapshot, *, below: float = 15) -> Answer:
    """Bicarbonate this low suggests a serious acidosis. With an SGLT2 inhibitor, ketoacidosis can
    occur at a normal glucose.

    Fires below {below} mmol/L.
    """
    value = critical_value(chart, LAB.bicarbonate, LOW, lambda hco3: hco3.below(below))
    if not value:
        return CLEAR
    return alarm(
        chart,
        value,
        "arrange assessment today; emergency department if vomiting or breathing fast",
        *(hold(m, "until the acidosis is explained") for m in chart.all_taking(CAUSE_ACIDOSIS)),
        assess("Work up the acidosis today: anion gap, ketones and lactate"),
        order(CODE.basic_metabolic_panel, "today"),
        suspects=CAUSE_ACIDOSIS,
        severity=graded(value.value, below, 8),
    )


@override("crit-calcium", "Critical calcium")
def calcium(chart: Snapshot, *, low: float = 7.0, high: float = 13.0) -> Answer:
    """Calcium this far from normal can cause arrhythmia, confusion or seizures.

    Fires at a total calcium of {low} mg/dL or less, or {high} or more. Albumin is shown beside it.
    """
    value = critical_value(chart, LAB.calcium, EITHER, lambda c: c.at_most(low) or c.at_least(high))
    if not value:
        return CLEAR
    raised = value.value > 9.5
    albumin = same_day(chart, LAB.albumin, value)
    return alarm(
        chart,
        value,
        "arrange assessment today; emergency department if confused, vomiting or in spasm",
        order(CODE.ecg, "today"),
        order(CODE.basic_metabolic_panel, "today"),
        None if albumin else order(LAB.albumin, "today"),
        suspects=RAISE_CALCIUM if raised else None,
        context=[albumin],
        note=str(albumin or ""),
        severity=graded(value.value, high, 15) if raised else graded(value.value, low, 6),
    )


@override("crit-drug-level", "Toxic lithium or digoxin level", WAKEMED)
def toxic_level(chart: Snapshot, *, lithium: float = 1.5, digoxin: float = 2.5) -> Answer:
    """This level is in the toxic range, unless the blood was drawn soon after a dose.

    Fires at lithium {lithium} mmol/L or more, or digoxin {digoxin} ng/mL or more.
    """
    return each(
        chart,
        lambda: _toxic(chart, LAB.lithium, DRUG.lithium, lithium),
        lambda: _toxic(chart, LAB.digoxin, DRUG.digoxin, digoxin),
    )


def _toxic(chart: Snapshot, analyte: Analyte, drug: DrugClass, limit: float) -> Concern | None:
    level = critical_value(chart, analyte, HIGH, lambda reading: reading.at_least(limit))
    if not level:
        return CLEAR
    return alarm(
        chart,
        level,
        f"no more {drug.name} for now; ask when the last dose was taken before the draw; "
        "emergency department if confused, unsteady or vomiting",
        *(hold(medicine) for medicine in chart.all_taking(drug)),
        order(CODE.ecg, "today"),
        order(CODE.basic_metabolic_panel, "today"),
        order(analyte, "today"),
        suspects=drug,
        severity=graded(level.value, limit, 1.7 * limit),
        part=analyte.key,
    )
