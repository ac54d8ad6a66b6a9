from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    goal,
    lab,
    table,
    unknown,
)

HIGH = lab("potassium", 5.6)
STABLE = [lab("sodium", 128, ago=100), lab("sodium", 127)]
CKD = diagnosis("icd10:N18.4")


CASES = {
    "kid-hyperkalemia": [
        fires("5.6", HIGH, tier=URGENT, step="Avoid"),
        fires("5.95", lab("potassium", 5.95)),
        fires("a supplement", HIGH, drug("Klor-Con"), step="Stop potassium"),
        fires(
            "trimethoprim", HIGH, drug("Bactrim", ago=5), step="Stop sulfamethoxazole/trimethoprim"
        ),
        fires(
            "an MRA",
            HIGH,
            drug("Aldactone"),
            drug("lisinopril"),
            step="Hold spironolactone",
            never="lisinopril",
        ),
        fires(
            "hemolyzed",
            lab("potassium", 5.8, note="Hemolyzed"),
            drug("Aldactone"),
            says="hemolyzed",
            never="Hold",
        ),
        fires("never repeated", lab("potassium", 5.7, ago=31), tier=SOON),
        clear("5.5", lab("potassium", 5.5)),
        clear("repeated", lab("potassium", 5.8, ago=9), lab("potassium", 4.9)),
        excluded("6.0", lab("potassium", 6), says="critical"),
        excluded("in hospital", lab("potassium", 5.7, hospital=True)),
        unknown("impossible", lab("potassium", 57)),
    ],
    "kid-electrolyte-moderate": [
        fires(
            "sodium 129", lab("sodium", 129), drug("chlorthalidone"), tier=URGENT, step="Hold chlor"
        ),
        fires("sodium 125", lab("sodium", 125)),
        fires("sodium 150", lab("sodium", 150), drug("chlorthalidone"), never="Hold"),
        fires("stable, with no plan", STABLE, tier=SOON),
        fires(
            "known, but falling",
            lab("sodium", 129, ago=50),
            lab("sodium", 125),
            diagnosis("SIADH"),
            tier=URGENT,
        ),
        fires("three weeks old", lab("sodium", 127, ago=21), tier=URGENT),
        fires("never repeated", lab("sodium", 127, ago=31), tier=SOON),
        fires("potassium 3.2", lab("potassium", 3.2), tier=SOON, step="Start potassium"),
        fires("potassium 3.0 on digoxin", lab("potassium", 3), drug("digoxin"), tier=URGENT),
        fires(
            "already replaced",
            lab("potassium", 3.1),
            drug("Klor-Con", ago=1),
            never="potassium chloride",
        ),
        fires("bicarbonate 17", CKD, lab("bicarbonate", 17), tier=SOON, never="ketones"),
        fires(
            "on an SGLT2 inhibitor",
            drug("Farxiga"),
            lab("bicarbonate", 15),
            tier=URGENT,
            step="Hold dapa",
        ),
        clear(
            "just inside", CKD, lab("sodium", 130), lab("potassium", 3.3), lab("bicarbonate", 18)
        ),
        clear("bicarbonate, otherwise well", lab("bicarbonate", 16)),
        clear("repeated", lab("sodium", 127, ago=9), lab("sodium", 134)),
        excluded("known and stable", STABLE, diagnosis("icd10:E87.1"), says="stable"),
        excluded(
            "a personal limit", lab("sodium", 127), goal("sodium", low=126), says="own limits"
        ),
        excluded("sodium 124", lab("sodium", 124), says="critical"),
        unknown("impossible", lab("sodium", 14)),
    ],
}

test_rule = table(CASES)
