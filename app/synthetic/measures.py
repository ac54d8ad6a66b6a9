"""What gets measured: codes, units, reference ranges, and how much a healthy value wanders."""

from dataclasses import dataclass
from functools import cached_property

from app.synthetic.elements import Json, concept, hl7, quantity

_UCUM = {
    "mmHg": "mm[Hg]",
    "mL/min/1.73 m2": "mL/min/{1.73_m2}",
    "K/uL": "10*3/uL",
    "mIU/L": "m[IU]/L",
    "INR": "{INR}",
    "score": "{score}",
    "pack-years": "{PackYears}",
}


@dataclass(frozen=True)
class Measure:
    """`noise` is the furthest that a result strays from the person's set point, as a fraction."""

    name: str
    loinc: str
    unit: str
    low: float | None = None
    high: float | None = None
    decimals: int = 0
    noise: float = 0
    category: str = "laboratory"
    snomed: str = ""

    @cached_property
    def code(self) -> Json:
        also = {"snomed": self.snomed} if self.snomed else {}
        return concept(self.name, loinc=self.loinc, **also)

    @cached_property
    def constants(self) -> Json:
        """What every observation of this measure has in common."""
        fields: Json = {"category": [hl7("observation-category", self.category)], "code": self.code}
        limits = {"low": self.low, "high": self.high}
        if given := {end: self.amount(at) for end, at in limits.items() if at is not None}:
            fields["referenceRange"] = [given]
        return fields

    def rounded(self, value: float) -> float:
        return round(value, self.decimals or None)

    def amount(self, value: float) -> Json:
        return quantity(value, self.unit, _UCUM.get(self.unit, self.unit))

    def flag(self, value: float) -> str:
        if self.low is not None and value < self.low:
            return "L"
        return "H" if self.high is not None and value > self.high else "N"


_VITAL = "vital-signs"

MEASURES = {
    "sodium": Measure("Sodium", "2951-2", "mmol/L", 135, 145, noise=0.018),
    "potassium": Measure("Potassium", "2823-3", "mmol/L", 3.5, 5.1, 1, noise=0.07),
    "bicarbonate": Measure("Carbon dioxide, total", "2028-9", "mmol/L", 21, 31, noise=0.1),
    "urea": Measure("Urea nitrogen", "3094-0", "mg/dL", 7, 25, noise=0.2),
    "creatinine": Measure("Creatinine", "2160-0", "mg/dL", 0.5, 1.3, 2, noise=0.05),
    "egfr": Measure("eGFR (CKD-EPI 2021)", "98979-8", "mL/min/1.73 m2", low=60),
    "glucose": Measure("Glucose", "2345-7", "mg/dL", 70, 139, noise=0.14),
    "a1c": Measure("Hemoglobin A1c", "4548-4", "%", 4, 5.6, 1, noise=0.035),
    "uacr": Measure("Urine albumin/creatinine ratio", "9318-7", "mg/g", high=29, noise=0.3),
    "cholesterol": Measure("Total cholesterol", "2093-3", "mg/dL", high=199),
    "ldl": Measure("LDL cholesterol", "13457-7", "mg/dL", high=99, noise=0.12),
    "hdl": Measure("HDL cholesterol", "2085-9", "mg/dL", low=40, noise=0.1),
    "triglycerides": Measure("Triglycerides", "2571-8", "mg/dL", high=149, noise=0.25),
    "hemoglobin": Measure("Hemoglobin", "718-7", "g/dL", 12, 17, 1, noise=0.035),
    "platelets": Measure("Platelets", "777-3", "K/uL", 150, 400, noise=0.1),
    "ferritin": Measure("Ferritin", "2276-4", "ng/mL", 20, 300),
    "b12": Measure("Vitamin B12", "2132-9", "pg/mL", 200, 1100, noise=0.15),
    "tsh": Measure("TSH", "3016-3", "mIU/L", 0.4, 4.5, 2, noise=0.35),
    "inr": Measure("INR", "6301-6", "INR", 2, 3, 1, noise=0.15),
    "psa": Measure("Prostate-specific antigen", "2857-1", "ng/mL", high=4, decimals=1),
    "systolic": Measure("Systolic blood pressure", "8480-6", "mmHg", noise=0.06),
    "diastolic": Measure("Diastolic blood pressure", "8462-4", "mmHg", noise=0.07),
    "standing": Measure("Standing systolic pressure", "8460-8", "mmHg", category=_VITAL),
    "pulse": Measure("Heart rate", "8867-4", "/min", noise=0.12, category=_VITAL),
    "weight": Measure("Body weight", "29463-7", "kg", decimals=1, noise=0.015, category=_VITAL),
    "height": Measure("Body height", "8302-2", "cm", category=_VITAL),
    "bmi": Measure("Body mass index", "39156-5", "kg/m2", decimals=1, category=_VITAL),
    "lvef": Measure("Left ventricular ejection fraction", "10230-1", "%", 50, category="imaging"),
    "phq2": Measure("PHQ-2 total score", "55758-7", "score", category="survey"),
    "audit_c": Measure("AUDIT-C total score", "75626-2", "score", category="survey"),
    "pack_years": Measure(
        "Pack-years", "8664-5", "pack-years", category="social-history", snomed="401201003"
    ),
}

BLOOD_PRESSURE = concept("Blood pressure", loinc="85354-9")
METABOLIC_PANEL = concept("Basic metabolic panel", loinc="51990-0")

RENAL = ("potassium", "creatinine")
METABOLIC = ("sodium", *RENAL, "bicarbonate", "urea", "glucose")
LIPIDS = ("ldl", "hdl", "triglycerides")
BLOOD_COUNT = ("hemoglobin", "platelets")


def egfr(creatinine: float, age: int, female: bool) -> float:
    """CKD-EPI 2021, worked as the laboratory would, apart from the engine that checks it."""
    knee, gentle, at_knee = _ckd_epi(age, female)
    return float(at_knee * (creatinine / knee) ** (gentle if creatinine < knee else -1.2))


def creatinine_for(wanted_egfr: float, age: int, female: bool) -> float:
    knee, gentle, at_knee = _ckd_epi(age, female)
    ratio = wanted_egfr / at_knee
    return float(knee * ratio ** (1 / (gentle if ratio > 1 else -1.2)))


def _ckd_epi(age: int, female: bool) -> tuple[float, float, float]:
    """The creatinine where the curve bends, the exponent below it, and the eGFR there."""
    at_knee = 142 * 0.9938**age
    return (0.7, -0.241, at_knee * 1.012) if female else (0.9, -0.302, at_knee)
