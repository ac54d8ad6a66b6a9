"""How far a drug has been titrated."""

import re
from contextlib import suppress

from engine.findings.verdicts import Unknown
from engine.medicines import Medicine
from engine.terminology import DRUG, DrugClass

_AT_LIMIT = re.compile(r"(?:max\w*\.?|highest).tolerated", re.IGNORECASE)

# Milligrams a day, beyond which a higher dose adds little.
_FULL_DOSE = {
    DRUG.amlodipine: 10,
    DRUG.benazepril: 40,
    DRUG.candesartan: 32,
    DRUG.chlorthalidone: 25,
    DRUG.enalapril: 40,
    DRUG.felodipine: 10,
    DRUG.fosinopril: 40,
    DRUG.hydrochlorothiazide: 25,
    DRUG.irbesartan: 300,
    DRUG.lisinopril: 40,
    DRUG.losartan: 100,
    DRUG.olmesartan: 40,
    DRUG.quinapril: 40,
    DRUG.ramipril: 10,
    DRUG.telmisartan: 80,
    DRUG.valsartan: 320,
}


def is_most_tolerated(medicine: Medicine) -> bool:
    """Whether its directions say so."""
    return bool(_AT_LIMIT.search(medicine.prescription.sig))


def share_of_full_dose(medicine: Medicine, drugs: DrugClass) -> float:
    """Of its ingredient in `drugs`. A dose that cannot be read, or raised, counts as full."""
    for drug, full in _FULL_DOSE.items():
        if medicine.is_a(drug) and drug.ingredients <= drugs.ingredients:
            with suppress(Unknown):
                return 1 if is_most_tolerated(medicine) else medicine.daily_dose(drug) / full
    return 1
