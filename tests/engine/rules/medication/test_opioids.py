from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    person,
    table,
    unknown,
)

OXYCODONE, XANAX = drug("oxycodone 5 mg", "1 tab bid", ago=400), drug("alprazolam")
HOSPICE, APNEA = diagnosis("icd10:Z51.5"), diagnosis("icd10:G47.33")


def morphine(mg):
    return drug("morphine", f"{mg} mg daily")


CASES = {
    "med-opioid-sedative": [
        fires(
            "benzodiazepine", OXYCODONE, XANAX, tier=SOON, step="Lower alprazolam", never="Stop alp"
        ),
        fires(
            "new", XANAX, drug("tramadol", "x 7 days", ago=1), tier=URGENT, step="Lower tramadol"
        ),
        fires("gabapentin at 65", person(65), OXYCODONE, drug("gabapentin"), step="Start naloxone"),
        fires("has naloxone", OXYCODONE, XANAX, drug("Narcan"), never="Start naloxone"),
        fires(
            "buprenorphine", XANAX, drug("Suboxone", ago=30), step="Continue bup", never="Lower bup"
        ),
        fires(
            "seizures", OXYCODONE, drug("clobazam"), diagnosis("icd10:G40.909"), step="Lower oxy"
        ),
        clear("6 days", XANAX, drug("tramadol", "x 6 days", ago=1)),
        clear("gabapentin at 64", person(64), OXYCODONE, drug("gabapentin")),
        excluded("hospice", OXYCODONE, XANAX, HOSPICE),
        unknown("no birth date", person(None), OXYCODONE, drug("gabapentin")),
    ],
    "med-opioid-naloxone": [
        fires("a patch by its code", drug("rxnorm:245136"), says="240 MME"),
        fires("50", morphine(50), tier=SOON, says="50 MME", step="Start naloxone"),
        fires("a patch", drug("fentanyl 25 mcg/hr patch", "every 72 hours"), says="60 MME"),
        fires("two forms", drug("oxycodone ER 15 mg", "1 tab bid"), OXYCODONE, says="60 MME"),
        fires("as needed", drug("oxycodone 10 mg", "1 tab q6h prn"), says="up to 60 MME"),
        fires("one unreadable", morphine(60), drug("tramadol"), says="at least 60"),
        fires("apnea", drug("tramadol"), APNEA, says="sleep apnea"),
        fires("an overdose", OXYCODONE, diagnosis("snomed:1149222004", active=False)),
        fires("use disorder", drug("Suboxone 8-2 mg"), diagnosis("icd10:F11.20")),
        fires("expired", morphine(90), drug("Narcan", ago=740)),
        clear("49", morphine(49)),
        clear("a renewal is not added", morphine(30), drug("morphine", "30 mg daily", ago=20)),
        clear("buprenorphine has no MME", drug("buprenorphine 8 mg", "1 tab bid")),
        clear("has naloxone", morphine(90), drug("Narcan", ago=700, active=False)),
        excluded("hospice", morphine(90), HOSPICE),
        unknown("no dose", drug("oxycodone")),
        unknown("a lozenge", drug("fentanyl 200 mcg lozenge", "1 lozenge qid"), says="patch"),
    ],
}

test_rule = table(CASES)
