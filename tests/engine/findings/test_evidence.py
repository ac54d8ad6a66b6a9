import pytest

from engine.dates import UNDATED
from engine.facts import Concept, Result
from engine.findings.evidence import describe


@pytest.mark.parametrize(
    ("name", "unit", "said"),
    [("INR", "INR", "INR 2.6"), ("PT/INR", "{INR}", "PT/INR 2.6"), ("K", "mmol/L", "K 2.6 mmol/L")],
)
def test_a_result_has_its_unit_only_if_that_is_one(name, unit, said):
    assert describe(Result("", UNDATED, Concept((), (name,)), 2.6, unit)) == said
