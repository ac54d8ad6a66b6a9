import pytest

from engine.facts import Concept, Order, Visit
from engine.rules.prevention.orders import fulfilled
from engine.snapshot import Snapshot
from engine.terminology import CODE
from tests.support.charts import (
    AS_OF,
    ROUTINE,
    SOON,
    URGENT,
    answer,
    chart,
    clear,
    diagnosis,
    excluded,
    fires,
    lab,
    ordered,
    procedure,
    report,
    table,
    unknown,
    verdict,
    when,
)

BMP, A1C = CODE.basic_metabolic_panel.order, "loinc:4548-4"


def approved(code, due=1, **more):
    return ordered(code, 20, due=when(due), approved_here=True, **more)


def visit_to(name):
    return Visit("", when(5), Concept(names=(name,)))


CASES = {
    "fu-order-not-done": [
        fires("routine", approved(A1C), tier=ROUTINE, says="A1c, ordered on 11 Nov 2026"),
        fires("soon", approved(BMP, priority="soon"), tier=SOON, step="basic metabolic panel"),
        fires("critical", approved(BMP, priority="critical"), tier=URGENT),
        fires("no due date", approved(BMP, None, priority="soon")),
        fires("an earlier result", approved(A1C), lab("a1c", 7, 21)),
        fires("another test", approved(BMP), lab("a1c", 7)),
        fires("another visit", approved(CODE.urology.order), visit_to("Office visit")),
        fires("only referred", approved(CODE.urology.order), procedure("Referral to urology", 5)),
        fires("no orders exported", approved(A1C), lacks=["Order", "Document"]),
        clear("due today", approved(A1C, 0)),
        clear("no due date, routine", approved(A1C, None)),
        fires("the EHR's own", ordered(A1C, 61), tier=ROUTINE),
        fires("the EHR's, urgent", ordered(BMP, 5, priority="urgent"), tier=URGENT),
        fires("the EHR's, no longer news", ordered(BMP, 40, priority="urgent"), tier=SOON),
        clear("the EHR's, left open for years", ordered(A1C, 400)),
        clear("the EHR's, not a test", ordered("Low sodium diet", 100)),
        clear("cancelled", approved(A1C, open=False)),
        clear("the same day", approved(A1C), lab("a1c", 7, 20)),
        clear("part of the panel", approved(BMP), lab("potassium", 4)),
        clear("a report", approved(CODE.mammogram.order), report("Mammogram", 5)),
        clear("the other choice", approved(CODE.stool_blood_test.order), procedure("cpt:45378", 5)),
        clear("seen", approved(CODE.urology.order), visit_to("Urology consultation")),
        clear("done elsewhere", approved(A1C), procedure(A1C, 5)),
        excluded("hospice", approved(A1C), diagnosis("icd10:Z51.5", 5)),
        unknown("an unreadable result", approved(A1C), answer(A1C, "Sample lost")),
        unknown("unreadable reports", approved(CODE.mammogram.order), damaged=["Report"]),
    ],
}

test_rule = table(CASES)


def test_each_test_is_one_finding_at_its_highest_urgency():
    orders = approved(BMP), approved(BMP, priority="urgent"), approved(A1C)
    found = verdict("fu-order-not-done", *orders).findings
    assert {f.part: f.tier for f in found} == {"basic_metabolic_panel": URGENT, "a1c": ROUTINE}


@pytest.mark.parametrize("codes", [each for each in CODE if each.order], ids=lambda each: each.key)
def test_whatever_can_be_ordered_can_be_fulfilled(codes):
    order = Order("", when(20), Concept((codes.order,), (codes.name,)))
    assert not fulfilled(Snapshot(chart(), AS_OF), order)
    assert fulfilled(Snapshot(chart(procedure(codes.order, 5)), AS_OF), order)
