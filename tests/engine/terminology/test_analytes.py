import pytest

from engine.facts import Concept
from engine.terminology import LAB
from engine.terminology.analytes import analyte_of, is_loinc


@pytest.mark.parametrize("analyte", list(LAB), ids=lambda analyte: analyte.key)
def test_every_code_is_valid_and_every_code_and_name_leads_back(analyte):
    for code in (f"loinc:{each}" for each in analyte.loinc):
        assert is_loinc(code), code
        assert analyte_of(Concept((code,))) is analyte
    for name in (analyte.name, *analyte.names):
        assert analyte_of(Concept((), (name.upper(),))) is analyte, name


@pytest.mark.parametrize(
    ("codes", "name", "key"),
    [
        ((), "Potassium [Moles/volume] in Serum or Plasma", "potassium"),
        ((), "Creatinine, serum", "creatinine"),
        ((), "Hgb A1C", "a1c"),
        (("loinc:2823-4",), "Sodium", "sodium"),
        (("loinc:2828-2",), "Potassium", None),
        (("urn:local:2823-3",), "Wound depth", None),
        ((), "Creatinine, urine", None),
        ((), "Potassium (K)", "potassium"),
        ((), "Hemoglobin (A1c)", "a1c"),
        ((), "Creatinine (urine)", None),
        ((), "Albumin (creatinine)", None),
        ((), "Vitamin K", None),
        ((), "Blood", None),
    ],
)
def test_names_count_only_when_exact_and_not_contradicted(codes, name, key):
    assert analyte_of(Concept(codes, (name,))) is (key and LAB[key])


@pytest.mark.parametrize(
    ("key", "value", "unit", "expected"),
    [
        ("creatinine", 88.4, "µmol/L", 1),
        ("glucose", 5.55, "mmol/L", 100),
        ("calcium", 2.5, "mmol/L", 10),
        ("a1c", 48, "mmol/mol", 6.5),
        ("ldl", 2.59, "mmol/L", 100),
        ("uacr", 3.4, "mg/mmol", 30),
        ("platelets", 150, "K/uL", 150),
        ("troponin", 0.04, "ng/mL", 40),
        ("height", 70, "[in_i]", 177.8),
        ("potassium", 4, "", 4),
    ],
)
def test_conversions(key, value, unit, expected):
    assert LAB[key].standardize(value, unit) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("key", "unit"), [("creatinine", ""), ("weight", ""), ("neutrophils", "%")]
)
def test_a_unit_is_not_guessed(key, unit):
    assert LAB[key].standardize(50, unit) is None


def test_pack_years_are_known_by_their_snomed_code():
    assert analyte_of(Concept(("snomed:401201003",))) is LAB.pack_years
