from tests.support.charts import (
    ROUTINE,
    SOON,
    clear,
    diagnosis,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
)

DIABETES = diagnosis("icd10:E11.9")
PREGNANT = [person(41, "female"), diagnosis("icd10:Z34.01", 40)]
TWICE = [lab("a1c", 6.5, ago=200), lab("a1c", 6.7)]


CASES = {
    "dm-undiagnosed": [
        fires("two A1c results", TWICE, tier=SOON, step="problem list"),
        fires("both tests on one day", lab("a1c", 6.6), lab("fasting_glucose", 126)),
        fires("called prediabetes", TWICE, diagnosis("icd10:R73.03")),
        fires(
            "one, never repeated", lab("a1c", 6.8, ago=90), says="never repeated", step="Order A1c"
        ),
        clear("one, 89 days ago", lab("a1c", 6.8, ago=89)),
        clear("one filed twice", lab("a1c", 6.8), lab("a1c", 6.8)),
        clear("a normal repeat", lab("a1c", 6.6, ago=200), lab("fasting_glucose", 98, ago=180)),
        clear("just under", lab("a1c", 6.4, ago=200), lab("fasting_glucose", 125, ago=100)),
        clear(
            "not known to be fasting", lab("glucose", 150, ago=200), lab("glucose", 160, ago=100)
        ),
        clear("diagnosed", TWICE, DIABETES),
        excluded("in hospital", lab("fasting_glucose", 160, ago=100, hospital=True)),
        excluded("pregnant", TWICE, PREGNANT),
        unknown("diagnoses were not exported", TWICE, lacks=["Problem"]),
    ],
    "dm-prediabetes-follow-up": [
        fires("5.7", lab("a1c", 5.7, ago=370), tier=ROUTINE, step="prevention program"),
        fires("fasting 100", lab("fasting_glucose", 100, ago=370)),
        fires("only the diagnosis", diagnosis("Prediabetes"), says="on record"),
        clear("5.6", lab("a1c", 5.6, ago=370)),
        clear("within a year", lab("a1c", 6.1, ago=360)),
        clear("normal since", lab("a1c", 6.1, ago=800), lab("a1c", 5.4, ago=400)),
        clear("newly diagnosed", diagnosis("Prediabetes", ago=30)),
        excluded("diabetes", DIABETES, lab("a1c", 6.1, ago=370)),
        excluded("6.5", lab("a1c", 6.5, ago=370), says="range of diabetes"),
        excluded("pregnant", PREGNANT, lab("a1c", 6.1, ago=370)),
        unknown("the retest has no unit", lab("a1c", 6.1, ago=370), lab("a1c", 6, unit="")),
    ],
}

test_rule = table(CASES)
