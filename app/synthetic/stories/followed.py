"""Patients whose cards were approved days ago, so that the demo opens with loops under way.

They take places a little way into the panel, and a small one has none of them.
"""

from app.synthetic import codes, drugs
from app.synthetic.chart import Chart
from app.synthetic.elements import concept
from app.synthetic.measures import BLOOD_COUNT, RENAL
from app.synthetic.people import ASIAN, BLACK, Person
from app.synthetic.record import YEAR
from app.synthetic.stories.script import Scripts, checkup, on_statin

FIRST = 101
FOLLOWED = Scripts()


def _treated_for_pressure(chart: Chart, *tests: str) -> None:
    chart.has(codes.HYPERTENSION, since=9 * YEAR)
    chart.takes(drugs.LISINOPRIL_20, since=6 * YEAR, renewed=120)
    checkup(chart, 120, *RENAL, "a1c", *tests)


@FOLLOWED.story("Lisinopril held for a potassium of 6.1", Person("Harold", "Ferris", "male", 69))
def held_drug(chart: Chart) -> None:
    _treated_for_pressure(chart)
    on_statin(chart, renewed=120)
    chart.metabolic_panel(5, potassium=6.1)
    chart.underwent(3, concept("Electrocardiogram", snomed="29303009"))
    chart.metabolic_panel(3, potassium=4.7)


@FOLLOWED.story(
    "Home from hospital, and not yet reached", Person("Odessa", "Pruitt", "female", 81, BLACK)
)
def discharged(chart: Chart) -> None:
    _treated_for_pressure(chart)
    on_statin(chart, renewed=120)
    chart.hospital_stay(9, 6, codes.CELLULITIS)
    chart.note(
        6, "Cellulitis of the leg, improving. Finish the antibiotic.", codes.DISCHARGE_SUMMARY
    )


@FOLLOWED.story(
    "Referred for anemia, and does not answer", Person("Dennis", "Kowalczyk", "male", 61)
)
def unreachable(chart: Chart) -> None:
    chart.visit(500)
    chart.measured(500, hemoglobin=14.6)
    _treated_for_pressure(chart, *BLOOD_COUNT)
    on_statin(chart, renewed=120)
    chart.measured(14, "platelets", hemoglobin=11.4, ferritin=9)


@FOLLOWED.story("A new statin that was not picked up", Person("Mei", "Lam", "female", 64, ASIAN))
def not_filled(chart: Chart) -> None:
    _treated_for_pressure(chart)
    chart.has(codes.CORONARY_DISEASE, since=12)
    chart.starts(drugs.ATORVASTATIN_80, 5)
    chart.fills.clear()


@FOLLOWED.story("A low sodium with its repeat booked", Person("Teresa", "Albright", "female", 57))
def booked(chart: Chart) -> None:
    _treated_for_pressure(chart)
    on_statin(chart, renewed=120)
    chart.metabolic_panel(3, sodium=128)
