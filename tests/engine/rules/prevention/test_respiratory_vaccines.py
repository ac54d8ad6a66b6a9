from datetime import date

import pytest

from engine.dates import AsOf, Moment
from engine.findings.verdicts import Status
from engine.snapshot import Snapshot
from tests.support.charts import (
    BOOK,
    ROUTINE,
    YEAR,
    allergy,
    chart,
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
    vaccine,
)

DIABETES, COPD = diagnosis("icd10:E11.9"), diagnosis("icd10:J44.9")

CASES = {
    "prev-vax-influenza": [
        fires("none", person(64), tier=ROUTINE, step="influenza", never="high-dose"),
        fires("65", person(65), step="high-dose"),
        fires("30 June", vaccine("cvx:140", 154), says="30 Jun 2026"),
        fires("a swab", procedure("Influenza A swab", 5)),
        fires("Hib", vaccine("Haemophilus influenza type b", 5)),
        clear("1 July", vaccine("cvx:140", 153)),
        clear("billed", procedure("cpt:90686", 30)),
        clear("in words", vaccine("Fluzone High-Dose", 30)),
        clear("no procedures exported", vaccine("cvx:140", 30), lacks=["Procedure"]),
        excluded("anaphylaxis", allergy("Influenza vaccine", "Anaphylaxis")),
        unknown("undated", vaccine("cvx:140", None)),
        unknown("no vaccinations exported", lacks=["Vaccination"]),
    ],
    "prev-vax-covid": [
        fires("65", person(65), vaccine("cvx:309", 400), step="discussing"),
        fires("at risk", person(30), DIABETES, says="diabetes"),
        clear("this season", person(65), vaccine("cvx:312", 60)),
        clear("64 and well", person(64)),
        excluded("just had it", person(65), diagnosis("icd10:U07.1", 30), says="Had COVID-19"),
        excluded("reaction", person(65), allergy("COVID-19 vaccine")),
        unknown("no vaccinations exported", person(65), lacks=["Vaccination"]),
    ],
    "prev-vax-pneumococcal": [
        fires("50", person(50), step="PCV20 or PCV21"),
        fires("19 with diabetes", person(19), DIABETES, says="diabetes"),
        fires("smokes", person(30), diagnosis("icd10:F17.210"), says="smokes"),
        fires("only PCV13", vaccine("cvx:133", 400), says="only PCV13"),
        fires("only PCV15", vaccine("cvx:215", 400), step="PPSV23"),
        fires("both, early", vaccine("cvx:133", 7 * YEAR), vaccine("cvx:33", 6 * YEAR)),
        fires("unstated, before PCV20", vaccine("cvx:109", 8 * YEAR)),
        clear("49 and well", person(49)),
        clear("PCV20", vaccine("Prevnar 20")),
        clear("PCV15 and PPSV23", vaccine("cvx:215", 2 * YEAR), vaccine("cvx:33")),
        excluded("18", person(18), DIABETES),
        excluded("too soon", vaccine("cvx:33", 300), says="too soon"),
        excluded("both, lately", vaccine("cvx:133", 4 * YEAR), vaccine("cvx:33", 3 * YEAR)),
        excluded(
            "both at 65",
            person(75),
            vaccine("cvx:133", 9 * YEAR),
            vaccine("cvx:33", 8 * YEAR),
            says="optional",
        ),
        excluded("reaction", allergy("Pneumovax 23")),
        unknown("unstated type", vaccine("cvx:109", 2 * YEAR)),
    ],
    "prev-vax-rsv": [
        fires("75", person(75), step="one dose"),
        fires("50 with COPD", person(50), COPD, says="lung disease"),
        fires("insulin", DIABETES, drug("insulin glargine"), says="insulin"),
        fires("BMI 40", lab("bmi", 40)),
        clear("74 and well", person(74)),
        clear("uncomplicated diabetes", DIABETES),
        clear("once is enough", person(80), vaccine("cvx:303", 3 * YEAR)),
        excluded("49", person(49), COPD),
        excluded("reaction", person(80), allergy("Arexvy")),
        unknown("no vaccinations exported", person(80), lacks=["Vaccination"]),
    ],
}

test_rule = table(CASES)


@pytest.mark.parametrize(
    "day, status",
    [
        (date(2027, 3, 31), Status.CLEAR),
        (date(2027, 4, 1), Status.EXCLUDED),
        (date(2027, 8, 31), Status.EXCLUDED),
        (date(2027, 9, 1), Status.FIRED),
    ],
)
def test_the_flu_season_runs_across_the_new_year(day, status):
    snapshot = Snapshot(chart(vaccine("cvx:140", 30)), AsOf(day, Moment.on(day).instant))
    assert BOOK.rules["prev-vax-influenza"].judge(snapshot, day).status is status
