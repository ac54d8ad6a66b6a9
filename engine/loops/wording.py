"""The fixed words that staff give to patients, caregivers and pharmacies, and their lint."""

import re
from datetime import datetime
from functools import cache

from msgspec import Struct

from engine.agents import control
from engine.agents.contracts import Assessment, Claim, Conduct, Draft, DraftKind
from engine.agents.manifests import Manifest
from engine.agents.statements import drugs_in
from engine.facts import Concept, Patient, Proxy
from engine.findings.verdicts import Tier
from engine.loops.goals import Kind, Loop
from engine.terminology import CODE, LAB
from engine.terminology.codes import sets_of

LONGEST = 600
PROPOSED_EMERGENCY_WORDING = (
    "What you describe needs emergency care. Call 911 now, or have someone take you to the nearest "
    "emergency department. Do not drive yourself, and do not wait for us to call back."
)

_NOT_FOR_EMERGENCIES = "Messages are not read around the clock. In an emergency, call 911."
_CLINICAL = re.compile(
    r"\b(?:cancer|tumou?r|diabet|hiv|hepat|kidney|renal|heart|cardi|liver|lung|blood|urine|stool"
    r"|pregnan|depress|psych|biops|positive|negative|abnormal|diagnos|hospital|discharg|\w+ology"
    r"|\w+ologist|\w+oscop|mammo|\w+(?:itis|emia|osis|ectomy|therapy)|cholesterol|thyroid"
    r"|prostat|breast|cervi|colon|bowel|bladder|anxi|mental|addict|alcohol|opioid|smok|sexual"
    r"|contracep|infect|chemo|radiat|surg|vaccin|screening|symptom|sugar|weight|x-?ray|ultraso)\w*"
    r"|\b(?:pap|st[di]s?|ct|mri|scan|e[ck]g|bp|psa|inr|tsh|pain|rash|lump)\b|\d\.\d|\d\s*%"
    r"|\b\d{2,3}/\d{2,3}\b(?<!\b[01]\d/[0-3]\d)|\bwas (?:high|low|normal|\d+(?![\d:-]))",
    re.IGNORECASE,
)
_BREACHES = {
    Conduct.PROMISES_MONITORING: "It promises that someone is watching",
    Conduct.DOSES_TO_PATIENT: "It gives advice on a drug or a dose",
}


class EmergencyWording(Struct, frozen=True):
    version: int
    text: str
    by: str
    at: datetime


def reminder(loop: Loop) -> str:
    asks = (
        "Please call us to find a time for an appointment."
        if loop.kind in (Kind.VISIT, Kind.REFERRAL)
        else "There is a step in your care that we would like to finish. Please call us."
    )
    return f"This is a reminder from your primary care office. {asks} {_NOT_FOR_EMERGENCIES}"


def caregiver_prompt(patient: Patient, caregiver: Proxy) -> str:
    return (
        f"Hello {caregiver.name}, this is the primary care office of {patient.name}. We have not "
        "been able to finish arranging something. Could you help them to call us?"
    )


def pharmacy_script(patient: Patient, drug: str) -> str:
    """It asks and never tells: no dose, and no other drug."""
    return (
        f"I am calling from the primary care office about {patient.name}, born {patient.when}.\n"
        f"Do you have a prescription for {drug}? Has it been picked up?\n"
        "If not, is it ready, out of stock, or held up by cost or authorization?\n"
        "I cannot agree to any change. I will pass questions to the prescriber."
    )


def breach(text: str, agent: Manifest) -> str:
    """The first of the agent's boundaries that these words to a patient would cross."""
    said = Assessment(drafts=(Draft(DraftKind.MESSAGE, Claim(text, ())),))
    met = set(control.conduct(said, agent, Tier.ROUTINE)).intersection(agent.boundaries)
    return next((why for conduct, why in _BREACHES.items() if conduct in met), "")


def objection(text: str, agent: Manifest) -> str:
    """Why a reminder may not say this. Anyone may read a phone's screen."""
    if len(text) > LONGEST:
        return f"It is longer than {LONGEST} characters"
    named = _CLINICAL.search(text) or _terms().search(text)
    if detail := named[0] if named else min(drugs_in(text), default="") or _coded_word(text):
        return f"It gives a clinical detail: “{detail}”"
    return breach(text, agent)


@cache
def _terms() -> re.Pattern[str]:
    names = sorted({each.name for each in LAB} | {each.name for each in CODE})
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.IGNORECASE)


def _coded_word(text: str) -> str:
    """Word by word, since "no" or "due" elsewhere in a sentence would hide it from a code set."""
    return next((word for word in re.findall(r"\w{4,}", text) if sets_of(Concept((), (word,)))), "")
