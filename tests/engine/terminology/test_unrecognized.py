import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.facts import Concept, Result
from engine.findings.verdicts import Status
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB, options
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens, identify
from engine.terminology.glossary import Glossary, Meaning
from engine.terminology.lab_names import could_be
from engine.terminology.unrecognized import Kind, Term, is_unrecognized, key_of
from tests.support.charts import AS_OF, allergy, chart, concept, diagnosis, drug, lab, verdict, when


def result(name, value=5.9, unit="mmol/L", ago=1):
    return Result("", when(ago), concept(name), value, unit)


def doubts(ask, *items):
    snapshot = Snapshot(chart(*items), AS_OF)
    ask(snapshot)
    return snapshot.doubts


def mapped(kind, fact, *codes, unit=""):
    meaning = Meaning(Concept(codes, ("its meaning",) if codes else ()), unit)
    return Glossary({key_of(kind, fact.what): meaning}, lambda code: "").apply([fact])[0][0]


@pytest.mark.parametrize(
    "kind, what, expected",
    [
        (Kind.MEDICATION, "Zorblax 5 mg", True),
        (Kind.MEDICATION, "rxnorm:99999999", True),
        (Kind.MEDICATION, "lisinopril 10 mg", False),
        (Kind.ALLERGY, "local:77", True),
        (Kind.ALLERGY, "snomed:91936005", False),
        (Kind.ALLERGY, "snomed:716186003", False),
        (Kind.ALLERGY, "Peanuts", False),
        (Kind.RESULT, "Wound depth", True),
        (Kind.RESULT, "loinc:2823-9", True),
        (Kind.RESULT, "loinc:2828-2", False),
        (Kind.RESULT, "Potassium, serum", False),
        (Kind.RESULT, "Potassium (basic metabolic panel)", True),
        (Kind.DIAGNOSIS, "Sugar trouble", True),
        (Kind.DIAGNOSIS, "icd10:L60.0", False),
        (Kind.DIAGNOSIS, "Heart failure", False),
    ],
)
def test_what_is_unrecognized(kind, what, expected):
    assert is_unrecognized(kind, concept(what)) is expected


@given(st.lists(st.text()), st.lists(st.text()))
def test_a_key_ignores_order_and_spacing_but_not_kind(codes, names):
    what = Concept(tuple(codes), tuple(names))
    again = Concept(tuple(reversed(codes)), tuple(f" {name} " for name in reversed(names)))
    assert key_of(Kind.RESULT, what) == key_of(Kind.RESULT, again) != key_of(Kind.ALLERGY, what)


def test_things_that_share_a_local_code_have_keys_of_their_own():
    one, other = (Concept(("local:misc",), (name,)) for name in ("Zorblax", "Quuxal"))
    assert key_of(Kind.MEDICATION, one) != key_of(Kind.MEDICATION, other)


@pytest.mark.parametrize(
    "name, analytes",
    [
        ("POTASSIUM, SERUM (QUEST)", "potassium"),
        ("POTASS SER", "potassium"),
        ("Potasium", "potassium"),
        ("iSTAT K+", "potassium"),
        ("HEMOGLOBIN A1C (IN HOUSE)", "a1c"),
        ("Creatinine (LabCorp)", "creatinine egfr"),
        ("GLUCOSE, FASTING (QUEST)", "fasting_glucose glucose"),
        ("Ur microalb/creat ratio, random", "uacr"),
        ("urine potassium", ""),
        ("Wound depth", ""),
        ("Vitamin K", ""),
        ("CA 125", ""),
        ("Lactate mg/dL", ""),
        ("Creatinine clearance", ""),
    ],
)
def test_what_a_named_result_could_be(name, analytes):
    assert {each.key for each in could_be(result(name))} == set(analytes.split())


@pytest.mark.parametrize(
    "stranger, doubted",
    [
        (result("POTASSIUM, SERUM (QUEST)", ago=1), True),
        (result("POTASSIUM, SERUM (QUEST)", ago=10), True),
        (result("POTASSIUM, SERUM (QUEST)", ago=None), True),
        (result("POTASSIUM, SERUM (QUEST)", ago=11), False),
        (result("urine potassium"), False),
        (result("local:123"), True),
        (result("local:123", unit="cm"), False),
        (result("local:123", 140), False),
    ],
)
def test_a_result_that_may_be_the_latest_leaves_a_doubt(stranger, doubted):
    found = doubts(lambda chart: chart.latest(LAB.potassium), lab("potassium", 4, 10), stranger)
    assert bool(found) is doubted


@pytest.mark.parametrize(
    "items, doubted",
    [
        ([diagnosis("local:9")], True),
        ([diagnosis("local:9", active=False)], False),
        ([diagnosis("Tennis elbow")], False),
        ([diagnosis("snomed:202855006")], False),
        ([diagnosis("local:9"), diagnosis("icd10:E11.9")], False),
    ],
)
def test_a_bare_diagnosis_could_be_any(items, doubted):
    assert bool(doubts(lambda chart: chart.has(CODE.diabetes), *items)) is doubted


def test_a_bare_allergy_makes_the_allergy_check_unknown_until_it_is_mapped():
    bare, amoxicillin = allergy("local:77"), drug("amoxicillin 500 mg", ago=1)
    entries = [
        bare,
        mapped(Kind.ALLERGY, bare, "praxis:class:penicillin"),
        mapped(Kind.ALLERGY, bare),
    ]
    statuses = [verdict("med-allergy-conflict", each, amoxicillin).status for each in entries]
    assert statuses == [Status.UNKNOWN, Status.FIRED, Status.CLEAR]


def test_a_mapping_wins_over_a_guess_and_keeps_the_records_own_name():
    guessed = drug("Zorblax / metformin study arm")
    what = mapped(Kind.MEDICATION, guessed, "praxis:ingredient:warfarin").what
    assert (identify(what).ingredients, what.name) == ({"warfarin"}, guessed.what.name)
    placebo = identify(mapped(Kind.MEDICATION, guessed).what)
    assert placebo.recognised and not placebo.ingredients
    assert not allergens(mapped(Kind.ALLERGY, allergy("penicillin")).what)
    assert not sets_of(mapped(Kind.DIAGNOSIS, diagnosis("Heart failure")).what)
    assert analyte_of(mapped(Kind.RESULT, result("K")).what) is None
    assert analyte_of(mapped(Kind.RESULT, result("K"), "loinc:2951-2").what) is LAB.sodium


def test_an_assumed_unit_never_replaces_one_that_was_sent():
    units = [
        mapped(Kind.RESULT, result("CRX", unit=unit), "loinc:2160-0", unit="mg/dL").unit
        for unit in ("", "umol/L")
    ]
    assert units == ["mg/dL", "umol/L"]


def test_every_option_means_what_it_says():
    for option in options.options(Kind.MEDICATION):
        what = mapped(Kind.MEDICATION, drug("local:1"), option.code).what
        assert identify(what).ingredients == {option.name}
    for option in options.options(Kind.RESULT):
        what = mapped(Kind.RESULT, result("local:1"), option.code).what
        assert option.name in {each.name for each in (analyte_of(what), *sets_of(what)) if each}
    penicillins = options.named(Kind.ALLERGY, "praxis:class:penicillin")[0]
    what = mapped(Kind.ALLERGY, allergy("local:1"), penicillins.code).what
    assert allergens(what) == DRUG.penicillin.ingredients


@pytest.mark.parametrize(
    "kind, name, first",
    [
        (Kind.MEDICATION, "LISINOP 10MG TAB", ["lisinopril"]),
        (Kind.MEDICATION, "Coumdn 5", ["warfarin"]),
        (Kind.MEDICATION, "local:1", []),
        (Kind.RESULT, "POTASSIUM, SERUM (QUEST)", ["potassium"]),
        (Kind.RESULT, "urine potassium", []),
        (Kind.DIAGNOSIS, "Dimentia NOS", ["dementia"]),
    ],
)
def test_suggestions(kind, name, first):
    assert [each.name for each in options.suggest(Term("", kind, concept(name)))[:1]] == first
