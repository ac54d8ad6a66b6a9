from tests.support.charts import (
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
    verdict,
    when,
)

METFORMIN, NAPROXEN = drug("metformin 500 mg tablet"), drug("naproxen 500 mg")
FULL_DOSE = drug("metformin 1000 mg tablet", "1 tab bid")
DIABETES, LEFT = diagnosis("icd10:E11.9"), person(active=False)


def clearance(value):
    """At 68 and 72 kg, a man's clearance is 72 over his creatinine."""
    return [person(68), lab("weight", 72), lab("creatinine", 72 / value)]


def gabapentin(mg):
    return drug("gabapentin", f"{mg} mg daily")


CASES = {
    "med-metformin-egfr-30": [
        fires("29", METFORMIN, lab("egfr", 29), tier=URGENT, step="Stop metformin"),
        fires("in a combination brand", drug("Janumet 50-1000"), lab("egfr", "<15")),
        fires("from creatinine", METFORMIN, lab("creatinine", 3.0)),
        fires("replaced", METFORMIN, DIABETES, lab("egfr", 27), step="Start linagliptin"),
        fires(
            "on a GLP-1 drug", METFORMIN, DIABETES, drug("Ozempic"), lab("egfr", 27), never="Start"
        ),
        clear("30", METFORMIN, lab("egfr", 30)),
        clear("over 60", METFORMIN, lab("egfr", ">60")),
        clear("stopped", drug("metformin", active=False), lab("egfr", 20)),
        excluded("has left the practice", LEFT, METFORMIN, lab("egfr", 20)),
        unknown("under 60", METFORMIN, lab("egfr", "<60")),
        unknown("no recent eGFR", METFORMIN, lab("egfr", 70, ago=470)),
        unknown("medications were not exported", lab("egfr", 20), lacks=["Prescription"]),
    ],
    "med-metformin-egfr-45": [
        fires("44", FULL_DOSE, lab("egfr", 44), tier=SOON, step="to 1,000 mg a day"),
        fires("30", FULL_DOSE, lab("egfr", 30), says="2,000 mg"),
        fires("new", drug("metformin", ago=0), lab("egfr", 40), says="newly started"),
        clear("45", FULL_DOSE, lab("egfr", 45)),
        clear("29 is the other rule's", FULL_DOSE, lab("egfr", 29)),
        clear(
            "renewed at the cap",
            drug("metformin", ago=370, active=False),
            drug("metformin 500 mg", "1 tab bid", ago=5),
            lab("egfr", 40),
        ),
        excluded("has left the practice", LEFT, FULL_DOSE, lab("egfr", 40)),
        unknown("no dose", METFORMIN, lab("egfr", 40), says="dose"),
    ],
    "med-gabapentinoid-renal": [
        fires("59", gabapentin(1500), clearance(59), says="actual weight 72 kg", step="1,400"),
        fires("29", gabapentin(900), clearance(29), step="at most 700"),
        fires("14", gabapentin(400), clearance(14), step="at most 300"),
        fires("dialysis", gabapentin(600), clearance(20), diagnosis("icd10:Z99.2"), step="300"),
        fires("pregabalin", drug("pregabalin 150 mg", "1 cap bid"), clearance(25), step="150"),
        clear("60", gabapentin(3600), clearance(60)),
        clear("at the limit", gabapentin(1400), clearance(30)),
        clear("a dose that suits anyone", gabapentin(300)),
        excluded("has left the practice", gabapentin(1500), clearance(20), LEFT),
        unknown("no dose", drug("gabapentin"), clearance(20), says="dose"),
        unknown("eGFR is no substitute", gabapentin(1800), lab("creatinine", 3), says="weight"),
    ],
    "med-renal-avoid": [
        fires("nitrofurantoin", drug("Macrobid", ago=1), clearance(29), tier=SOON, step="Stop"),
        fires("triamterene", drug("Dyazide"), clearance(29), step="potassium"),
        fires("duloxetine", drug("duloxetine"), clearance(29), step="taper", never="Stop"),
        fires("baclofen", drug("baclofen"), lab("egfr", 59), tier=SOON, never="Stop"),
        fires("baclofen below 30", drug("baclofen"), lab("egfr", 29), tier=URGENT),
        fires("glyburide", drug("glyburide"), lab("egfr", 59)),
        fires("one part unknown", drug("glyburide"), drug("duloxetine"), lab("egfr", 25)),
        clear("30", drug("spironolactone"), clearance(30)),
        clear("60", drug("glyburide"), lab("egfr", 60)),
        clear("the course ended", drug("Macrobid", "bid x 5 days", ago=9), clearance(20)),
        excluded("nephrology", drug("spironolactone", "daily per nephrology"), clearance(25)),
        unknown("no weight", drug("spironolactone"), lab("creatinine", 3), says="weight"),
    ],
    "med-nsaid-ckd": [
        fires("aspirin for pain", drug("aspirin 325 mg", "2 tabs q6h"), lab("egfr", 40)),
        fires("44", NAPROXEN, lab("egfr", 44), tier=SOON, step="Stop naproxen"),
        fires("30", NAPROXEN, lab("egfr", 30), tier=SOON),
        fires("under 30", NAPROXEN, lab("egfr", "<30"), tier=URGENT),
        clear("45", NAPROXEN, lab("egfr", 45)),
        clear("a gel and aspirin", drug("diclofenac gel"), drug("aspirin"), lab("egfr", 20)),
        excluded("has left the practice", LEFT, NAPROXEN, lab("egfr", 20)),
        unknown("no eGFR", NAPROXEN),
    ],
    "med-triple-whammy": [
        fires("three drugs", NAPROXEN, drug("losartan"), drug("Lasix"), step="Stop naproxen"),
        fires("two in one tablet", NAPROXEN, drug("Zestoretic"), step="metabolic panel"),
        clear("no diuretic", NAPROXEN, drug("losartan")),
        clear("a gel", drug("diclofenac gel"), drug("Zestoretic")),
        excluded("has left the practice", LEFT, NAPROXEN, drug("Zestoretic")),
        unknown("an unrecognized drug", NAPROXEN, drug("losartan"), drug("rxnorm:999999999")),
    ],
}

test_rule = table(CASES)


def test_a_renewal_or_a_repeat_result_is_not_news():
    orders = drug("naproxen", ago=400, active=False), drug("naproxen", ago=3)
    results = lab("egfr", 50, ago=500), lab("egfr", 41, ago=300), lab("egfr", 40)
    (finding,) = verdict("med-nsaid-ckd", *orders, *results).findings
    assert finding.since == when(300).day
