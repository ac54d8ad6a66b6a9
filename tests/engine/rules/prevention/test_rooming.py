from tests.support.charts import (
    ROUTINE,
    answer,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    pressure,
    procedure,
    table,
    unknown,
)

SMOKES = answer("loinc:72166-2", "snomed:449868002")
BP, PHQ, AUDIT = pressure(120, 70), procedure("PHQ-2", 30), procedure("snomed:763302001", 30)

CASES = {
    "prev-tobacco": [
        fires("a diagnosis in words", diagnosis("Tobacco use")),
        fires("smokes", SMOKES, tier=ROUTINE, step="Start varenicline or nicotine"),
        fires("chews", diagnosis("icd10:F17.220"), says="uses tobacco"),
        fires("counseled 13 months ago", SMOKES, procedure("cpt:99406", 400)),
        fires("bupropion for mood", SMOKES, drug("bupropion 150 mg")),
        fires(
            "pregnant",
            person(30, "female"),
            SMOKES,
            diagnosis("icd10:Z34.90", 30),
            step="quitline",
            never="Start",
        ),
        clear("counseled", SMOKES, procedure("cpt:99406", 300)),
        clear("counseled, in words", SMOKES, procedure("Smoking cessation counseling", 30)),
        clear("varenicline", SMOKES, drug("Chantix 1 mg")),
        clear("bupropion to quit", SMOKES, drug("bupropion 150 mg", "twice daily to stop smoking")),
        clear("quit", answer("loinc:72166-2", "Former smoker")),
        excluded("a child", person(16), SMOKES),
        unknown("never asked"),
    ],
    "prev-rooming-screens": [
        fires("pressure", PHQ, AUDIT, pressure(120, 70, 400), says="blood pressure check is due"),
        fires("depression", BP, AUDIT, step="PHQ-2", never="AUDIT"),
        fires("alcohol", BP, PHQ, step="AUDIT-C", never="PHQ"),
        fires("falls at 65", person(65), BP, PHQ, AUDIT, step="falls"),
        clear("no falls screen at 64", person(64), BP, PHQ, AUDIT),
        clear("falls", person(65), BP, PHQ, AUDIT, answer("loinc:73830-2", "Low risk")),
        clear("only item 9", BP, AUDIT, lab("phq9_self_harm", 0)),
        clear("depression is known", BP, AUDIT, diagnosis("icd10:F33.1")),
        excluded("all known", *map(diagnosis, ["icd10:I10", "icd10:F32.9", "icd10:F10.20"])),
        unknown("unreadable results", damaged=["Result"]),
    ],
}

test_rule = table(CASES)
