from datetime import timedelta

from engine.facts import Result
from tests.engine.rules.cardiovascular.people import (
    CORONARY,
    DIABETES,
    HYPERTENSION,
    INFARCT,
    PREGNANT,
    UNRECOGNIZED,
    daily,
    risk_factors,
)
from tests.support.charts import (
    ROUTINE,
    SOON,
    TODAY,
    URGENT,
    allergy,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    goal,
    lab,
    person,
    pressure,
    procedure,
    table,
    unknown,
    verdict,
    when,
)

STRONG, MODERATE = daily("atorvastatin 40 mg"), daily("atorvastatin 20 mg")
INTOLERANT = allergy("simvastatin")
NO_CALCIUM = Result("", when(200), concept("Coronary artery calcium score"), 0)


def healthy(age, ldl=130, **more):
    return [*risk_factors(age, **more), *pressure(125, 75), lab("ldl", ldl)]


CASES = {
    "cv-ascvd-statin": [
        clear("no amount", diagnosis("icd10:I25.10"), drug("Lipitor 40 mg", "once daily")),
        fires("none", CORONARY, tier=SOON, step="start atorvastatin or rosuvastatin"),
        fires("a resolved infarct", diagnosis("snomed:22298006", active=False)),
        fires("a stent", procedure("cpt:92928")),
        fires("20 mg", CORONARY, MODERATE, tier=ROUTINE, step="raise atorvastatin"),
        fires("simvastatin", CORONARY, drug("simvastatin"), step="stop simvastatin"),
        fires("75", CORONARY, MODERATE, person(75)),
        fires(
            "76 on a weak dose", CORONARY, daily("pravastatin 20 mg"), person(76), step="10 to 20"
        ),
        fires("eGFR 25", CORONARY, lab("egfr", 25), never="rosuvastatin"),
        clear("40 mg", CORONARY, STRONG),
        clear("no directions", CORONARY, drug("rosuvastatin 20 mg oral tablet")),
        clear("76", CORONARY, MODERATE, person(76)),
        clear("a relative's disease", diagnosis("Family history of coronary artery disease")),
        excluded("intolerant", CORONARY, INTOLERANT),
        excluded(
            "at the limit",
            CORONARY,
            drug("atorvastatin 20 mg tablet", "1 tablet daily (max tolerated)"),
        ),
        excluded("pregnant", CORONARY, PREGNANT),
        unknown("no dose", CORONARY, drug("atorvastatin")),
        unknown("unrecognized drug", CORONARY, UNRECOGNIZED),
    ],
    "cv-ldl-above-goal": [
        fires("70", CORONARY, STRONG, lab("ldl", 70), step="start ezetimibe"),
        fires("55 at very high risk", INFARCT, DIABETES, HYPERTENSION, STRONG, lab("ldl", 55)),
        fires("two events", INFARCT, diagnosis("icd10:I63.9"), STRONG, lab("ldl", 55)),
        fires(
            "weak statin first", CORONARY, MODERATE, lab("ldl", 90), step="raise", never="ezetimibe"
        ),
        fires(
            "on ezetimibe",
            CORONARY,
            STRONG,
            daily("ezetimibe 10 mg"),
            lab("ldl", 90),
            step="start a PCSK9",
        ),
        clear("69", CORONARY, STRONG, lab("ldl", 69)),
        clear("one event and one condition", INFARCT, DIABETES, STRONG, lab("ldl", 60)),
        clear("personal goal", CORONARY, STRONG, lab("ldl", 90), goal("ldl", high=100)),
        clear("no statin", CORONARY, lab("ldl", 150)),
        excluded("just started", CORONARY, daily("atorvastatin 40 mg", ago=83), lab("ldl", 90)),
        unknown(
            "measured before the start",
            CORONARY,
            daily("atorvastatin 40 mg", ago=100),
            lab("ldl", 150, ago=105),
        ),
        unknown("stale", CORONARY, STRONG, lab("ldl", 60, ago=370)),
    ],
    "cv-ldl-severe": [
        fires("190", lab("ldl", 190), tier=SOON, step="relatives"),
        fires("in mmol/L", lab("ldl", 5.2, unit="mmol/L")),
        fires("moderate statin", lab("ldl", 200), MODERATE, step="raise"),
        fires("old", lab("ldl", 200, ago=800), step="lipid panel"),
        clear("189", lab("ldl", 189)),
        clear("lower since", lab("ldl", 220, ago=200), lab("ldl", 120)),
        clear("strong statin", lab("ldl", 200), STRONG),
        excluded("intolerant", lab("ldl", 200), INTOLERANT),
        excluded("never measured"),
        unknown("no unit", lab("ldl", 200, unit="")),
    ],
    "cv-statin-primary": [
        fires("intermediate", healthy(68), step="10 to 20 mg"),
        fires("high", healthy(75, tobacco="Current every day smoker"), step="40 to 80 mg"),
        fires("LDL 70", healthy(68, ldl=70)),
        fires("no calcium but diabetes", healthy(68), NO_CALCIUM, DIABETES),
        clear("low", healthy(40)),
        clear("LDL 69", healthy(68, ldl=69)),
        clear("LDL 190", healthy(68, ldl=190)),
        clear("on a statin", healthy(68), MODERATE),
        clear("has disease", healthy(68), CORONARY),
        excluded("borderline", healthy(58), says="borderline"),
        excluded("no calcium", healthy(68), NO_CALCIUM),
        excluded("80", healthy(80)),
        excluded("29", healthy(29)),
        excluded("intolerant", healthy(68), INTOLERANT),
        unknown("no lipids"),
        unknown("no smoking status", healthy(68, tobacco=None), says="smoking"),
    ],
    "cv-lipid-recheck": [
        fires(
            "85 days after a start",
            daily("atorvastatin 40 mg", ago=85),
            lab("ldl", 150, ago=90),
            step="lipoprotein",
        ),
        fires(
            "over a year",
            STRONG,
            lab("ldl", 60, ago=370),
            lab("lipoprotein_a", 20),
            never="lipoprotein",
        ),
        fires("undated order", daily("atorvastatin 40 mg", ago=None), says="no lipids on record"),
        clear("84 days after a start", daily("atorvastatin 40 mg", ago=84)),
        clear("renewal", STRONG, daily("atorvastatin 40 mg", ago=100), lab("ldl", 60, ago=300)),
        clear("done elsewhere", STRONG, procedure("cpt:80061", ago=100)),
        clear("untreated"),
        excluded("hospice", STRONG, diagnosis("icd10:Z51.5")),
        unknown("results unread", STRONG, lacks=["Result"]),
    ],
    "cv-triglycerides-severe": [
        fires("500", lab("triglycerides", 500), tier=SOON, step="start fenofibrate"),
        fires("1000", lab("triglycerides", 1000), tier=URGENT, step="abdominal"),
        fires("above the scale", lab("triglycerides", ">1000"), tier=URGENT),
        fires("three weeks old", lab("triglycerides", 1200, ago=21), tier=URGENT),
        fires("never repeated", lab("triglycerides", 1200, ago=91), tier=SOON),
        fires("eGFR 25", lab("triglycerides", 600), lab("egfr", 25), never="fenofibrate"),
        clear("499", lab("triglycerides", 499)),
        clear(
            "treated since", lab("triglycerides", 700, ago=9), daily("fenofibrate 145 mg", ago=7)
        ),
        excluded("in hospital", lab("triglycerides", 700, hospital=True)),
        unknown("no unit", lab("triglycerides", 700, unit="")),
    ],
}

test_rule = table(CASES)


def test_a_statin_that_ran_out_dates_the_finding():
    lapsed = daily("atorvastatin 40 mg", ends=when(6))
    (finding,) = verdict("cv-ascvd-statin", CORONARY, lapsed).findings
    assert finding.since == TODAY - timedelta(6)
