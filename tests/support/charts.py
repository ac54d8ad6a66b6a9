"""A small language for writing a patient, and for tables of rule cases.

    fires("eGFR 27", drug("metformin 500 mg"), lab("egfr", 27), tier=URGENT)

`ago` is always days before the review.
"""

from copy import copy
from dataclasses import dataclass
from datetime import date, timedelta

import msgspec
import pytest

from engine import facts
from engine.cards.assess import Inputs, assess
from engine.chart import Chart
from engine.dates import UNDATED, AsOf, Moment
from engine.facts import Concept, Setting, Sex
from engine.findings.rule import FAULTY
from engine.findings.rulebook import RuleBook
from engine.findings.verdicts import Status, Tier
from engine.settings import Settings
from engine.snapshot import Snapshot
from engine.terminology import LAB

TODAY = date(2026, 12, 1)
AS_OF = AsOf(TODAY, Moment.on(TODAY).instant + 43_200)
BOOK = RuleBook(Settings())
CRITICAL, URGENT, SOON, ROUTINE = Tier.CRITICAL, Tier.URGENT, Tier.SOON, Tier.ROUTINE
YEAR = 365


def when(ago):
    return UNDATED if ago is None else Moment.on(TODAY - timedelta(ago))


def concept(name):
    """A code such as "icd10:E11.9", or plain words."""
    return Concept((name,)) if ":" in name and " " not in name else Concept((), (name,))


def person(age=62, sex="male", **more):
    born = UNDATED if age is None else Moment.on(date(TODAY.year - age, 3, 15))
    return facts.Patient("Patient/p", born, Concept(), "p", "Pat Example", Sex(sex), **more)


def lab(analyte, value, ago=2, unit=None, hospital=False, **more):
    """`value` may carry a comparator, as "<30"."""
    known = LAB[analyte]
    if isinstance(value, str):
        number = value.lstrip("<>=")
        more["comparator"], value = value.removesuffix(number), float(number)
    what = Concept((f"loinc:{known.loinc[0]}",), (known.name,))
    unit = known.unit if unit is None else unit
    visit = "Encounter/stay" if hospital else ""
    return facts.Result("", when(ago), what, value, unit, visit=visit, **more)


def pressure(systolic, diastolic, ago=2, **more):
    return [lab("systolic", systolic, ago, **more), lab("diastolic", diastolic, ago, **more)]


def answer(question, reply, ago=2, **more):
    return facts.Result("", when(ago), concept(question), answer=concept(reply), **more)


def drug(name, sig="", ago=200, **more):
    return facts.Prescription("", when(ago), concept(name), sig=sig, **more)


def diagnosis(name, ago=4 * YEAR, **more):
    return facts.Problem("", when(ago), concept(name), **more)


def procedure(name, ago=YEAR, **more):
    return facts.Procedure("", when(ago), concept(name), **more)


def report(name, ago=YEAR, conclusion=None):
    return facts.Report(
        "", when(ago), concept(name), concept(conclusion) if conclusion else Concept()
    )


def vaccine(name, ago=YEAR):
    return facts.Vaccination("", when(ago), concept(name))


def allergy(name, *reactions, **more):
    return facts.Allergy("", when(5 * YEAR), concept(name), tuple(map(concept, reactions)), **more)


def visit(ago, setting="office", ended=None, reason=None, **more):
    reasons = (concept(reason),) if reason else ()
    return facts.Visit(
        "", when(ago), Concept(), Setting(setting), when(ended), reasons=reasons, **more
    )


def ordered(name, ago=2, **more):
    return facts.Order("", when(ago), concept(name), **more)


def appointment(in_days, name="Office visit"):
    return facts.Appointment("", when(-in_days), concept(name))


def message(text, ago=1, from_patient=True, **more):
    return facts.Message("", when(ago), Concept(), text, from_patient, **more)


def goal(analyte, low=None, high=None):
    return facts.Goal("", when(30), concept(f"Personal goal for {analyte}"), analyte, low, high)


def chart(*items, lacks=(), damaged=()):
    flat = [each for item in items for each in (item if isinstance(item, list) else [item])]
    patient = next((each for each in reversed(flat) if isinstance(each, facts.Patient)), person())
    numbered = [
        msgspec.structs.replace(fact, source=fact.source or f"{type(fact).__name__}/{number}")
        for number, fact in enumerate(flat)
        if not isinstance(fact, facts.Patient)
    ]
    if any(getattr(fact, "visit", "") == "Encounter/stay" for fact in numbered):
        numbered.append(facts.Visit("Encounter/stay", UNDATED, Concept(), Setting.EMERGENCY))
    return Chart.of(patient, numbered, lacks, damaged)


def review(*items, rulings=(), watched=0, book=BOOK, as_of=AS_OF, **gaps):
    """`watched` is how many days ago the practice first reviewed this patient."""
    inputs = Inputs("state", as_of, TODAY - timedelta(watched), tuple(rulings))
    return assess(chart(*items, **gaps), inputs, book, explain=True)


def verdict(rule, *items, watched=0, **gaps):
    book = copy(BOOK)
    book.rules = {rule: BOOK.rules[rule]}
    snapshot = Snapshot(chart(*items, **gaps), AS_OF)
    return next(book.judge(snapshot, TODAY - timedelta(watched + 14), explain=True))


@dataclass
class Case:
    name: str
    items: tuple
    status: Status
    tier: Tier | None
    says: str
    step: str
    never: str
    options: dict

    def check(self, rule):
        found = verdict(rule, *self.items, **self.options)
        assert found.status is self.status, found.reason
        assert FAULTY not in found.reason
        headlines = " | ".join(each.headline for each in found.findings) or found.reason
        assert self.says.lower() in headlines.lower()
        if self.tier is not None:
            assert max(each.tier for each in found.findings) is self.tier
        steps = " | ".join(str(step) for each in found.findings for step in each.steps).lower()
        assert self.step.lower() in steps
        assert not self.never or self.never.lower() not in steps
        assert all(each.steps for each in found.findings)


def _expecting(status):
    def case(name, *items, tier=None, says="", step="", never="", **options):
        """`says` is in the headline or reason; `step` is, and `never` is not, among the steps."""
        return Case(name, items, status, tier, says, step, never, options)

    return case


fires, clear = _expecting(Status.FIRED), _expecting(Status.CLEAR)
excluded, unknown = _expecting(Status.EXCLUDED), _expecting(Status.UNKNOWN)


def table(cases_by_rule):
    """A test that runs every case of every rule in the table."""
    rows = [(rule, case) for rule, cases in cases_by_rule.items() for case in cases]

    @pytest.mark.parametrize("rule, case", rows, ids=[f"{r}: {c.name}" for r, c in rows])
    def test(rule, case):
        case.check(rule)

    return test
