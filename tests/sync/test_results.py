"""Laboratories' habits, which every format shares."""

import pytest

from sync.results import amount_in, flags_of


@pytest.mark.parametrize(
    "text, stated, expected",
    [
        ("6.0 g/dL (critical)", "", ("", 6, "g/dL", "AA", "")),
        ("6.8 Critical High", "mmol/L", ("", 6.8, "mmol/L", "HH", "")),
        ("H 6.8", "", ("", 6.8, "", "H", "")),
        ("6.8 ↑", "", ("", 6.8, "", "H", "")),
        ("Less than 15", "mL/min", ("<", 15, "mL/min", "", "")),
        ("6.8\nVerified by repeat", "mmol/L", ("", 6.8, "mmol/L", "", "Verified by repeat")),
        ("6.8 mEq/L, hemolyzed", "", ("", 6.8, "mEq/L", "", "hemolyzed")),
        ("90 umol/L", "mg/dL", ("", 90, "umol/L", "", "")),
        ("9 grains/gal", "mg/dL", ("", 9, "grains/gal", "", "")),
        ("37 C", "", ("", 37, "C", "", "")),
        ("37 °C", "", ("", 37, "°C", "", "")),
        ("70 %, not critical", "", ("", 70, "%", "", "not critical")),
        ("3 to 5", "/hpf", ("", None, "/hpf", "", "")),
        ("2 tubes hemolyzed", "mmol/L", ("", None, "mmol/L", "", "")),
        ("4.1 6.9", "mmol/L", ("", None, "mmol/L", "", "")),
        ("2+", "", ("", None, "", "", "")),
    ],
)
def test_an_amount_with_its_unit_flag_and_remark(text, stated, expected):
    assert amount_in(text, stated) == expected


@pytest.mark.parametrize(
    "said, flag", [("CH", "HH"), ("PL", "LL"), ("C", "AA"), ("Panic value", "AA"), ("det", "DET")]
)
def test_a_laboratorys_own_flags(said, flag):
    assert flags_of([said]) == (flag,)
