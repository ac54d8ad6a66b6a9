from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    procedure,
    table,
    unknown,
)

WARFARIN, APIXABAN, MELOXICAM = drug("warfarin"), drug("apixaban", ago=0), drug("meloxicam")
ON_BOTH = [APIXABAN, drug("aspirin"), drug("pantoprazole"), diagnosis("icd10:I48.0")]

CASES = {
    "med-duplicate-therapy": [
        fires("anticoagulants", WARFARIN, APIXABAN, tier=URGENT, step="Stop warfarin"),
        fires("a valve", WARFARIN, APIXABAN, diagnosis("icd10:Z95.2"), never="Stop warfarin"),
        fires(
            "sacubitril",
            drug("Entresto"),
            drug("lisinopril", "x 2 days", ago=0),
            tier=URGENT,
            step="Stop lis",
        ),
        fires("ACE inhibitor and ARB", drug("lisinopril"), drug("losartan", ago=20), tier=SOON),
        fires(
            "valsartan twice", drug("valsartan"), drug("Entresto", ago=20), step="Stop valsartan"
        ),
        fires("P2Y12", drug("Plavix"), drug("prasugrel", ago=20), step="Stop clopidogrel"),
        fires("statins", drug("Zocor"), drug("Crestor", ago=20), step="Stop simvastatin"),
        fires("SSRIs", drug("Paxil"), drug("Zoloft", ago=20), step="taper", never="Stop"),
        fires("8 days", MELOXICAM, drug("naproxen", "bid x 8 days", ago=1)),
        fires("a bridge never ended", WARFARIN, drug("enoxaparin", "bridge", ago=60)),
        fires(
            "aspirin, an old stent",
            ON_BOTH,
            procedure("snomed:415070008", 400),
            step="Stop aspirin",
        ),
        clear("aspirin, a new stent", ON_BOTH, procedure("snomed:415070008", 300)),
        fires("a switch left unfinished", drug("lisinopril"), drug("losartan", ago=8)),
        clear("a switch under way", drug("lisinopril"), drug("losartan", ago=7)),
        clear("7 days", MELOXICAM, drug("naproxen", "bid x 7 days", ago=1)),
        clear("one ingredient", drug("lisinopril"), drug("Zestoretic", ago=20)),
        clear("one tablet", drug("Entresto")),
        excluded("a bridge", WARFARIN, drug("enoxaparin", ago=3)),
        unknown("an unrecognized drug", WARFARIN, drug("rxnorm:999999999")),
    ],
}

test_rule = table(CASES)
