"""Pieces of a chart that several cardiovascular tables share."""

from tests.support.charts import answer, diagnosis, drug, lab, person

HYPERTENSION = diagnosis("icd10:I10")
DIABETES = diagnosis("icd10:E11.9")
CORONARY = diagnosis("icd10:I25.10")
INFARCT = diagnosis("icd10:I25.2")
FAILURE = diagnosis("icd10:I50.9")
AF = diagnosis("icd10:I48.91")
PREGNANT = [person(34, "female"), diagnosis("snomed:77386006", ago=60)]
UNRECOGNIZED = drug("Zzyzx forte")


def daily(name, ago=400, **more):
    return drug(f"{name} oral tablet", "Take 1 tablet daily", ago, **more)


def risk_factors(age, tobacco="Never smoker", total=200):
    labs = {"total_cholesterol": total, "hdl": 45, "egfr": 90}
    status = [answer("loinc:72166-2", tobacco)] if tobacco else []
    return [person(age), *status, *(lab(name, value) for name, value in labs.items())]
