from tests.support.charts import (
    SOON,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
)

FAILURE, ASTHMA, DILTIAZEM = diagnosis("icd10:I50.9"), diagnosis("icd10:J45.909"), drug("diltiazem")

CASES = {
    "med-hf-harmful-drug": [
        fires("NSAID", FAILURE, drug("meloxicam"), tier=SOON, step="Stop meloxicam"),
        fires("glitazone", FAILURE, drug("Actos")),
        fires("40%", DILTIAZEM, lab("ejection_fraction", 40)),
        fires(
            "recovered",
            FAILURE,
            DILTIAZEM,
            lab("ejection_fraction", 30, 900),
            lab("ejection_fraction", 55),
        ),
        fires("by diagnosis", DILTIAZEM, diagnosis("icd10:I50.22")),
        clear("41%", FAILURE, DILTIAZEM, lab("ejection_fraction", 41)),
        clear("a gel and sitagliptin", FAILURE, drug("diclofenac gel"), drug("Januvia")),
        clear("a normal heart", drug("meloxicam"), lab("ejection_fraction", 60)),
        excluded("has left the practice", person(active=False), FAILURE, drug("Actos")),
        unknown("no ejection fraction", FAILURE, DILTIAZEM),
    ],
    "med-asthma-beta-blocker": [
        fires("propranolol", ASTHMA, drug("propranolol"), step="Start bisoprolol", never="Stop"),
        fires("sotalol", ASTHMA, drug("sotalol"), step="cardiology", never="Start"),
        fires("eye drops", ASTHMA, drug("Timoptic"), says="eye drops", never="Start"),
        clear("selective", ASTHMA, drug("metoprolol")),
        clear("resolved", diagnosis("icd10:J45.909", active=False), drug("propranolol")),
        excluded("decided", ASTHMA, drug("carvedilol", "1 bid. Cardiology aware of asthma")),
        unknown("diagnoses were not exported", drug("propranolol"), lacks=["Problem"]),
    ],
}

test_rule = table(CASES)
