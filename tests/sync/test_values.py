from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.dates import UNDATED, Precision
from sync.values import parse_amount, parse_moment, parse_range


@pytest.mark.parametrize(
    ("text", "day", "precision"),
    [
        ("2020", date(2020, 1, 1), Precision.YEAR),
        ("2020-06", date(2020, 6, 1), Precision.MONTH),
        (" 2020-06-15 ", date(2020, 6, 15), Precision.DAY),
        ("2020-06-15T23:30:00-08:00", date(2020, 6, 15), Precision.TIME),
        ("2020-06-15 23:30", date(2020, 6, 15), Precision.TIME),
        ("2020-06-15t01:00:00.1234567z", date(2020, 6, 15), Precision.TIME),
        ("2016-12-31T23:59:60Z", date(2016, 12, 31), Precision.TIME),
        ("1931-02-03T04:05:06", date(1931, 2, 3), Precision.TIME),
    ],
)
def test_a_date_keeps_the_day_and_precision_it_was_written_with(text, day, precision):
    moment = parse_moment(text)
    assert (moment.day, moment.precision) == (day, precision)


def test_zones_give_one_instant():
    instant = datetime(2020, 6, 16, 7, 30, tzinfo=UTC).timestamp()
    assert parse_moment("2020-06-15T23:30:00-08:00").instant == instant


@pytest.mark.parametrize("text", ["1899-12-30", "1900-01-01T00:00:00", "0001-01-01", "9999-12-31"])
def test_placeholders_are_no_date(text):
    assert parse_moment(text) == UNDATED


@pytest.mark.parametrize("text", ["01/02/2024", "2026-02-30", "2026-13", "0000", "yesterday"])
def test_other_dates_are_not_guessed(text):
    with pytest.raises(ValueError):
        parse_moment(text)


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("6.4", ("", 6.4, "", "")),
        (".8 mg/dL", ("", 0.8, "mg/dL", "")),
        ("6,4 g/dL (LL)", ("", 6.4, "g/dL", "LL")),
        ("0,125", ("", 0.125, "", "")),
        ("250,000/uL", ("", 250_000, "/uL", "")),
        ("6.8 mmol/L", ("", 6.8, "mmol/L", "")),
        ("6.8 H", ("", 6.8, "", "H")),
        ("> 60", (">", 60, "", "")),
        ("≤5%", ("<=", 5, "%", "")),
        *((text, None) for text in ("", "negative", "3-5", "120/80", "1:160", "1.2.3", "9" * 99)),
    ],
)
def test_amounts(text, amount):
    assert parse_amount(text) == amount


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("3.5-5.1", (3.5, 5.1)),
        ("4 to 11 K/uL", (4, 11)),
        ("<0.04", (None, 0.04)),
        (">=60", (60, None)),
        ("see note", (None, None)),
    ],
)
def test_ranges(text, limits):
    assert parse_range(text) == limits


@given(
    st.decimals(0, 9999, places=2),
    st.sampled_from(["", "<", ">="]),
    st.sampled_from(["", "U/L", "%"]),
)
def test_a_written_amount_reads_back(number, comparator, unit):
    assert parse_amount(f"{comparator}{number} {unit}") == (comparator, float(number), unit, "")


@pytest.mark.parametrize("day", ["1900-06-01", "1969-12-31", "1970-01-01", "2026-07-01"])
def test_a_time_is_shown_as_it_was_written_even_before_windows_began_counting(day):
    assert f"{parse_moment(f'{day}T09:30').on_the_wall():%Y-%m-%d %H:%M}" == f"{day} 09:30"
