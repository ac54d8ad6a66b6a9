from tests.support.charts import (
    ROUTINE,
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

THYROXINE, CANCER = drug("levothyroxine 50 mcg", "1 tab daily", ago=900), diagnosis("icd10:Z85.850")
PREGNANT = [person(30, "female"), diagnosis("icd10:Z34.90", ago=40)]


def raised(ago):
    return [THYROXINE, drug("levothyroxine 75 mcg", "1 tab daily", ago=ago)]


CASES = {
    "med-levothyroxine": [
        fires("over a year", THYROXINE, lab("tsh", 2, 366), tier=ROUTINE, step="Order TSH"),
        fires("pregnant", PREGNANT, THYROXINE, tier=SOON),
        fires("after a change", raised(56), lab("tsh", 12, 60), tier=ROUTINE, says="was raised"),
        fires("rechecked too early", raised(60), lab("tsh", 12, 50), says="not rechecked"),
        fires("high", THYROXINE, lab("tsh", 10.1), tier=SOON, step="Raise levothyroxine"),
        fires("low", THYROXINE, lab("tsh", "<0.01"), tier=SOON, step="Lower levothyroxine"),
        fires("high after cancer", THYROXINE, CANCER, lab("tsh", 14)),
        fires("in hospital", THYROXINE, lab("tsh", 14, hospital=True), never="Raise"),
        clear("10", THYROXINE, lab("tsh", 10)),
        clear("0.1", THYROXINE, lab("tsh", 0.1, 365)),
        clear("acted on", raised(55), lab("tsh", 12, 60)),
        excluded("suppressed on purpose", THYROXINE, CANCER, lab("tsh", 0.05)),
        excluded("central", THYROXINE, diagnosis("icd10:E23.0")),
        unknown("results were not exported", THYROXINE, lacks=["Result"]),
    ],
}

test_rule = table(CASES)
