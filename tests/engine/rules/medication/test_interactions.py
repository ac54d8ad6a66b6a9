from tests.support.charts import (
    SOON,
    URGENT,
    clear,
    drug,
    excluded,
    fires,
    person,
    table,
    unknown,
    when,
)

CLARITHROMYCIN, PHENELZINE = drug("clarithromycin", ago=1), drug("phenelzine", ago=1)


def simvastatin(mg):
    return drug(f"simvastatin {mg} mg", "1 tab nightly")


def ended(name, ago):
    return drug(name, ends=when(ago))


CASES = {
    "med-ddi-cyp": [
        fires("a course", simvastatin(10), CLARITHROMYCIN, tier=URGENT, step="Hold simvastatin"),
        fires("long-term", drug("lovastatin"), drug("Genvoya"), step="Start rosuvastatin"),
        fires("ciprofloxacin", drug("tizanidine"), drug("Cipro", ago=1), step="Stop ciprofloxacin"),
        fires("fluvoxamine", drug("tizanidine"), drug("fluvoxamine"), step="Lower tizanidine"),
        fires("diltiazem", simvastatin(20), drug("diltiazem"), tier=SOON, says="limit of 10 mg"),
        fires("amlodipine", simvastatin(40), drug("amlodipine"), tier=SOON, says="limit of 20 mg"),
        clear("10 mg", simvastatin(10), drug("verapamil")),
        clear("20 mg", simvastatin(20), drug("amiodarone")),
        clear("a shampoo", simvastatin(40), drug("ketoconazole 2% shampoo")),
        excluded("has left the practice", person(active=False), simvastatin(40), CLARITHROMYCIN),
        unknown("no dose", drug("simvastatin"), drug("amlodipine")),
    ],
    "med-ddi-contraindicated": [
        fires(
            "the newer goes", drug("sertraline"), PHENELZINE, tier=URGENT, step="Stop phenelzine"
        ),
        fires("tramadol", PHENELZINE, drug("tramadol", ago=0), step="Stop tramadol", never="taper"),
        fires("washout", ended("sertraline", 14), PHENELZINE, says="too soon after"),
        fires("fluoxetine", ended("fluoxetine", 35), PHENELZINE),
        fires(
            "after the MAOI", ended("phenelzine", 10), drug("venlafaxine", ago=1), step="Stop venla"
        ),
        fires("thiopurine", drug("azathioprine"), drug("allopurinol"), step="Stop allopurinol"),
        fires("nitrate", drug("Imdur"), drug("Viagra"), step="Stop sildenafil"),
        fires("colchicine", drug("colchicine"), CLARITHROMYCIN, step="Stop clarithromycin"),
        fires(
            "QT", drug("sotalol", ago=1), drug("ondansetron"), tier=URGENT, step="Stop ondansetron"
        ),
        fires(
            "methadone is kept",
            drug("methadone", ago=90),
            drug("Celexa"),
            tier=URGENT,
            step="Lower cit",
        ),
        fires(
            "a long-standing QT pair", drug("donepezil"), drug("Lexapro"), tier=URGENT, step="ECG"
        ),
        clear("washed out", ended("sertraline", 15), PHENELZINE),
        clear("one QT drug", drug("sotalol"), drug("ciprofloxacin eye drops")),
        excluded("intended", drug("azathioprine"), drug("allopurinol", "GI aware of interaction")),
        unknown("an unrecognized drug", PHENELZINE, drug("rxnorm:999999999")),
    ],
}

test_rule = table(CASES)
