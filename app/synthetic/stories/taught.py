"""Patients who appear only in training: the conflicts that the demo leaves out, and one more."""

from app.synthetic import codes, drugs
from app.synthetic.chart import Chart
from app.synthetic.measures import BLOOD_COUNT, RENAL
from app.synthetic.people import ASIAN, BLACK, Person
from app.synthetic.record import YEAR
from app.synthetic.stories.script import Scripts, checkup, on_statin

TAUGHT = Scripts()


@TAUGHT.story("Heart failure wants an MRA, at potassium 5.6", Person("Leon", "Abara", "male", 70))
def potassium_against_an_mra(chart: Chart) -> None:
    chart.has(codes.HYPERTENSION, codes.SYSTOLIC_HEART_FAILURE, since=2 * YEAR)
    chart.measured(200, lvef=30)
    chart.takes(drugs.LISINOPRIL_10, drugs.CARVEDILOL, since=2 * YEAR, renewed=140)
    on_statin(chart, renewed=140)
    checkup(chart, 140, "a1c")
    chart.metabolic_panel(140, potassium=4.8, creatinine=1.0)
    chart.metabolic_panel(1, potassium=5.6, creatinine=1.04)


@TAUGHT.story(
    "Creatinine up 25% after starting lisinopril", Person("Grace", "Tanaka", "female", 62, ASIAN)
)
def expected_rise(chart: Chart) -> None:
    chart.has(codes.HYPERTENSION, since=200)
    on_statin(chart, renewed=200)
    checkup(chart, 200, "a1c")
    chart.metabolic_panel(200, creatinine=1.28)
    chart.visit(17, reason=codes.HYPERTENSION, pressure=(148, 88))
    chart.metabolic_panel(17, creatinine=1.3)
    chart.starts(drugs.LISINOPRIL_10, 16)
    chart.visit(1, pressure=(128, 78))
    chart.metabolic_panel(1, creatinine=1.63, potassium=4.6)


@TAUGHT.story("Apixaban and aspirin, years after a stent", Person("Frank", "Delgado", "male", 73))
def two_blood_thinners(chart: Chart) -> None:
    chart.has(codes.CORONARY_DISEASE, codes.HYPERTENSION, since=3 * YEAR)
    chart.underwent(3 * YEAR, codes.CORONARY_STENT)
    regimen = (drugs.ASPIRIN, drugs.ATORVASTATIN_80, drugs.METOPROLOL)
    chart.takes(*regimen, since=3 * YEAR, renewed=90)
    chart.body.usual["ldl"] = 58
    checkup(chart, 90, "a1c", *RENAL, *BLOOD_COUNT)
    chart.visit(3, reason=codes.ATRIAL_FIBRILLATION)
    chart.has(codes.ATRIAL_FIBRILLATION, since=3)
    chart.starts(drugs.APIXABAN_5, 3)


@TAUGHT.story("High seated, low standing, and falling", Person("Irene", "Castellano", "female", 84))
def orthostasis(chart: Chart) -> None:
    chart.has(codes.HYPERTENSION, since=20 * YEAR)
    chart.takes(drugs.LISINOPRIL_10, since=12 * YEAR, renewed=150)
    chart.body.usual |= {"systolic": 146, "diastolic": 76}
    checkup(chart, 150, "a1c", *RENAL)
    chart.visit(60, pressure=(148, 78))
    chart.visit(2, codes.PROBLEM_VISIT, reason=codes.FALLS, pressure=(146, 76))
    chart.has(codes.FALLS, since=2)
    chart.measured(2, standing=98)
    chart.note(2, "Two falls this month, both on getting up from a chair. No injury.")


@TAUGHT.story(
    "Pregnant on lisinopril and a statin", Person("Naomi", "Fletcher", "female", 34, BLACK)
)
def pregnancy(chart: Chart) -> None:
    chart.body.usual |= {"a1c": 6.6, "uacr": 100}
    chart.has(codes.TYPE_2_DIABETES, codes.HYPERTENSION, since=6 * YEAR)
    chart.takes(drugs.LISINOPRIL_10, drugs.METFORMIN_500, since=4 * YEAR, renewed=110)
    on_statin(chart, renewed=110)
    chart.measured(300, "uacr")
    checkup(chart, 110, "a1c", "b12", *RENAL)
    chart.visit(2, reason=codes.PREGNANCY)
    chart.has(codes.PREGNANCY, since=2)


@TAUGHT.story("A potassium that may be the sample's", Person("Victor", "Lindgren", "male", 66))
def doubtful_potassium(chart: Chart) -> None:
    chart.has(codes.HYPERTENSION, since=7 * YEAR)
    chart.takes(drugs.LOSARTAN_50, since=7 * YEAR, renewed=130)
    on_statin(chart, renewed=130)
    checkup(chart, 130, "a1c")
    chart.metabolic_panel(130, potassium=4.3)
    chart.metabolic_panel(1, potassium=5.8)
