from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    procedure,
    table,
    unknown,
)


def hb(value, ago=2, **more):
    return lab("hemoglobin", value, ago, **more)


USUAL, FALLEN = hb(13, 200), [hb(13, 200), hb(9.5)]
DEFICIENT = [hb(11.5, 61), lab("ferritin", 20, 61)]

CASES = {
    "fu-anemia": [
        fires("7.9", hb(7.9), tier=URGENT, step="transfusion"),
        fires("7.9, never repeated", hb(7.9, 20), tier=SOON),
        fires("7.9 after surgery", USUAL, hb(7.9), procedure("cpt:27130", 9), tier=URGENT),
        fires("down 2", USUAL, hb(11), tier=SOON, says="down from a baseline of 13", step="Avoid"),
        fires("on apixaban", FALLEN, drug("apixaban 5 mg"), tier=URGENT, never="Stop"),
        fires("on aspirin", FALLEN, drug("aspirin 81 mg"), tier=URGENT, step="Stop aspirin"),
        fires("on naproxen", FALLEN, drug("naproxen 500 mg"), tier=SOON, step="Stop naproxen"),
        fires("with low ferritin", FALLEN, lab("ferritin", 11), step="gastroenterology"),
        fires("a low repeat", USUAL, hb(9.5, 20), hb(9.6), says="9.6"),
        fires("years ago", hb(13, 900), hb(10, 800), drug("aspirin 81 mg"), never="aspirin"),
        fires("iron deficiency", DEFICIENT, tier=SOON, says="iron deficiency", never="Avoid"),
        fires("treated with iron", DEFICIENT, hb(14), lab("ferritin", 80)),
        fires("after menopause", person(47, "female"), DEFICIENT, diagnosis("icd10:Z78.0")),
        clear("8.0", hb(8)),
        clear("down 1.9", USUAL, hb(11.1)),
        clear("recovered", USUAL, hb(9.5, 30), hb(12.5)),
        clear("down from too high", hb(18.5, 200), hb(16)),
        clear("fell in hospital", USUAL, hb(9.5, hospital=True)),
        clear("60 days", hb(11.5, 60), lab("ferritin", 20, 60)),
        clear("ferritin 45", hb(11.5, 61), lab("ferritin", 45, 61)),
        clear("12 in a woman", person(62, "female"), hb(12, 61), lab("ferritin", 20, 61)),
        clear("scoped", DEFICIENT, procedure("cpt:43239", 10)),
        excluded("never measured"),
        excluded("menstruating", person(35, "female"), DEFICIENT),
        excluded("celiac", DEFICIENT, diagnosis("icd10:K90.0")),
        excluded("surgery", FALLEN, procedure("Total knee arthroplasty", 20)),
        excluded("a known bleed", FALLEN, diagnosis("icd10:K92.2", 10)),
        excluded("pregnant", person(30, "female"), FALLEN, diagnosis("icd10:Z34.90", 100)),
        excluded("usual for sickle cell", hb(7.8, 200), hb(7.6), diagnosis("icd10:D57.1")),
        unknown("no unit", hb(7.5, unit="")),
    ],
}

test_rule = table(CASES)
