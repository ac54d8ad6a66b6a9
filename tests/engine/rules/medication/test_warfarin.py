from engine.facts import Concept, Problem
from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    goal,
    lab,
    person,
    procedure,
    table,
    unknown,
    when,
)

WARFARIN, MITRAL = drug("warfarin 5 mg", ago=900), diagnosis("mechanical mitral valve")
STEADY = [lab("inr", 2.5, ago) for ago in (200, 140, 80)]
CODED_MITRAL = Problem("", when(900), Concept(("icd10:Z95.2",), ("Mechanical mitral valve",)))
BACTRIM = drug("Bactrim DS", ago=4)

CASES = {
    "med-warfarin-inr": [
        fires("overdue", WARFARIN, lab("inr", 2.5, 43), tier=SOON, step="Order INR"),
        fires("never measured", WARFARIN, says="no INR on record"),
        fires("stable but overdue", WARFARIN, STEADY[:2], lab("inr", 2.5, 85)),
        fires(
            "not repeated", WARFARIN, lab("inr", 3.4, 15), tier=SOON, step="if the repeat agrees"
        ),
        fires("4.0", WARFARIN, lab("inr", 4), tier=URGENT, step="Lower warfarin"),
        fires("4.6", WARFARIN, lab("inr", 4.6), step="Hold warfarin"),
        fires("1.4", WARFARIN, lab("inr", 1.4), tier=URGENT, step="Raise warfarin"),
        fires("an old 4.6", WARFARIN, lab("inr", 4.6, 60), tier=SOON, never="Hold"),
        fires("low for the valve", WARFARIN, MITRAL, lab("inr", 2.2, 20), says="2.5 to 3.5"),
        fires("4.6, unrepeated", WARFARIN, lab("inr", 4.6, 20), tier=URGENT, never="Hold"),
        fires("the valve under an ICD code", WARFARIN, CODED_MITRAL, lab("inr", 2.2, 20)),
        clear("six weeks", WARFARIN, lab("inr", 2.5, 42)),
        clear("stable", WARFARIN, STEADY),
        clear("time to repeat", WARFARIN, lab("inr", 3.9, 14)),
        clear("right for the valve", WARFARIN, MITRAL, lab("inr", 3.4, 20)),
        clear("a personal goal", WARFARIN, goal("inr", 1.5, 2), lab("inr", 1.7, 20)),
        clear("the first week", drug("warfarin", ago=5), lab("inr", 1.2)),
        clear("the hospital has acted", WARFARIN, lab("inr", 4.4, hospital=True)),
        excluded("a clinic", WARFARIN, procedure("Anticoagulation clinic visit", ago=30)),
        excluded("a clinic, by the order", drug("warfarin", "as directed by Coumadin clinic")),
        unknown("results were not exported", WARFARIN, lacks=["Result"]),
    ],
    "med-warfarin-interaction": [
        fires("Bactrim", WARFARIN, BACTRIM, tier=URGENT, step="Order INR"),
        fires("day 14", WARFARIN, drug("amiodarone", ago=14), never="Stop"),
        fires("a finished course", WARFARIN, drug("Cipro", "bid x 3 days", ago=6), never="Stop"),
        fires(
            "a second course",
            WARFARIN,
            drug("Bactrim DS", ago=50, active=False),
            lab("inr", 2, 30),
            BACTRIM,
        ),
        fires("an INR too early to tell", WARFARIN, BACTRIM, lab("inr", 2.5, 3)),
        clear("day 15", WARFARIN, drug("amiodarone", ago=15)),
        clear("a renewal", WARFARIN, drug("amiodarone", ago=300), drug("amiodarone", ago=2)),
        clear("checked", WARFARIN, BACTRIM, lab("inr", 2.5, 1)),
        clear("a gel", WARFARIN, drug("metronidazole 0.75% gel", ago=2)),
        excluded("has left the practice", person(active=False), WARFARIN, BACTRIM),
        unknown("an undated order", WARFARIN, drug("fluconazole", ago=None)),
    ],
}

test_rule = table(CASES)
