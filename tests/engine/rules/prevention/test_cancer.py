from datetime import date

from engine.dates import Moment, Precision
from engine.facts import Concept, Procedure
from tests.support.charts import (
    ROUTINE,
    YEAR,
    answer,
    clear,
    diagnosis,
    excluded,
    fires,
    lab,
    person,
    procedure,
    report,
    table,
    unknown,
)


def colonoscopy_in(year):
    return Procedure("", Moment.on(date(year, 1, 1), Precision.YEAR), Concept(("cpt:45378",)))


WOMAN = person(55, "female")
SMOKES = answer("loinc:72166-2", "snomed:449868002")
QUIT = answer("loinc:72166-2", "snomed:8517006")
HEAVY = lab("pack_years", 30)

CASES = {
    "prev-colorectal": [
        fires("45", person(45), tier=ROUTINE),
        fires("75", person(75)),
        fires(
            "colonoscopy 11 years ago", procedure("snomed:73761001", 11 * YEAR), says="colonoscopy"
        ),
        fires("FIT 13 months ago", answer("loinc:29771-3", "Negative", ago=400)),
        fires("only a referral", procedure("Referral for colonoscopy")),
        fires("surely too long ago", colonoscopy_in(2015)),
        clear("colonoscopy", procedure("cpt:45378", ago=9 * YEAR)),
        clear("as a report", report("Colonoscopy report", ago=9 * YEAR)),
        clear("FIT", answer("loinc:29771-3", "Negative", ago=300)),
        clear("stool DNA", answer("loinc:77354-9", "Negative", ago=2 * YEAR)),
        excluded("positive FIT", answer("loinc:29771-3", "Positive", 400), says="colonoscopy"),
        excluded("44", person(44)),
        excluded("76", person(76)),
        excluded("total colectomy", procedure("cpt:44150", ago=20 * YEAR)),
        excluded("colitis", diagnosis("icd10:K51.90")),
        excluded("frail and ill", person(70), diagnosis("icd10:R54"), diagnosis("icd10:G30.9")),
        unknown("only the year, and it matters", colonoscopy_in(2016)),
        unknown("no date of birth", person(None)),
        unknown("nothing could hold one", lacks=["Procedure", "Report", "Result"]),
    ],
    "prev-breast": [
        fires("40", person(40, "female"), tier=ROUTINE, says="none on record", step="mammogram"),
        fires("74", person(74, "female")),
        fires("28 months", WOMAN, procedure("cpt:77067", 850), says="the last was on 3 Aug 2024"),
        fires("one side removed", WOMAN, diagnosis("icd10:Z90.11")),
        clear("in the grace period", WOMAN, procedure("snomed:71651007", 800)),
        clear("in words", WOMAN, report("MAMMO SCREENING BILATERAL W TOMO")),
        excluded("39", person(39, "female")),
        excluded("75", person(75, "female")),
        excluded("a man of unknown age", person(None)),
        excluded("both removed", WOMAN, procedure("Bilateral total mastectomy")),
        excluded("one at a time", WOMAN, diagnosis("icd10:Z90.11"), diagnosis("icd10:Z90.12")),
        excluded("cancer", WOMAN, diagnosis("icd10:Z85.3")),
        excluded(
            "frail and ill", person(70, "female"), diagnosis("frailty"), diagnosis("dementia")
        ),
        unknown("sex", person(55, "unknown")),
        unknown("undated", WOMAN, procedure("cpt:77067", None)),
    ],
    "prev-cervical": [
        clear("in words", WOMAN, procedure("Screening for cervical cancer")),
        fires("21", person(21, "female"), step="Pap test", never="HPV"),
        fires("65", person(65, "female"), step="HPV"),
        fires("Pap 4 years ago", WOMAN, report("loinc:10524-7", 4 * YEAR), says="2022"),
        fires("HPV alone at 29", person(29, "female"), answer("loinc:82675-0", "Negative")),
        fires("cervix left", WOMAN, procedure("Supracervical hysterectomy")),
        fires("only the vaccine", WOMAN, procedure("HPV vaccination")),
        clear("Pap", WOMAN, report("Pap smear", 2 * YEAR)),
        clear("HPV at 30", person(30, "female"), answer("cpt:87624", "Negative", 4 * YEAR)),
        excluded("20", person(20, "female")),
        excluded("66", person(66, "female")),
        excluded("cervix removed", WOMAN, diagnosis("icd10:Z90.710")),
        excluded("HIV", WOMAN, diagnosis("icd10:B20")),
        excluded("dysplasia", WOMAN, diagnosis("CIN 2")),
        unknown("extent unstated", WOMAN, procedure("Hysterectomy"), says="cervix"),
    ],
    "prev-lung": [
        fires("smokes", SMOKES, lab("pack_years", 20), says="20 pack-years", step="low-dose"),
        fires("80", person(80), SMOKES, HEAVY),
        fires("quit, date unknown", QUIT, HEAVY, step="if they quit within the last 15 years"),
        fires("CT 13 months ago", SMOKES, HEAVY, procedure("cpt:71271", 400)),
        fires("relapsed", diagnosis("icd10:Z87.891", 20 * YEAR), SMOKES, HEAVY),
        unknown("no pack-years", QUIT, says="ask"),
        unknown("an old count", SMOKES, lab("pack_years", 18, 3 * YEAR), says="last counted"),
        clear("19 pack-years", SMOKES, lab("pack_years", 19)),
        clear("never smoked", answer("loinc:72166-2", "Never smoker")),
        clear("quit long ago", diagnosis("icd10:Z87.891", 16 * YEAR), QUIT, HEAVY),
        clear("a stated date", answer("loinc:74010-0", "2001-05-01"), QUIT, HEAVY),
        clear("diagnostic CT", SMOKES, HEAVY, report("CT chest with contrast", 100)),
        excluded("49", person(49), SMOKES, HEAVY),
        excluded("81", person(81), SMOKES, HEAVY),
        excluded("lung cancer", SMOKES, HEAVY, diagnosis("icd10:C34.90")),
        excluded("on oxygen", SMOKES, HEAVY, diagnosis("icd10:Z99.81")),
        unknown("never asked", says="smoking status"),
    ],
}

test_rule = table(CASES)
