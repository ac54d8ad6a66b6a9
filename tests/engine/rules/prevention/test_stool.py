from engine.facts import Concept, Result
from tests.support.charts import (
    SOON,
    URGENT,
    answer,
    appointment,
    clear,
    diagnosis,
    excluded,
    fires,
    procedure,
    report,
    table,
    unknown,
    when,
)


def fit(reply, ago=90):
    return answer("loinc:29771-3", reply, ago)


def measured(value, unit):
    return Result("", when(90), Concept(("loinc:58453-2",)), value, unit)


CASES = {
    "fu-positive-stool-test": [
        fires("61 days", fit("Positive", 61), tier=SOON, step="Refer for colonoscopy"),
        fires("180 days", fit("snomed:10828004", 180), tier=SOON),
        fires("181 days", fit("Detected", 181), tier=URGENT),
        fires("a negative repeat", fit("Positive"), fit("Negative", 10)),
        fires("an earlier colonoscopy", fit("Positive"), procedure("cpt:45378", 200)),
        fires("stool DNA", report("Cologuard", 90, "Positive. This does not mean cancer")),
        fires("only on the problem list", fit("Positive"), diagnosis("Needs colonoscopy", 30)),
        fires("only a flag", Result("", when(90), Concept(("loinc:29771-3",)), flags=("POS",))),
        fires("a number", measured(240, "ng/mL")),
        fires("as a diagnosis", diagnosis("Positive FIT", 90)),
        fires("another visit booked", fit("Positive"), appointment(5)),
        fires("no appointments exported", fit("Positive"), lacks=["Appointment", "Report"]),
        clear("60 days", fit("Positive", 60)),
        clear("not detected", fit("Not detected")),
        clear("with small print", report("Cologuard", 90, "Negative. A positive result means...")),
        clear("a low number", measured(20, "ng/mL")),
        clear("followed up", fit("Positive"), procedure("cpt:45378", 20)),
        excluded("never tested"),
        excluded("booked", fit("Positive"), appointment(9, "Colonoscopy"), says="booked"),
        excluded("hospice", fit("Positive"), diagnosis("icd10:Z51.5", 30)),
        excluded("colectomy", fit("Positive"), procedure("cpt:44150")),
        unknown("unreadable", fit("See comment")),
        unknown("no result", procedure("cpt:82274", 90)),
        unknown("unreadable procedures", fit("Positive"), damaged=["Procedure"]),
    ],
}

test_rule = table(CASES)
