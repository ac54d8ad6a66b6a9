from tests.support.charts import (
    CRITICAL,
    SOON,
    URGENT,
    allergy,
    clear,
    drug,
    excluded,
    fires,
    table,
    unknown,
)

AMOXICILLIN, PENICILLIN = drug("amoxicillin 500 mg", ago=1), allergy("penicillin", "rash")

CASES = {
    "med-allergy-conflict": [
        fires("by family", AMOXICILLIN, PENICILLIN, tier=SOON, step="Stop amoxicillin"),
        fires("anaphylaxis", AMOXICILLIN, allergy("penicillin", "anaphylaxis"), tier=CRITICAL),
        fires(
            "the worse entry",
            AMOXICILLIN,
            allergy("PCN", "snomed:39579001"),
            PENICILLIN,
            tier=CRITICAL,
        ),
        fires(
            "no taper after SJS",
            drug("lamotrigine"),
            allergy("lamotrigine", "SJS"),
            step="Stop lamotrigine",
            never="taper",
        ),
        fires("SJS", drug("Bactrim DS"), allergy("sulfa", "Stevens-Johnson"), tier=CRITICAL),
        fires("high-risk", AMOXICILLIN, allergy("penicillin", severe=True), tier=URGENT),
        fires("aspirin and an NSAID", drug("naproxen"), allergy("aspirin", "wheeze")),
        fires("another ACE inhibitor", drug("ramipril"), allergy("lisinopril", "cough"), tier=SOON),
        fires("sacubitril", drug("Entresto"), allergy("lisinopril", "angioedema"), tier=CRITICAL),
        fires("a gel", drug("diclofenac 1% gel"), allergy("diclofenac")),
        fires(
            "an opioid is tapered",
            drug("morphine"),
            allergy("morphine"),
            step="taper",
            never="Stop",
        ),
        fires("not tolerated", AMOXICILLIN, allergy("penicillin, has not tolerated amoxicillin")),
        fires("an unknown drug, by code", drug("rxnorm:999999999"), allergy("rxnorm:999999999")),
        clear("sulfa and a thiazide", drug("hydrochlorothiazide"), allergy("sulfa")),
        clear("another statin", drug("rosuvastatin"), allergy("simvastatin", "myalgia")),
        clear("sacubitril after a cough", drug("Entresto"), allergy("lisinopril", "cough")),
        clear("stomach upset", drug("aspirin 81 mg"), allergy("ibuprofen", "nausea and vomiting")),
        clear("the mild part of a combination", drug("Tylenol"), allergy("Percocet")),
        clear("a food", AMOXICILLIN, allergy("peanut", "anaphylaxis")),
        excluded("tolerated", AMOXICILLIN, allergy("penicillin (tolerates amoxicillin)")),
        excluded("noted on the order", drug("amoxicillin", "has tolerated before"), PENICILLIN),
        unknown("an unrecognized drug", drug("rxnorm:999999999"), PENICILLIN),
        unknown("an unrecognized allergen", AMOXICILLIN, allergy("rxnorm:999999999")),
        unknown("allergies were not exported", AMOXICILLIN, lacks=["Allergy"]),
    ],
}

test_rule = table(CASES)
