from tests.support.charts import (
    SOON,
    URGENT,
    answer,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    ordered,
    procedure,
    table,
    unknown,
)


def urine(count, ago=61):
    return answer("loinc:13945-1", count, ago)


CASES = {
    "fu-other-abnormal": [
        fires("51-100 red cells", urine("51-100"), tier=SOON, step="urology"),
        fires("over 50", urine(">50")),
        fires("too many to count", urine("TNTC")),
        fires("an old infection", urine("80"), diagnosis("icd10:N39.0")),
        fires("PSA", lab("psa", 4.1, 91), tier=SOON, step="Order PSA"),
        fires("PSA twice", lab("psa", 6, 200), lab("psa", 7), step="urology"),
        fires("ALT", lab("alt", 121, 15), tier=SOON, step="liver panel"),
        fires("ALT 10 times", lab("alt", 401), tier=URGENT, step="INR"),
        fires("calcium 11", lab("calcium", 11, 15), tier=SOON, step="parathyroid"),
        fires("calcium 12", lab("calcium", 12), drug("chlorthalidone"), tier=URGENT, step="Hold"),
        fires("platelets", lab("platelets", 49), tier=URGENT, step="smear"),
        fires("platelets, never repeated", lab("platelets", 49, 30), tier=SOON),
        fires("clumped", lab("platelets", 30, note="Platelet clumps seen"), step="citrate"),
        clear("26-50 red cells", urine("26-50")),
        clear("60 days", urine("80", 60)),
        clear("a clear repeat", urine("80"), urine("None seen", 9)),
        clear("cystoscopy", urine("80"), procedure("cpt:52000", 9)),
        clear("PSA 4", lab("psa", 4, 91)),
        clear("PSA, 90 days", lab("psa", 6, 90)),
        clear("referred", lab("psa", 6, 91), ordered("Referral to urology", 80)),
        clear("ALT 3 times", lab("alt", 120, 15)),
        clear("the lab's own limit", lab("alt", 150, 15, high=55)),
        clear("calcium, 14 days", lab("calcium", 11.9, 14)),
        clear("calcium repeated", lab("calcium", 12.2, 9), lab("calcium", 10)),
        clear("platelets 50", lab("platelets", 50)),
        excluded("nothing measured"),
        excluded("infection", urine("80"), diagnosis("icd10:N39.0", 60), says="explained"),
        excluded("prostate cancer", lab("psa", 6, 91), diagnosis("icd10:C61"), says="prostate"),
        excluded("known liver disease", lab("alt", 150, 15), diagnosis("icd10:B18.2")),
        excluded("hyperparathyroidism", lab("calcium", 11.2, 15), diagnosis("icd10:E21.0")),
        excluded("ITP", lab("platelets", 40), diagnosis("icd10:D69.3")),
        unknown("unreadable count", urine("3+")),
        unknown("no unit", lab("calcium", 12.5, unit="")),
    ],
}

test_rule = table(CASES)
