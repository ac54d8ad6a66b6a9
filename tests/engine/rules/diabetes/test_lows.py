from tests.support.charts import (
    ROUTINE,
    SOON,
    URGENT,
    YEAR,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
    visit,
)

GLIPIZIDE = drug("glipizide 10 mg tablet", "1 tablet twice daily")
INSULIN = drug("insulin glargine")
HALVED = drug("glipizide 5 mg tablet", "1 tablet twice daily", ago=5)


CASES = {
    "dm-hypoglycemia": [
        fires(
            "53 once", GLIPIZIDE, lab("glucose", 53, ago=90), tier=URGENT, step="Lower glipizide"
        ),
        fires(
            "69 twice", INSULIN, lab("glucose", 69, ago=40), lab("glucose", 65), says="on 2 days"
        ),
        fires(
            "a visit",
            drug("repaglinide"),
            visit(20, "emergency", reason="icd10:E11.649"),
            step="Avoid",
        ),
        fires("a diagnosis", INSULIN, diagnosis("Hypoglycemia", ago=10), step="Start glucagon"),
        fires("has glucagon", INSULIN, drug("Baqsimi"), lab("glucose", 45), never="glucagon"),
        fires("low again after a cut", GLIPIZIDE, HALVED, lab("glucose", 50)),
        clear("54 once", GLIPIZIDE, lab("glucose", 54)),
        clear("70 twice", GLIPIZIDE, lab("glucose", 70, ago=40), lab("glucose", 70)),
        clear("one result filed twice", GLIPIZIDE, lab("glucose", 65), lab("glucose", 65)),
        clear("91 days ago", GLIPIZIDE, lab("glucose", 45, ago=91), lab("glucose", 120)),
        clear("metformin alone", drug("metformin"), lab("glucose", 50)),
        excluded("reduced since", GLIPIZIDE, HALVED, lab("glucose", 50, ago=9), says="lowered"),
        unknown("never measured", INSULIN),
    ],
    "dm-glucagon-missing": [
        fires("none", INSULIN, tier=ROUTINE, step="Start glucagon"),
        fires("expired", INSULIN, drug("Gvoke", ago=2 * YEAR + 5), says="ordered since"),
        clear("ordered and dispensed", INSULIN, drug("Baqsimi", ago=700, active=False)),
        clear("no insulin", GLIPIZIDE),
        excluded("pheochromocytoma", INSULIN, diagnosis("Pheochromocytoma")),
        excluded("insulinoma", INSULIN, diagnosis("Insulinoma")),
        unknown("an undated order", INSULIN, drug("Baqsimi", ago=None)),
    ],
    "dm-overtreatment-older": [
        fires(
            "75", person(75), drug("glipizide"), lab("a1c", 6.9), tier=SOON, step="Stop glipizide"
        ),
        fires("dementia", person(66), diagnosis("icd10:G30.9"), drug("Lantus"), lab("a1c", 6.2)),
        fires(
            "type 1",
            person(80),
            diagnosis("icd10:E10.9"),
            drug("insulin glargine"),
            lab("a1c", 6.2),
            step="Lower insulin",
            never="Stop insulin",
        ),
        clear("7.0", person(80), drug("glipizide"), lab("a1c", 7.0)),
        clear("74", person(74), drug("glipizide"), lab("a1c", 6.2)),
        clear("metformin alone", person(80), drug("metformin"), lab("a1c", 6.2)),
        excluded("has left the practice", person(80, active=False), drug("glipizide")),
        unknown("no recent A1c", person(80), drug("glipizide"), lab("a1c", 6.2, ago=200)),
        excluded("reduced since", person(80), GLIPIZIDE, HALVED, lab("a1c", 6.2, ago=9)),
    ],
}

test_rule = table(CASES)
