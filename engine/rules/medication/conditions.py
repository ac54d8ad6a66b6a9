"""Drugs that worsen a disease the patient has."""

import re

from engine.facts import Fact
from engine.findings.steps import Step, assess, start, stop
from engine.medicines import Medicine
from engine.readings import Reading
from engine.rules import CLEAR, SOON, Aim, Answer, Concern, Snapshot, Unknown, fired, rule
from engine.rules.medication.sources import PINCER, pincer_and
from engine.rules.medication.therapy import (
    among,
    began,
    exclude_if_noted,
    for_each,
    stop_nsaid,
    withdraw,
)
from engine.terminology import CODE, DRUG, LAB

_WORSEN_ANY_HEART_FAILURE = (
    DRUG.nsaid | DRUG.glitazone | DRUG.saxagliptin | DRUG.alogliptin | DRUG.cilostazol
)
_WORSEN_HEART_FAILURE = _WORSEN_ANY_HEART_FAILURE | DRUG.non_dihydropyridine
_DESPITE_ASTHMA = re.compile(
    r"\b(?:aware of|despite|ok with)(?: \w+)? asthma|\b(?:per|approved by) pulmon"
)


@rule(
    "med-hf-harmful-drug",
    "Drug that worsens heart failure",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=pincer_and("2022 AHA/ACC/HFSA heart failure guideline"),
    severity=0.7,
)
def harmful_in_heart_failure(chart: Snapshot, *, ejection_fraction: float = 40) -> Answer:
    """This drug makes admission for heart failure more likely.

    Fires in heart failure on an NSAID, a glitazone, saxagliptin, alogliptin or cilostazol, and on
    diltiazem or verapamil if the ejection fraction has ever been {ejection_fraction}% or less.
    Gels do not count.
    """
    failure = chart.has(CODE.heart_failure)
    if not (failure or chart.results_of(LAB.ejection_fraction)):
        return CLEAR
    taken = chart.all_taking(_WORSEN_HEART_FAILURE)
    return for_each(chart, taken, lambda m: _harm(chart, m, failure, ejection_fraction))


def _harm(
    chart: Snapshot, medicine: Medicine, failure: Fact | None, limit: float
) -> Concern | None:
    reason: Fact | Reading | None
    if medicine.is_a(_WORSEN_ANY_HEART_FAILURE):
        reason = failure or _weak_ventricle(chart, limit)
        is_nsaid = medicine.is_a(DRUG.nsaid)
        step = stop_nsaid(medicine) if is_nsaid else stop(medicine, "it worsens heart failure")
    else:
        reason = chart.has(CODE.reduced_ejection_fraction) or _weak_ventricle(chart, limit)
        if not reason and not chart.series(LAB.ejection_fraction):
            raise Unknown(f"No ejection fraction to tell whether {medicine} is safe")
        step = stop(medicine, "it weakens the ventricle; plan other rate or pressure control first")
    if not reason:
        return CLEAR
    if isinstance(reason, Reading):
        state = f"{reason} on {reason.when}"
    else:
        reduced = "" if medicine.is_a(_WORSEN_ANY_HEART_FAILURE) else " and a low ejection fraction"
        state = f"heart failure{reduced}"
    return fired(
        f"On {medicine} with {state}",
        evidence=[medicine, reason],
        steps=[step],
        part=str(medicine),
        since=max(began(chart, medicine), reason.when.day),
    )


def _weak_ventricle(chart: Snapshot, limit: float) -> Reading | None:
    return next((each for each in chart.series(LAB.ejection_fraction) if each.at_most(limit)), None)


@rule(
    "med-asthma-beta-blocker",
    "Nonselective beta-blocker in asthma",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=PINCER,
    severity=0.6,
)
def beta_blocker_in_asthma(chart: Snapshot) -> Answer:
    """A nonselective beta-blocker can set off bronchospasm, and blunts the rescue inhaler.

    Fires on one with unresolved asthma. Eye drops count here, because enough is absorbed to do the
    same. Not if the order records a specialist's decision about the asthma.
    """
    asthma = chart.has(CODE.asthma)
    if not asthma:
        return CLEAR

    def concern(blocker: Medicine) -> Concern:
        exclude_if_noted(_DESPITE_ASTHMA, "A specialist's decision is recorded", blocker)
        return fired(
            f"On {blocker}{'' if blocker.drug.systemic else ' eye drops'} with asthma",
            evidence=[blocker, asthma],
            steps=_replace_blocker(blocker),
            part=str(blocker),
            since=max(began(chart, blocker), asthma.when.day),
        )

    blockers = DRUG.nonselective_beta_blocker
    drops = [each for each in among(chart.active_medicines, blockers) if not each.drug.systemic]
    return for_each(chart, [*chart.all_taking(blockers), *drops], concern)


def _replace_blocker(blocker: Medicine) -> list[Step]:
    ask = assess("Ask about wheeze and rescue inhaler use")
    if not blocker.drug.systemic:
        return [ask, withdraw(blocker, "once the eye doctor has chosen another drop")]
    if blocker.is_a(DRUG.sotalol):
        return [ask, withdraw(blocker, "only once cardiology has chosen other rhythm control")]
    selective = start(DRUG.bisoprolol, DRUG.metoprolol, detail="if a beta-blocker is still needed")
    return [ask, withdraw(blocker), selective]
