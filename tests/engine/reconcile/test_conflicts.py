"""Ten ways in which specialists disagree, and the mechanisms behind each resolution."""

from engine.findings.steps import Verb
from tests.support.charts import (
    YEAR,
    allergy,
    answer,
    diagnosis,
    drug,
    lab,
    person,
    pressure,
    procedure,
    review,
    visit,
)

DIABETES, HYPERTENSION = diagnosis("icd10:E11.9"), diagnosis("icd10:I10")
AF, HEART_FAILURE = diagnosis("icd10:I48.91"), diagnosis("icd10:I50.22")
HFREF = [HEART_FAILURE, lab("ejection_fraction", 30, ago=200)]
LISINOPRIL = drug("lisinopril 10 mg tablet", "1 tab daily")
METFORMIN = drug("metformin 500 mg tablet", "1 tab twice daily")
FUROSEMIDE = drug("furosemide 40 mg tablet", "1 tab daily")
APIXABAN = drug("apixaban 5 mg tablet", "1 tab twice daily")
ASPIRIN = drug("aspirin 81 mg tablet", "1 tab daily")
GOOD_LABS = [lab("potassium", 4.2, ago=20), lab("creatinine", 0.9, ago=20)]


class Card:
    def __init__(self, *items):
        self.outcome = review(*items).outcome
        self.steps = self.outcome.steps
        self.plan = " | ".join(map(str, self.steps))
        self.deferred = " | ".join(
            f"{d.advice}, {d.reason}, {d.until}" for d in self.outcome.deferrals
        )

    def drugs(self, *verbs, anywhere=False):
        later = (s for each in self.outcome.also_due for s in each.steps) if anywhere else ()
        return {name for s in (*self.steps, *later) if s.verb in verbs for name in s.targets}


def test_1_high_potassium_defers_the_mra_and_keeps_the_ace_inhibitor():
    card = Card(
        HFREF, LISINOPRIL, drug("potassium chloride"), lab("potassium", 5.6), lab("creatinine", 1.0)
    )
    assert card.drugs(Verb.STOP, Verb.HOLD) == {"potassium_chloride"}
    assert "spironolactone" not in card.drugs(Verb.START, anywhere=True)
    assert "empagliflozin" in card.drugs(Verb.START, anywhere=True)
    assert "MRA" in card.deferred and "below 5.0 twice" in card.deferred


def test_2_kidney_failure_stops_metformin_and_treats_the_glucose_another_way():
    card = Card(
        DIABETES, METFORMIN, lab("a1c", 8.9, ago=10), lab("egfr", 27), lab("potassium", 4.4)
    )
    assert card.drugs(Verb.STOP) == {"metformin"}
    assert not card.drugs(Verb.RAISE, anywhere=True)
    assert "linagliptin" in card.drugs(Verb.START)
    assert card.plan.count("linagliptin") == 1
    assert "Raise metformin" in card.deferred and "45" in card.deferred


def test_3_an_expected_rise_after_an_ace_inhibitor_is_watched_not_treated():
    card = Card(
        HYPERTENSION,
        lab("creatinine", 1.3, ago=30),
        drug("lisinopril 10 mg tablet", "1 tab daily", ago=16),
        lab("creatinine", 1.59),
        lab("potassium", 4.6),
    )
    assert not card.drugs(Verb.STOP, Verb.HOLD, Verb.LOWER, anywhere=True)
    assert "recheck" in card.deferred.lower()


def test_4_a_falling_hemoglobin_is_worked_up_before_any_anticoagulant():
    card = Card(
        person(78, "female"),
        [AF, HYPERTENSION, DIABETES, ASPIRIN, drug("ibuprofen 400 mg"), *GOOD_LABS],
        [lab("hemoglobin", 13, ago=120), lab("hemoglobin", 9.5)],
    )
    assert card.drugs(Verb.STOP) == {"aspirin", "ibuprofen"}
    assert not card.drugs(Verb.START, anywhere=True) & {"apixaban", "rivaroxaban", "warfarin"}
    assert "DOAC" in card.deferred and "hemoglobin is stable" in card.deferred


def test_5_aspirin_goes_beside_an_anticoagulant_once_the_stent_is_old():
    card = Card(person(70), AF, APIXABAN, ASPIRIN, procedure("snomed:415070008", ago=3 * YEAR))
    assert card.drugs(Verb.STOP) == {"aspirin"}
    assert not card.drugs(Verb.START, anywhere=True) & {"aspirin", "clopidogrel"}


def test_5_holds_on_a_ppi_too():
    stent = procedure("snomed:415070008", ago=3 * YEAR)
    card = Card(person(70), AF, APIXABAN, ASPIRIN, drug("pantoprazole"), stent)
    assert card.drugs(Verb.STOP) == {"aspirin"}


def test_5_but_within_a_year_of_a_stent_stopping_it_is_only_a_question():
    stent = procedure("snomed:415070008", ago=100)
    bleeding = [lab("hemoglobin", 13, ago=120), lab("hemoglobin", 9.5)]
    card = Card(person(70), AF, APIXABAN, ASPIRIN, drug("clopidogrel 75 mg"), stent, bleeding)
    assert not card.drugs(Verb.STOP, Verb.HOLD)
    views = [view for conflict in card.outcome.conflicts for view in conflict.views]
    assert any("Stop aspirin" in view.advice for view in views)
    assert any("Continue aspirin" in view.advice and "stent" in view.because for view in views)


def test_6_orthostasis_defers_more_pressure_treatment():
    card = Card(
        [person(84), HYPERTENSION, LISINOPRIL, diagnosis("icd10:W19.XXXA", ago=5), *GOOD_LABS],
        [*pressure(148, 78, ago=60), *pressure(146, 76), lab("standing_systolic", 98)],
    )
    assert not card.drugs(Verb.RAISE, anywhere=True)
    assert "amlodipine" not in card.drugs(Verb.START, anywhere=True)
    assert "standing" in card.deferred.lower()


def test_7_overtreatment_and_heart_failure_make_one_swap():
    card = Card(
        [person(80), DIABETES, HEART_FAILURE, FUROSEMIDE, *GOOD_LABS],
        [drug("glipizide 5 mg", "1 tab daily"), lab("a1c", 6.6, ago=5)],
    )
    assert card.drugs(Verb.STOP) == {"glipizide"}
    assert "empagliflozin" in card.drugs(Verb.START)
    assert "Review the dose of furosemide" in card.plan


def test_8_pregnancy_stops_the_ace_inhibitor_and_says_what_waits_for_delivery():
    card = Card(
        [person(34, "female"), diagnosis("icd10:Z34.01", ago=50), DIABETES, HYPERTENSION],
        [
            LISINOPRIL,
            drug("atorvastatin 20 mg"),
            lab("uacr", 90, ago=200),
            lab("uacr", 110, ago=20),
        ],
    )
    assert card.drugs(Verb.STOP, Verb.HOLD) == {"lisinopril", "atorvastatin"}
    assert {"labetalol", "nifedipine"} <= card.drugs(Verb.START)
    assert "ACE inhibitor" in card.deferred and "after delivery" in card.deferred


def test_9_an_acute_injury_holds_drugs_defers_starts_and_dates_the_restart():
    card = Card(
        [DIABETES, diagnosis("icd10:N18.31"), LISINOPRIL, METFORMIN, FUROSEMIDE],
        [lab("uacr", 320, ago=200), lab("uacr", 350, ago=90)],
        [lab("creatinine", 1.3, ago=90), lab("creatinine", 2.08)],
    )
    assert card.drugs(Verb.HOLD) == {"lisinopril", "metformin", "furosemide"}
    assert "empagliflozin" not in card.drugs(Verb.START, anywhere=True)
    assert "SGLT2" in card.deferred and "near baseline" in card.deferred
    (restart,) = [step for step in card.steps if "restart" in step.text]
    assert restart.after_days == 3
    assert set(restart.targets) == {"lisinopril", "metformin", "furosemide"}


def test_10_congestion_with_a_rising_creatinine_goes_to_the_clinician_with_both_views():
    card = Card(
        [person(76), HEART_FAILURE, FUROSEMIDE],
        [lab("weight", 80, ago=6), lab("weight", 83.5, ago=1)],
        [lab("creatinine", 1.2, ago=60), lab("creatinine", 1.5, ago=1)],
    )
    assert not card.drugs(Verb.RAISE, Verb.LOWER)
    (conflict,) = card.outcome.conflicts
    assert {view.advice.split()[0] for view in conflict.views} == {"Raise", "Lower"}
    assert conflict.step in card.steps
    assert card.plan.count("basic metabolic panel") == 1


def test_a_valves_warfarin_is_never_simply_held():
    card = Card(diagnosis("Mechanical mitral valve"), drug("warfarin"), lab("inr", 6.5))
    assert not card.drugs(Verb.HOLD, Verb.STOP)
    assert "hold warfarin" in card.outcome.conflicts[0].step.text


ALBUMINURIA = [HYPERTENSION, lab("uacr", 400, ago=120), lab("uacr", 450), *GOOD_LABS]


def test_an_allergy_strikes_out_its_whole_class():
    card = Card(ALBUMINURIA, allergy("enalapril", "Cough"))
    assert "Start an ARB" in card.plan and "ACE" not in card.plan


def test_with_every_option_ruled_out_the_finding_stays_and_asks_for_another():
    card = Card(ALBUMINURIA, drug("lithium carbonate"), lab("lithium", 0.8))
    assert "lisinopril" not in card.drugs(Verb.START, anywhere=True)
    assert "Choose a treatment" in card.plan
    assert "lithium" in card.deferred


def test_an_interaction_strikes_out_only_the_members_that_interact():
    card = Card(DIABETES, drug("itraconazole 100 mg capsule"))
    assert "rosuvastatin" in card.drugs(Verb.START, anywhere=True)
    assert not card.drugs(Verb.START, anywhere=True) & {"simvastatin", "lovastatin"}


def test_a_start_brings_the_protection_that_it_would_need():
    ulcer = diagnosis("icd10:K25.4", ago=3 * YEAR, active=False)
    card = Card(diagnosis("icd10:I25.2"), ulcer, drug("atorvastatin 80 mg", "1 tab daily"))
    assert {"aspirin", "pantoprazole"} <= card.drugs(Verb.START)


def test_two_rules_that_want_a_statin_ask_for_one():
    card = Card(DIABETES, diagnosis("icd10:N18.31"), GOOD_LABS, visit(20))
    starts = [step for step in card.steps if step.verb is Verb.START]
    assert sum("atorvastatin" in step.targets for step in starts) == 1


def test_a_premise_is_confirmed_before_the_drug_is_stopped():
    plan = Card(APIXABAN, diagnosis("icd10:Z95.2")).plan
    assert plan.index("Call") < plan.index("Confirm that the valve") < plan.index("Stop apixaban")


def test_a_combination_is_one_start_and_the_recheck_keeps_its_timing():
    antibiotic = drug("sulfamethoxazole 800 mg / trimethoprim 160 mg", ago=7)
    card = Card(person(75), LISINOPRIL, antibiotic, lab("potassium", 5.7))
    assert "5 days after sulfamethoxazole/trimethoprim was started" in card.outcome.what_changed
    assert "in 24 to 72 hours" in card.plan


def test_a_combination_starts_only_what_was_not_already_taken():
    chart = review(LISINOPRIL, drug("lisinopril 10 mg / hydrochlorothiazide 12.5 mg", ago=7))
    assert str(chart.snapshot.all_changes[-1]) == "hydrochlorothiazide was started"


def test_a_positive_pregnancy_test_defers_a_start():
    woman = [person(34, "female"), *ALBUMINURIA]
    assert "lisinopril" in Card(woman).drugs(Verb.START, anywhere=True)
    card = Card(woman, answer("loinc:2106-3", "Positive"))
    assert "lisinopril" not in card.drugs(Verb.START, anywhere=True)
    assert "after delivery" in card.deferred


def test_a_drug_on_hold_is_decided_on_before_another_of_its_kind_is_started():
    needs_one = [person(78, "female"), AF, HYPERTENSION, *GOOD_LABS]
    card = Card(needs_one, drug("warfarin", active=False, on_hold=True))
    assert "apixaban" not in card.drugs(Verb.START, anywhere=True)
    assert "Decide whether to restart warfarin" in card.plan and "on hold" in card.deferred
    assert card.outcome.findings[0].headline.endswith("(warfarin is on hold)")
    since_stopped = drug("warfarin", ago=20, active=False)
    card = Card(needs_one, drug("warfarin", active=False, on_hold=True), since_stopped)
    assert "apixaban" in card.drugs(Verb.START)
