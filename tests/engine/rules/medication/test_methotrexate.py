from tests.support.charts import (
    CRITICAL,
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
    procedure,
    table,
    unknown,
)

WEEKLY, KIDNEYS = drug("methotrexate 2.5 mg", "6 tabs once weekly"), lab("egfr", 80)
DAILY, LEUKEMIA = drug("methotrexate 2.5 mg", "1 tab daily"), diagnosis("icd10:C91.10")

CASES = {
    "med-methotrexate-labs": [
        fires(
            "old count",
            WEEKLY,
            lab("hemoglobin", 13, 95),
            lab("alt", 20),
            tier=SOON,
            step="blood count",
        ),
        fires("no liver tests", WEEKLY, lab("hemoglobin", 13), says="no ALT", step="liver panel"),
        clear("both", WEEKLY, lab("hemoglobin", 13, 90), lab("alt", 20, 90)),
        clear("done elsewhere", WEEKLY, procedure("CBC", 20), procedure("Hepatic panel", 20)),
        clear("just begun", drug("methotrexate", ago=60)),
        excluded("has left the practice", person(active=False), WEEKLY),
        unknown("results were not exported", WEEKLY, lacks=["Result"]),
    ],
    "med-methotrexate-danger": [
        fires("daily", DAILY, tier=CRITICAL, step="Hold methotrexate"),
        fires(
            "daily for weeks", drug("methotrexate", "1 tab daily for 4 weeks", ago=2), tier=CRITICAL
        ),
        fires("at odds", drug("methotrexate", "6 tabs weekly", doses_per_day=1), tier=URGENT),
        fires(
            "for arthritis",
            drug("methotrexate", "1 tab daily", reasons=(concept("icd10:M06.9"),)),
            LEUKEMIA,
        ),
        fires("trimethoprim", WEEKLY, drug("Bactrim", ago=1), tier=URGENT, step="Stop sulfa"),
        fires("eGFR 29", WEEKLY, lab("egfr", 29), tier=URGENT),
        clear("weekly", WEEKLY, lab("egfr", 30)),
        clear(
            "split", drug("methotrexate", "1 tab every 12 hours for 3 doses once a week"), KIDNEYS
        ),
        excluded("a cancer regimen", DAILY, LEUKEMIA),
        unknown("no directions", drug("methotrexate"), KIDNEYS, says="how often"),
    ],
}

test_rule = table(CASES)
