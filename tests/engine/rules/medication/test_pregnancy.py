from tests.support.charts import (
    SOON,
    URGENT,
    answer,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    person,
    table,
    unknown,
)

WOMAN, LISINOPRIL = person(31, "female"), drug("lisinopril 10 mg")
PREGNANT = [WOMAN, diagnosis("icd10:Z34.90", ago=40)]

CASES = {
    "med-pregnancy-teratogen": [
        fires(
            "ACE inhibitor", PREGNANT, LISINOPRIL, tier=URGENT, step="Start labetalol or nifedipine"
        ),
        fires("defers other starts", PREGNANT, LISINOPRIL, step="Avoid"),
        fires("already on labetalol", PREGNANT, LISINOPRIL, drug("labetalol"), never="Start"),
        fires("spironolactone for acne", PREGNANT, drug("spironolactone"), never="Start"),
        fires("statin", PREGNANT, drug("atorvastatin"), tier=SOON, step="Stop atorvastatin"),
        fires("valproate", PREGNANT, drug("Depakote"), tier=URGENT, step="taper", never="Stop"),
        fires("warfarin", PREGNANT, drug("warfarin"), step="Start enoxaparin"),
        fires(
            "valve",
            PREGNANT,
            drug("warfarin"),
            diagnosis("icd10:Z95.2"),
            step="Continue",
            never="Stop",
        ),
        fires("a test alone", WOMAN, answer("loinc:2106-3", "Positive"), LISINOPRIL, says="test"),
        fires("diabetes", PREGNANT, LISINOPRIL, diagnosis("icd10:E11.9"), step="aspirin from 12"),
        clear("a negative test", WOMAN, answer("loinc:2106-3", "Negative"), LISINOPRIL),
        clear("a safe drug", PREGNANT, drug("labetalol")),
        clear("it ended", PREGNANT, LISINOPRIL, diagnosis("icd10:O03.9", ago=10)),
        clear("left open for years", WOMAN, diagnosis("icd10:Z34.90"), LISINOPRIL),
        excluded("has left the practice", PREGNANT, person(31, "female", active=False), LISINOPRIL),
        unknown("left open", WOMAN, diagnosis("icd10:Z34.90", ago=330), LISINOPRIL, says="verify"),
    ],
}

test_rule = table(CASES)
