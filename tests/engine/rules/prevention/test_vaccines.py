from engine.facts import Result
from tests.support.charts import (
    ROUTINE,
    YEAR,
    allergy,
    answer,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    person,
    procedure,
    table,
    unknown,
    vaccine,
    when,
)

TD, ADULT = vaccine("cvx:113"), person(40)
WOMAN, IMMUNE = person(30, "female"), answer("loinc:22322-2", "Reactive")


def series(code, *ago):
    return [vaccine(code, each) for each in ago]


GESTATION = Result("", when(2), concept("loinc:18185-9"), value=30, unit="wk")

CASES = {
    "prev-vax-zoster": [
        fires("50", person(50), tier=ROUTINE, step="2 doses"),
        fires("immunosuppressed", person(19), drug("tacrolimus 1 mg capsule"), says="tacrolimus"),
        fires("only the live one", series("cvx:121", 900, 500), says="only the live"),
        fires("one dose", vaccine("cvx:187", 61), says="second"),
        fires(
            "one dose, twice recorded", vaccine("cvx:187"), procedure("cpt:90750"), says="second"
        ),
        fires("shingles long ago", diagnosis("icd10:B02.9")),
        clear("49", person(49)),
        clear("two doses", series("Shingrix", 400, 300)),
        excluded("too soon", vaccine("cvx:187", 60), says="too soon"),
        excluded("has shingles", diagnosis("icd10:B02.9", 10)),
        excluded("reaction", allergy("Shingrix")),
        unknown("no vaccinations exported", lacks=["Vaccination"]),
    ],
    "prev-vax-tdap-hepb": [
        fires("never Tdap", vaccine("cvx:113", 11 * YEAR), says="tetanus", step="Offer Tdap"),
        fires("had Tdap", vaccine("cvx:115", 11 * YEAR), step="Td or Tdap"),
        fires(
            "28 weeks",
            WOMAN,
            IMMUNE,
            vaccine("cvx:115"),
            diagnosis("icd10:Z3A.28", 2),
            says="this pregnancy",
        ),
        clear("37 weeks", WOMAN, IMMUNE, diagnosis("icd10:Z3A.37", 0), vaccine("cvx:115", 900)),
        fires("hepatitis B at 59", person(59), TD, says="hepatitis B", never="Td"),
        fires("two of three", ADULT, TD, series("cvx:43", 400, 370), says="third"),
        fires("not immune", ADULT, TD, answer("loinc:22322-2", "Non-reactive")),
        clear("60", person(60), vaccine("cvx:115", 9 * YEAR)),
        fires("30 weeks by ultrasound", WOMAN, IMMUNE, diagnosis("snomed:77386006", 90), GESTATION),
        clear("20 weeks from its onset", WOMAN, IMMUNE, diagnosis("snomed:77386006", 140)),
        unknown("an undated pregnancy", WOMAN, IMMUNE, diagnosis("snomed:77386006", None)),
        clear("26 weeks", WOMAN, IMMUNE, diagnosis("icd10:Z3A.26", 2)),
        clear("given", WOMAN, IMMUNE, diagnosis("icd10:Z34.90", 200), vaccine("cvx:115", 9)),
        clear("three doses", ADULT, TD, series("cvx:08", 9000, 8970, 8800)),
        clear("Heplisav-B", ADULT, TD, series("cvx:189", 400, 370)),
        clear("too soon for the third", ADULT, TD, series("cvx:43", 100, 70)),
        clear("immune", ADULT, TD, IMMUNE),
        excluded("neither", ADULT, allergy("Tetanus toxoid"), diagnosis("icd10:B18.1")),
        unknown("undated booster", vaccine("cvx:115", None)),
    ],
}

test_rule = table(CASES)
