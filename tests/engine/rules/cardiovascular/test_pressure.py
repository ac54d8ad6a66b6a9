from engine.facts import Result
from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    pressure,
    table,
    unknown,
    when,
)


def pregnant(weeks):
    return [person(30, "female"), diagnosis("snomed:77386006", ago=7 * weeks)]


CASES = {
    "cv-bp-severe": [
        fires(
            "third trimester", person(30, "female"), diagnosis("icd10:Z34.83", 9), pressure(142, 84)
        ),
        fires(
            "28 weeks by a result",
            person(30, "female"),
            diagnosis("icd10:Z33.1", 9),
            Result("", when(2), concept("loinc:11884-4"), 28, "wk"),
            pressure(142, 84),
        ),
        fires("181", pressure(181, 100), tier=URGENT, says="181/100"),
        fires("diastolic alone", pressure(170, 121)),
        fires("only a systolic", lab("systolic", 200)),
        fires(
            "treated", pressure(190, 100), drug("lisinopril 10 mg"), step="start a dihydropyridine"
        ),
        fires("already acted on", pressure(190, 100), drug("lisinopril", ago=1), never="start"),
        fires("orthostatic", pressure(190, 100), diagnosis("icd10:I95.1"), never="start"),
        fires("never repeated", pressure(190, 100, ago=31), tier=SOON),
        fires("24 weeks pregnant", pregnant(24), pressure(140, 85), step="obstetrics"),
        clear("180/120", pressure(180, 120)),
        clear("lower since", pressure(196, 104, ago=9), pressure(150, 90)),
        clear("8 weeks pregnant", pregnant(8), pressure(145, 92)),
        excluded("in the emergency department", pressure(210, 125, hospital=True)),
        unknown("perhaps 20 weeks", pregnant(15), pressure(145, 92)),
        unknown("impossible", pressure(1900, 80)),
    ],
}

test_rule = table(CASES)
