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
    when,
)

WARFARIN = drug("warfarin 5 mg tablet")
NAPROXEN, ASPIRIN, ULCER = drug("naproxen"), drug("aspirin 81 mg"), diagnosis("icd10:Z87.11")

CASES = {
    "med-anticoagulant-nsaid": [
        fires("naproxen", WARFARIN, drug("naproxen 500 mg", ago=10), tier=URGENT, step="Stop nap"),
        fires("by brand", drug("XARELTO 20 MG"), drug("Celebrex")),
        fires("beside an unrecognized drug", WARFARIN, drug("Aleve"), drug("rxnorm:999999999")),
        clear("a gel", WARFARIN, drug("Voltaren 1% gel")),
        clear("the course ended", WARFARIN, drug("naproxen", ago=40, ends=when(26))),
        clear("the sig's course ended", WARFARIN, drug("ibuprofen", "1 tab tid x 5 days", ago=20)),
        clear("low-dose aspirin", WARFARIN, drug("aspirin 81 mg")),
        excluded("has left the practice", person(active=False), WARFARIN, drug("naproxen")),
        unknown("an unrecognized drug", WARFARIN, drug("rxnorm:999999999"), says="not recognized"),
    ],
    "med-gi-protection": [
        fires("NSAID at 65", person(65), NAPROXEN, tier=SOON, step="add a PPI", never="Start"),
        fires("NSAID after an ulcer", NAPROXEN, ULCER, says="peptic ulcer", step="Stop naproxen"),
        fires(
            "aspirin after a bleed", ASPIRIN, diagnosis("icd10:K92.2", active=False), never="Stop"
        ),
        fires(
            "with an anticoagulant", ASPIRIN, WARFARIN, step="Stop aspirin: confirm with cardiology"
        ),
        fires("clopidogrel is kept", drug("Plavix"), WARFARIN, step="pantoprazole", never="Stop"),
        fires("dual therapy", ASPIRIN, drug("ticagrelor"), step="Start a PPI", never="Stop"),
        clear("NSAID at 64", person(64), NAPROXEN),
        clear("aspirin alone", person(80), ASPIRIN),
        clear("a diverticular bleed", ASPIRIN, diagnosis("icd10:K57.31")),
        clear("on a PPI", NAPROXEN, ULCER, drug("omeprazole")),
        excluded("on famotidine", NAPROXEN, ULCER, drug("famotidine")),
        unknown("an unrecognized drug", NAPROXEN, ULCER, drug("rxnorm:999999999")),
        unknown("no birth date", person(None), NAPROXEN),
    ],
}

test_rule = table(CASES)
