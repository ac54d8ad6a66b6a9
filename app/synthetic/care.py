"""An ordinary patient's last three years: visits, the tests their illnesses call for, and fate.

To keep the panel small, earlier visits carry only the results worth following as a trend.
"""

from app.synthetic import codes
from app.synthetic.chart import Chart
from app.synthetic.history import History, draw_history
from app.synthetic.measures import BLOOD_COUNT, LIPIDS, RENAL
from app.synthetic.oversights import overlook_something
from app.synthetic.prevention import prevent, seasonal_vaccines
from app.synthetic.record import YEAR
from app.synthetic.treatment import Treatment


def write_ordinary(chart: Chart) -> bool:
    """Writes a whole chart, and says whether the patient still comes to the office."""
    dice, age = chart.dice, chart.person.age
    if dice.chance(0.14):
        chart.allergic(*dice.pick(codes.ALLERGIES))
    if age < 18:
        _child(chart)
        return True
    died = age >= 65 and dice.chance(0.03)
    in_hospice = age >= 80 and dice.chance(0.04)
    moved = dice.chance(0.012)
    if not (died or in_hospice or moved):
        _adult(chart, left=0)
        return True
    left = dice.whole(30, 160)
    _adult(chart, left)
    if died:
        chart.patient["deceasedDateTime"] = chart.day(left)
    elif in_hospice:
        chart.has(codes.DEMENTIA, since=7 * YEAR)
        chart.enters_hospice(left)
    else:
        chart.patient["active"] = False
    return False


def _child(chart: Chart) -> None:
    checkup = chart.weekday(chart.dice.whole(5, YEAR))
    chart.visit(checkup, codes.CHECKUP)
    if chart.person.age >= 13:
        chart.vaccinated(codes.TDAP_VACCINE, (chart.person.age - 11) * YEAR)
    seasonal_vaccines(chart, uptake=0.6)


def _adult(chart: Chart, left: int) -> None:
    """Nothing is written for the `left` days since the patient left the practice's care."""
    history = draw_history(chart)
    visits = _visit_days(chart, history, left)
    for ago in reversed(visits):
        chart.attended(ago, codes.FOLLOW_UP if history.needs_monitoring else codes.CHECKUP)
    Treatment(chart, history, visits).write()
    # Only now, because pressures follow from the illness and its drugs.
    for ago in reversed(visits):
        chart.pressure(ago)
    latest = visits[0]
    if not left:
        overlook_something(chart, history, latest)
    for ago in reversed(visits[1:]):
        _follow_trends(chart, history, ago)
    _test_fully(chart, history, latest)
    # Gaps cluster: most people do nearly everything, and some do little.
    uptake = 0.88 if chart.dice.chance(0.72) else 0.3
    prevent(chart, latest, uptake)
    if not left:
        seasonal_vaccines(chart, uptake * (0.9 if chart.person.age >= 65 else 0.65))


def _visit_days(chart: Chart, history: History, left: int) -> list[int]:
    """Days ago, the latest first."""
    dice = chart.dice
    earlier: tuple[int, ...]
    if history.diabetes or history.heart_failure or history.fibrillation:
        interval, earlier = 180, (175, 350, 530, 900)
    elif history.needs_monitoring:
        interval, earlier = 340, (400, 800)
    else:
        interval, earlier = 360, dice.pick(((), (730,), (380, 760)))
    overdue = not left and dice.chance(0.12)
    latest = left + (interval + dice.whole(30, 150) if overdue else dice.whole(1, interval))
    days = [latest, *(latest + gap + dice.whole(-20, 20) for gap in earlier)]
    return [chart.weekday(ago) for ago in days]


def _follow_trends(chart: Chart, history: History, ago: int) -> None:
    tests = ["weight"]
    if history.diabetes or history.prediabetes:
        tests.append("a1c")
    if history.needs_renal_tests:
        tests += RENAL
    if history.diabetes and chart.dice.chance(0.5):
        tests.append("uacr")
    if history.fibrillation:
        tests.append("hemoglobin")
    if history.hypothyroidism:
        tests.append("tsh")
    if history.coronary_disease or history.hyperlipidemia:
        tests.append("ldl")
    chart.measured(ago, *tests)


def _test_fully(chart: Chart, history: History, ago: int) -> None:
    dice, age = chart.dice, chart.person.age
    chart.weighed(ago)
    tests: list[str] = []
    if history.heart_failure or history.kidney_disease:
        chart.metabolic_panel(ago)
    elif history.needs_renal_tests:
        tests += RENAL
    if history.needs_monitoring or (age >= 40 and dice.chance(0.3)):
        tests += LIPIDS
    screened = 35 <= age <= 70 and chart.body.bmi >= 25 and dice.chance(0.85)
    if history.diabetes or history.prediabetes or screened:
        tests.append("a1c")
    if (history.diabetes or history.hypertension) and dice.chance(0.6):
        tests.append("uacr")
    if history.diabetes and not history.type_1 and dice.chance(0.8):
        tests.append("b12")
    if history.hypothyroidism:
        tests.append("tsh")
    if history.fibrillation or history.kidney_disease:
        tests += BLOOD_COUNT
    if history.fibrillation or history.heart_failure:
        tests += ("pulse", "height")
    chart.measured(ago, *tests)
