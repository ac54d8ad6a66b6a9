from tests.support.charts import (
    ROUTINE,
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    goal,
    lab,
    message,
    person,
    procedure,
    table,
    unknown,
    verdict,
    visit,
)

DIABETES = diagnosis("icd10:E11.9")
PREGNANT = [person(41, "female"), diagnosis("icd10:Z34.01", 40)]
HIGH = [DIABETES, lab("a1c", 8)]
HALF_DOSE = drug("metformin 500 mg tablet", "1 tablet twice daily")
FULL_DOSE = drug("metformin 1000 mg tablet", "1 tablet twice daily")


CASES = {
    "dm-a1c-overdue": [
        fires("never measured", DIABETES, tier=ROUTINE, step="Order A1c"),
        fires("past six months and grace", DIABETES, lab("a1c", 6.5, ago=215)),
        fires("above goal four months ago", DIABETES, lab("a1c", 8.2, ago=125)),
        fires("therapy changed", DIABETES, lab("a1c", 6.8, ago=150), drug("glipizide", ago=140)),
        fires("only a complication is coded", diagnosis("snomed:368581000119106")),
        fires("named in words", diagnosis("Type II diabetes mellitus")),
        fires("ICD-9", diagnosis("icd9:250.00")),
        clear("within grace", DIABETES, lab("a1c", 6.5, ago=205)),
        clear("above goal, recently", DIABETES, lab("a1c", 8.2, ago=110)),
        clear("prediabetes", diagnosis("Prediabetes")),
        clear("in the family", diagnosis("Family history of diabetes")),
        clear("resolved", diagnosis("icd10:E11.9", active=False)),
        excluded("sickle cell disease", DIABETES, diagnosis("icd10:D57.1")),
        excluded("transfused", DIABETES, procedure("cpt:36430", ago=30)),
        excluded("in hospice", DIABETES, diagnosis("icd10:Z51.5")),
        unknown("results were not exported", DIABETES, lacks=["Result"]),
        unknown("diagnoses were not exported", lacks=["Problem"]),
        unknown("the recent one is impossible", DIABETES, lab("a1c", 2.4)),
    ],
    "dm-a1c-very-high": [
        fires("obstetrics is told", PREGNANT, lab("a1c", 6.6), step="obstetrics", never="insulin"),
        fires("10.1", lab("a1c", 10.1, ago=20), tier=URGENT),
        fires("in IFCC units", lab("a1c", 97, unit="mmol/mol")),
        fires("old and never repeated", lab("a1c", 12, ago=91), tier=SOON),
        fires("glucose 300", lab("glucose", 300), tier=URGENT),
        fires("pregnant", person(30, "female"), diagnosis("icd10:Z34.01", 40), lab("a1c", 6.5)),
        fires("only the patient wrote", lab("a1c", 11, ago=9), message("My results?")),
        clear("10.0", lab("a1c", 10), lab("glucose", 299)),
        excluded("seen since", lab("a1c", 11, ago=9), visit(3), says="contact"),
        excluded("treated since", lab("a1c", 11, ago=9), drug("Lantus", ago=9), says="started"),
        unknown("no unit", lab("a1c", 11, unit="")),
        fires("on insulin", lab("a1c", 11), drug("Lantus"), step="Raise insulin", never="Start"),
    ],
    "dm-a1c-above-goal": [
        fires("7.5", DIABETES, lab("a1c", 7.5), tier=ROUTINE, step="Start metformin"),
        fires("9.0", DIABETES, lab("a1c", 9), tier=ROUTINE),
        fires("9.1", DIABETES, lab("a1c", 9.1), tier=SOON),
        fires("12, seen but unchanged", DIABETES, lab("a1c", 12, ago=30), visit(20), tier=SOON),
        fires("room for more metformin", HIGH, HALF_DOSE, step="Raise metformin", never="Start a"),
        fires("a wide gap", DIABETES, lab("a1c", 8.9), HALF_DOSE, step="Start a GLP-1"),
        fires("full metformin", HIGH, FULL_DOSE, step="Start a GLP-1", never="metformin"),
        fires(
            "eGFR 44", HIGH, HALF_DOSE, lab("egfr", 44), step="or linagliptin", never="metformin"
        ),
        fires("eGFR 27", HIGH, lab("egfr", 27), never="SGLT2"),
        fires(
            "pancreatitis", HIGH, FULL_DOSE, diagnosis("icd10:K85.9"), step="SGLT2", never="GLP-1"
        ),
        fires("on a gliptin", HIGH, FULL_DOSE, drug("Januvia"), step="Stop sitagliptin"),
        fires(
            "on everything", HIGH, FULL_DOSE, drug("Ozempic"), drug("Farxiga"), step="Start insulin"
        ),
        fires(
            "type 1", diagnosis("icd10:E10.9"), lab("a1c", 8), drug("Lantus"), step="Raise insulin"
        ),
        fires(
            "a stricter goal", DIABETES, goal("a1c", high=6.5), lab("a1c", 7), says="goal of 6.5%"
        ),
        clear("7.4", DIABETES, lab("a1c", 7.4)),
        clear("frail", HIGH, diagnosis("icd10:R54")),
        clear("a relaxed goal", HIGH, goal("a1c", high=8)),
        clear("no diabetes", lab("a1c", 8)),
        excluded("10.1 with no contact", DIABETES, lab("a1c", 10.1), says="very high"),
        excluded("a new drug", HIGH, drug("Ozempic", ago=90), says="semaglutide was started"),
        excluded("changed since", DIABETES, lab("a1c", 8, ago=150), drug("Ozempic", ago=140)),
        excluded("a serious low", HIGH, lab("glucose", 53, ago=60), says="low"),
        excluded("pregnant", HIGH, PREGNANT),
        unknown("a stale A1c", DIABETES, lab("a1c", 8, ago=200)),
    ],
    "dm-a1c-rising": [
        fires("a point", DIABETES, lab("a1c", 7.1, ago=200), lab("a1c", 8.1), tier=SOON),
        fires(
            "by steps", HIGH, lab("a1c", 6.9, ago=300), lab("a1c", 7.5, ago=150), says="from 6.9%"
        ),
        clear("0.9", HIGH, lab("a1c", 7.1, ago=200)),
        clear("still at goal", DIABETES, lab("a1c", 5.9, ago=200), lab("a1c", 7)),
        clear("coming down", HIGH, lab("a1c", 6.9, ago=300), lab("a1c", 9.5, ago=150)),
        excluded("acted on", HIGH, lab("a1c", 6.9, ago=200), drug("Ozempic", ago=1)),
        unknown("nothing within a year", HIGH, lab("a1c", 6.9, ago=400)),
    ],
}

test_rule = table(CASES)


def test_more_metformin_is_deferred_in_view_at_a_low_egfr():
    (held,) = verdict("dm-a1c-above-goal", HIGH, HALF_DOSE, lab("egfr", 27)).deferrals
    assert (held.advice, held.reason) == ("Raise metformin", "Latest eGFR 27")


def test_a_long_high_a1c_is_not_news_at_each_test():
    found = verdict("dm-a1c-above-goal", DIABETES, lab("a1c", 9.4, ago=300), lab("a1c", 9.6))
    assert not found.findings[0].new
