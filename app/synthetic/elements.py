"""The small FHIR elements that resources are made of. They are shared, so never change one."""

from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from sync.fhir.systems import ADDRESSES, SYNTHETIC_TAG

Json = dict[str, Any]

HL7 = "http://terminology.hl7.org/CodeSystem/"
US_CORE = "http://hl7.org/fhir/us/core/"
UTC_OFFSET = "-05:00"

META = {"tag": [SYNTHETIC_TAG]}
PHYSICIAN = {"display": "Dr. Miriam Adeyemi"}
NURSE_PRACTITIONER = {"display": "Joanna Reyes, NP"}
CLINICIANS = (PHYSICIAN, NURSE_PRACTITIONER)
NURSE = {"display": "Tom Lindqvist, RN"}


def concept(text: str, **codes: str) -> Json:
    """Words with their codes, each under its system's short name: `loinc="2823-3"`."""
    coding = [{"system": ADDRESSES[system], "code": code} for system, code in codes.items()]
    return {"coding": coding, "text": text}


def displayed(system: str, code: str, display: str) -> Json:
    """A concept whose words are the code system's own."""
    return {"coding": [{"system": system, "code": code, "display": display}], "text": display}


@cache
def hl7(system: str, code: str) -> Json:
    return {"coding": [{"system": HL7 + system, "code": code}]}


def quantity(value: float, unit: str, ucum: str) -> Json:
    return {"value": value, "unit": unit, "system": "http://unitsofmeasure.org", "code": ucum}


@lru_cache(maxsize=16_384)
def day_before(today: date, days_ago: int) -> str:
    return (today - timedelta(days_ago)).isoformat()


def time_before(today: date, days_ago: int, minute_of_day: int) -> str:
    return day_before(today, days_ago) + _clock(minute_of_day)


@cache
def _clock(minute_of_day: int) -> str:
    return f"T{minute_of_day // 60:02}:{minute_of_day % 60:02}:00{UTC_OFFSET}"
