from tests.support.charts import (
    ROUTINE,
    SOON,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    person,
    table,
    unknown,
)

OLDER, HOSPICE, SEIZURES = person(65), diagnosis("icd10:Z51.5"), diagnosis("icd10:G40.909")
TWO, LORAZEPAM, ASPIRIN = [drug("sertraline"), drug("tramadol")], drug("lorazepam"), drug("aspirin")
DEMENTIA, QUETIAPINE = diagnosis("icd10:F03.90"), drug("quetiapine")

CASES = {
    "med-cns-polypharmacy": [
        fires("three", OLDER, TWO, LORAZEPAM, tier=ROUTINE, step="Lower lorazepam", never="Stop"),
        fires("a fall", OLDER, TWO, LORAZEPAM, diagnosis("icd10:W19.XXXA", ago=30), tier=SOON),
        fires("seizures", OLDER, TWO, drug("clobazam"), SEIZURES, step="Lower tramadol"),
        clear("two", OLDER, TWO),
        excluded("64", person(64), TWO, LORAZEPAM),
        excluded("hospice", OLDER, TWO, LORAZEPAM, HOSPICE),
        unknown("an unrecognized drug", OLDER, TWO, drug("rxnorm:999999999")),
    ],
    "med-beers-avoid": [
        fires("anticholinergic", OLDER, drug("oxybutynin"), tier=ROUTINE, step="Stop oxybutynin"),
        fires("benzodiazepine", OLDER, LORAZEPAM, step="taper", never="Stop"),
        fires(
            "one item",
            OLDER,
            drug("Ambien"),
            drug("glipizide", ago=300),
            says="zolpidem and glipizide",
        ),
        fires("aspirin", OLDER, ASPIRIN, step="no vascular disease"),
        fires("antipsychotic", OLDER, DEMENTIA, QUETIAPINE, step="stroke"),
        clear("aspirin after a heart attack", OLDER, ASPIRIN, diagnosis("icd10:I25.2")),
        clear("no dementia", OLDER, QUETIAPINE),
        clear("low-dose doxepin", OLDER, drug("doxepin 6 mg", "1 tab nightly")),
        excluded("64", person(64), LORAZEPAM),
        excluded("hospice", OLDER, LORAZEPAM, HOSPICE),
        excluded("seizures", OLDER, drug("clonazepam"), SEIZURES),
        excluded("bipolar disorder", OLDER, DEMENTIA, QUETIAPINE, diagnosis("icd10:F31.9")),
        unknown("diagnoses were not exported", OLDER, ASPIRIN, lacks=["Problem"]),
    ],
}

test_rule = table(CASES)
