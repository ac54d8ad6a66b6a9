from tests.support.charts import (
    ROUTINE,
    SOON,
    URGENT,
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

LITHIUM, AMIODARONE = drug("lithium carbonate 300 mg"), drug("amiodarone 200 mg")
DIGOXIN, LEVEL = drug("digoxin 0.125 mg", "1 tab daily"), lab("lithium", 0.8, 30)
PANEL = [lab("potassium", 4.2), lab("creatinine", 1)]

CASES = {
    "med-lithium": [
        fires("overdue", LITHIUM, lab("lithium", 0.8, 95), tier=SOON, step="Order TSH"),
        fires("TSH is current", LITHIUM, lab("tsh", 2, 100), never="TSH"),
        fires("a thiazide", LITHIUM, LEVEL, drug("HCTZ", ago=5), tier=URGENT, never="Stop"),
        fires("an NSAID", LITHIUM, LEVEL, drug("ibuprofen", ago=5), step="Stop ibuprofen"),
        clear("in time", LITHIUM, lab("lithium", 0.8, 90)),
        clear("just begun", drug("lithium", ago=60)),
        clear("checked since", LITHIUM, LEVEL, drug("HCTZ", ago=40)),
        excluded("has left the practice", person(active=False), LITHIUM),
        unknown("an unreadable level", LITHIUM, lab("lithium", 0.8, unit="furlongs")),
    ],
    "med-amiodarone-labs": [
        fires("no TSH", AMIODARONE, lab("alt", 20), tier=ROUTINE, step="TSH", never="liver"),
        fires("an old ALT", AMIODARONE, lab("tsh", 2), lab("alt", 20, 190), step="liver panel"),
        clear("both", AMIODARONE, lab("tsh", 2, 180), lab("alt", 20, 180)),
        clear("under 6 months", drug("amiodarone", ago=170)),
        excluded("hospice", AMIODARONE, diagnosis("icd10:Z51.5")),
        unknown("results were not exported", AMIODARONE, lacks=["Result"]),
    ],
    "med-digoxin": [
        fires("1.2", DIGOXIN, PANEL, lab("digoxin", 1.2), tier=SOON, step="Lower digoxin"),
        fires("2.0", DIGOXIN, PANEL, lab("digoxin", 2), tier=URGENT, step="Hold digoxin"),
        fires("a trough", DIGOXIN, PANEL, lab("digoxin", 1.5, note="drawn 12 hours after dose")),
        fires("dose", person(65), drug("digoxin 250 mcg", "1 tab daily"), PANEL, says="0.25 mg"),
        fires("labs", DIGOXIN, lab("creatinine", 1), lab("potassium", 4, 370), says="no potassium"),
        clear("1.1", person(80), DIGOXIN, PANEL, lab("digoxin", 1.1)),
        clear("2.5 is the override's", DIGOXIN, PANEL, lab("digoxin", 2.5)),
        clear("younger", person(64), drug("digoxin 250 mcg", "1 tab daily"), PANEL),
        clear("drawn early", DIGOXIN, PANEL, lab("digoxin", 1.8, note="Drawn 2 hours after dose")),
        clear(
            "dose cut",
            DIGOXIN,
            drug("digoxin 0.125 mg", "0.5 tab daily", ago=1),
            PANEL,
            lab("digoxin", 1.5),
        ),
        excluded("has left the practice", person(active=False), DIGOXIN),
        unknown("no dose", person(70), drug("digoxin"), PANEL),
    ],
}

test_rule = table(CASES)
