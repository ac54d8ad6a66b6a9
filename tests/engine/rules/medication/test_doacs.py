from tests.support.charts import (
    ROUTINE,
    SOON,
    URGENT,
    clear,
    concept,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    table,
    unknown,
)

AF, CLOT = diagnosis("icd10:I48.0"), diagnosis("icd10:I26.99", ago=60)
FULL, HALF = drug("apixaban 5 mg", "1 tab bid"), drug("apixaban 2.5 mg", "1 tab bid")
XARELTO, EDOXABAN = drug("rivaroxaban 20 mg", "1 tab daily"), drug("edoxaban 60 mg", "1 tab daily")
PRADAXA = drug("dabigatran 150 mg", "1 cap bid")


def built(age, kg, creatinine):
    return [AF, person(age), lab("weight", kg), lab("creatinine", creatinine)]


def clearance(value):
    return built(68, 72, 72 / value)


def labs(ago, creatinine=1):
    return [lab("creatinine", creatinine, ago), lab("hemoglobin", 14, ago)]


CASES = {
    "med-apixaban-dose": [
        fires("age and weight", FULL, built(80, 60, 1), tier=SOON, step="Lower apixaban to 2.5"),
        fires("weight and creatinine", FULL, built(70, 55, 1.5)),
        fires("two suffice", FULL, AF, person(85), lab("weight", 50)),
        fires("no directions", drug("Eliquis 5 mg tablet"), built(85, 50, 1)),
        fires("too little", HALF, built(85, 61, 1.4), says="only one reason", step="Raise"),
        fires("a clot long past", HALF, built(70, 80, 1), diagnosis("icd10:Z86.718")),
        excluded("a clot still listed", HALF, built(70, 80, 1), diagnosis("icd10:I82.401")),
        clear("one reason", FULL, built(79, 60, 1.4)),
        clear("rightly halved", HALF, built(80, 60, 1)),
        clear("no fibrillation", HALF),
        excluded("a recent clot", FULL, built(85, 50, 2), CLOT),
        excluded("interaction dose", HALF, built(70, 80, 1), drug("itraconazole")),
        unknown("the weight decides", FULL, AF, person(85), lab("creatinine", 1), says="weight"),
        unknown("a guessed dose is never clear", drug("Eliquis 5 mg tablet"), built(60, 80, 1)),
    ],
    "med-doac-renal-dose": [
        fires("rivaroxaban", XARELTO, clearance(50), tier=SOON, says="actual weight", step="15 mg"),
        fires("below 30", XARELTO, clearance(29), tier=URGENT),
        fires("dabigatran", PRADAXA, clearance(30), tier=SOON, step="75 mg"),
        fires("edoxaban", EDOXABAN, clearance(50), step="30 mg"),
        fires("edoxaban above 95", EDOXABAN, clearance(96), step="Start apixaban"),
        fires("below 15", drug("rivaroxaban 15 mg", "1 daily"), clearance(14), step="nephrology"),
        fires("a frequency alone", drug("dabigatran 150 mg", "twice daily"), clearance(25)),
        clear("51", XARELTO, clearance(51)),
        clear("31", PRADAXA, clearance(31)),
        clear("95", EDOXABAN, clearance(95)),
        clear("already reduced", drug("rivaroxaban 15 mg", "1 tab daily"), clearance(40)),
        excluded(
            "for a clot",
            drug("Xarelto 20 mg", "1 tab daily", reasons=(concept("DVT"),)),
            clearance(40),
        ),
        unknown("eGFR is no substitute", XARELTO, AF, lab("egfr", 25), lab("weight", 70)),
    ],
    "med-doac-labs": [
        fires("over a year", FULL, labs(366), tier=ROUTINE, step="blood count"),
        fires(
            "no blood count", FULL, lab("creatinine", 1), says="no hemoglobin", never="metabolic"
        ),
        fires("at 75", FULL, person(75), labs(190)),
        fires("low clearance", FULL, labs(190, creatinine=2), lab("weight", 70)),
        clear("a count by its platelets", FULL, lab("creatinine", 1), lab("platelets", 200)),
        clear("a year", FULL, labs(365), lab("weight", 80)),
        clear("at 75, in time", FULL, person(75), labs(170)),
        excluded("hospice", FULL, diagnosis("icd10:Z51.5")),
        unknown("the interval needs a weight", FULL, labs(200)),
    ],
}

test_rule = table(CASES)
