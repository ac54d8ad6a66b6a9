"""What is counted, and where one patient stands on each count."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from enum import IntEnum
from functools import partial

from msgspec import Struct

from engine.dates import months
from engine.facts import Problem
from engine.findings.rulebook import RuleBook, not_our_patient
from engine.findings.verdicts import Status, Unknown
from engine.rules.cardiovascular.averages import daily
from engine.rules.circumstances import hospice, pregnancy
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB, Analyte, CodeSet

# Raise this with any change here that alters a mark.
VERSION = 1
_YEAR = months(12)


class Mark(IntEnum):
    OUTSIDE = 0
    MET = 1
    MISSED = 2
    UNKNOWN = 3


_BY_STATUS = {Status.CLEAR: Mark.MET, Status.FIRED: Mark.MISSED, Status.UNKNOWN: Mark.UNKNOWN}

type Judge = Callable[[Snapshot, RuleBook], Mark]


class Measure(Struct, frozen=True):
    id: str
    title: str
    # Who is counted, and what counts as met.
    definition: str
    judge: Judge
    # The diagnosis that puts someone in it.
    among: CodeSet | None = None
    # Those with a schedule of their own, who are left out whether or not they were tested.
    unless: tuple[CodeSet, ...] = ()
    # The outreach that would raise it.
    gap: str = ""
    is_seasonal: bool = False

    def mark(self, chart: Snapshot, book: RuleBook) -> Mark:
        if self.among and not chart.has(self.among):
            return Mark.UNKNOWN if chart.chart.is_missing_some(Problem) else Mark.OUTSIDE
        if any(map(chart.had, self.unless)):
            return Mark.OUTSIDE
        chart.doubts, chart.seen = [], []
        with suppress(Unknown):
            return self.judge(chart, book)
        return Mark.UNKNOWN


def _pressure(chart: Snapshot, book: RuleBook) -> Mark:
    latest = next(daily(chart, _YEAR.before(chart.today)), None)
    is_doubtful = bool(chart.doubts)
    if pregnancy(chart):
        return Mark.OUTSIDE
    if is_doubtful or not latest:
        return Mark.UNKNOWN
    return Mark.MISSED if latest.reaches(140, 90) else Mark.MET


def _below(analyte: Analyte, limit: float, chart: Snapshot, book: RuleBook) -> Mark:
    is_below = chart.require(analyte, _YEAR).below(limit)
    return Mark.UNKNOWN if chart.doubts else Mark.MET if is_below else Mark.MISSED


def _by_rule(rule: str, chart: Snapshot, book: RuleBook) -> Mark:
    return _BY_STATUS.get(book.rules[rule].judge(chart, chart.today).status, Mark.OUTSIDE)


def _screening(
    id: str, title: str, rule: str, who: str, among: CodeSet | None = None, *unless: CodeSet
) -> Measure:
    definition = f"{who}. Met when the practice's rule finds it up to date."
    return Measure(id, title, definition, partial(_by_rule, rule), among, unless, id, id == "flu")


CONTROL = (
    Measure(
        "pressure", "Blood pressure below 140/90",
        "Adults with hypertension, not pregnant, by their last outpatient day in 12 months.",
        _pressure, CODE.hypertension,
    ),
    Measure(
        "a1c-control", "A1c below 8%", "Adults with diabetes, by their last A1c in 12 months.",
        partial(_below, LAB.a1c, 8), CODE.diabetes,
    ),
    Measure(
        "ldl", "LDL below 70 in atherosclerosis",
        "Adults with atherosclerotic disease, by their last LDL in 12 months.",
        partial(_below, LAB.ldl, 70), CODE.ascvd,
    ),
)  # fmt: skip
SCREENING = (
    _screening("colorectal", "Colorectal screening", "prev-colorectal",
        "Adults of screening age and average risk",
        None, CODE.total_colectomy, CODE.colorectal_surveillance),
    _screening("mammogram", "Mammogram", "prev-breast",
        "Women of screening age, without breast cancer",
        None, CODE.bilateral_mastectomy, CODE.breast_cancer),
    _screening("cervical", "Cervical screening", "prev-cervical",
        "Women of screening age, with a cervix and average risk",
        None, CODE.cervix_removed, CODE.cervical_surveillance, CODE.hiv),
    _screening("bone-density", "Bone density scan", "prev-osteoporosis",
        "Older women without osteoporosis", None, CODE.osteoporosis),
    _screening("flu", "Flu vaccine", "prev-vax-influenza", "Adults, during the flu season"),
    _screening("a1c", "A1c on time", "dm-a1c-overdue", "Adults with diabetes", CODE.diabetes),
    _screening("diabetic-kidney", "Kidney screen in diabetes", "dm-kidney-screen",
        "Adults with diabetes", CODE.diabetes),
    _screening("eye-exam", "Eye exam in diabetes", "dm-eye-exam",
        "Adults with diabetes", CODE.diabetes),
    _screening("foot-exam", "Foot exam in diabetes", "dm-foot-exam",
        "Adults with diabetes", CODE.diabetes),
)  # fmt: skip
MEASURES = {each.id: each for each in (*CONTROL, *SCREENING)}


def marks(chart: Snapshot, book: RuleBook) -> bytes:
    """One for each measure, in order."""
    facts = chart.chart.facts
    began = next((each.when.day for each in facts if each.when), date.min)
    is_counted = not (not_our_patient(chart) or chart.is_child or hospice(chart))
    if not is_counted or began > chart.today:
        return bytes(len(MEASURES))
    return bytes(each.mark(chart, book) for each in MEASURES.values())


def hazards(chart: Snapshot, book: RuleBook) -> tuple[tuple[str, ...], bool]:
    """The rules that find a drug doing harm, and whether any could not tell."""
    if not_our_patient(chart) or chart.is_child:
        return (), False
    verdicts = [rule.judge(chart, chart.today) for rule in book.contraindications]
    fired = tuple(each.rule for each in verdicts if each.status is Status.FIRED)
    return fired, any(each.status is Status.UNKNOWN for each in verdicts)


def month_ends(today: date) -> list[date]:
    """The last twelve, oldest first."""
    first = today.replace(day=1)
    return [months(back).before(first) - timedelta(1) for back in reversed(range(12))]


GROUPINGS = ("Clinician", "Age", "Sex")
_AGES = ((75, "Age 75 and over"), (65, "Age 65 to 74"), (45, "Age 45 to 64"), (0, "Age 18 to 44"))


def groups(chart: Snapshot) -> tuple[str, ...]:
    """The patient's place in each grouping."""
    age, patient = chart.known_age, chart.patient
    bands = (name for youngest, name in _AGES if age is not None and age >= youngest)
    sex = {"female": "Women", "male": "Men"}.get(patient.sex, "Sex not recorded")
    return patient.clinician or "No clinician named", next(bands, "Age not recorded"), sex
