from engine.facts import Concept
from tests.support.charts import (
    ROUTINE,
    YEAR,
    answer,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    procedure,
    report,
    table,
    unknown,
)

SMOKES = answer("loinc:72166-2", "snomed:449868002")
QUIT = answer("loinc:72166-2", "snomed:8517006")
NEVER = answer("loinc:72166-2", "snomed:266919005")
OLDER_WOMAN, YOUNG_WOMAN = person(65, "female"), person(22, "female")
ASIAN = person(50, race=Concept(names=("Asian",)))
HCV, HIV = answer("loinc:13955-0", "Negative", 9 * YEAR), answer("HIV 1/2 Ag/Ab", "Nonreactive")
PILL = drug("ethinyl estradiol / norgestimate")

CASES = {
    "prev-aaa": [
        fires("65", person(65), QUIT, tier=ROUTINE, says="used to smoke", step="ultrasound"),
        fires("75", person(75), SMOKES),
        fires("an old CT", person(70), QUIT, procedure("cpt:74177", 11 * YEAR)),
        clear("never smoked", person(70), NEVER),
        clear("screened", person(70), QUIT, procedure("cpt:76706", 11 * YEAR)),
        clear("a CT", person(70), QUIT, report("CT abdomen and pelvis")),
        excluded("64", person(64), QUIT),
        excluded("76", person(76), QUIT),
        excluded("a woman", OLDER_WOMAN, QUIT),
        excluded("known aneurysm", person(70), QUIT, diagnosis("icd10:I71.40")),
        unknown("never asked", person(70)),
    ],
    "prev-osteoporosis": [
        clear("a study code", OLDER_WOMAN, procedure("loinc:38269-7")),
        fires("65", OLDER_WOMAN, step="DXA"),
        clear("long ago", OLDER_WOMAN, procedure("DEXA scan", 12 * YEAR)),
        excluded("64", person(64, "female")),
        excluded("a man", person(70)),
        excluded("diagnosed", OLDER_WOMAN, diagnosis("icd10:M81.0")),
        excluded("treated", OLDER_WOMAN, drug("alendronate 70 mg")),
        unknown("no tests exported", OLDER_WOMAN, lacks=["Procedure", "Report", "Result"]),
    ],
    "prev-diabetes-screen": [
        fires("35", person(35), lab("bmi", 25), says="BMI 25", step="A1c"),
        fires("70", person(70), lab("bmi", 31), lab("a1c", 5.4, 4 * YEAR), says="2022"),
        fires("Asian", ASIAN, lab("bmi", 23)),
        fires("from weight and height", lab("weight", 90), lab("height", 170), says="BMI 31.1"),
        fires("only a random glucose", lab("bmi", 30), lab("glucose", 95)),
        clear("BMI 24.9", lab("bmi", 24.9)),
        clear("Caucasian", person(50, race=Concept(names=("Caucasian",))), lab("bmi", 24)),
        clear("A1c", lab("bmi", 30), lab("a1c", 5.4, 2 * YEAR)),
        clear("fasting glucose", lab("bmi", 30), lab("fasting_glucose", 90)),
        excluded("34", person(34), lab("bmi", 30)),
        excluded("71", person(71), lab("bmi", 30)),
        excluded("diabetes", diagnosis("icd10:E11.9")),
        excluded("pregnant", person(36, "female"), lab("bmi", 30), diagnosis("icd10:Z34.90", 30)),
        unknown("an old BMI", lab("bmi", 22, 4 * YEAR)),
    ],
    "prev-hcv-hiv": [
        fires("HIV", person(65), HCV, step="HIV", never="hepatitis"),
        fires("hepatitis C", HIV, step="hepatitis C", never="Message"),
        fires("79", person(79), never="HIV"),
        fires("known HIV", diagnosis("icd10:Z21"), never="HIV"),
        clear("both", HCV, HIV),
        clear("66", person(66), HCV),
        excluded("80", person(80)),
        excluded("both known", diagnosis("icd10:B18.2"), diagnosis("icd10:B20")),
        unknown("unreadable results", damaged=["Result"]),
    ],
    "prev-chlamydia": [
        fires("a coded question", YOUNG_WOMAN, answer("loinc:64728-9", "Yes")),
        fires("on the pill", YOUNG_WOMAN, PILL, step="in private", never="Message"),
        fires("24", person(24, "female"), answer("Sexually active", "Yes")),
        fires("a past pregnancy", YOUNG_WOMAN, diagnosis("icd10:O80", YEAR)),
        fires("13 months", YOUNG_WOMAN, PILL, answer("loinc:21613-5", "Negative", 400)),
        clear("tested", YOUNG_WOMAN, PILL, answer("loinc:21613-5", "Negative", 300)),
        clear("says not", YOUNG_WOMAN, PILL, answer("Sexually active", "Not currently")),
        excluded("25", person(25, "female"), PILL),
        excluded("a man", person(22)),
        unknown("never asked", YOUNG_WOMAN),
    ],
}

test_rule = table(CASES)
