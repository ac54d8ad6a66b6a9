from engine.findings.steps import call, hold, lower, order, remind, start, stop, tell
from engine.medicines import Medicine
from engine.reconcile.merging import merge
from engine.terminology import CODE, DRUG, LAB
from tests.support.charts import drug


def merged(*steps):
    return [str(step) for step in merge(steps)]


def test_two_tests_of_one_panel_become_the_panel():
    steps = order(LAB.potassium), order(LAB.a1c), order(LAB.creatinine)
    assert merged(*steps) == ["Order basic metabolic panel", "Order A1c"]


def test_a_panel_covers_its_own_test_and_the_first_wording_stands():
    steps = order(LAB.potassium, "stat"), order(CODE.basic_metabolic_panel)
    assert merged(*steps) == ["Order basic metabolic panel: stat"]


def test_a_later_check_is_kept_only_if_it_is_really_later():
    now = order(LAB.potassium, "today")
    assert merged(order(LAB.potassium, "in 2 days", after_days=2), now) == [str(now)]
    assert len(merged(order(LAB.potassium, "in 2 weeks", after_days=14), now)) == 2


def test_the_strongest_change_to_a_drug_covers_the_weaker():
    naproxen = Medicine.of(drug("naproxen"))
    assert merged(lower(naproxen), hold(naproxen), stop(naproxen)) == ["Stop naproxen"]


def test_calls_and_messages_are_joined_without_repeating_themselves():
    assert merged(call("ask about falls; bleeding"), call("bleeding; fever")) == [
        "Call the patient today: ask about falls; bleeding; fever"
    ]
    assert merged(remind("a mammogram"), tell("Ask us about RSV."), remind("a flu shot")) == [
        "Message the patient: Our records show that you are due for a mammogram and a flu shot. "
        "Ask us about RSV. If any of this was done elsewhere, please tell us when."
    ]


def test_a_merged_order_keeps_the_timing_that_was_given():
    timed, plain = order(LAB.potassium, "in 24 to 72 hours", after_days=1), order(LAB.potassium)
    assert merged(timed, plain) == merged(plain, timed) == [str(timed)]
    assert merged(timed, order(LAB.potassium, "today")) == ["Order potassium today"]


def test_a_repeat_next_week_shares_the_order_unless_it_checks_a_drug_change():
    tests = order(LAB.potassium), order(LAB.potassium, "in a week", after_days=7)
    assert merged(*tests) == ["Order potassium: now; repeat in a week"]
    assert merged(*tests, start(DRUG.arb))[-1] == "Order potassium in a week"
    assert "Order potassium in a week" in merged(*tests, hold(Medicine.of(drug("lisinopril"))))
