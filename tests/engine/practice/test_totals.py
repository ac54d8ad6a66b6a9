from datetime import date
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from engine.practice.disclosure import SMALLEST, Cells, disclose, disclose_groups
from engine.practice.figures import Closure, Figures, Rate, Tally, percent
from engine.practice.measures import month_ends
from engine.practice.patterns import patterns

counts = st.sampled_from([0, 0, 1, 4, 10, 11, 12, 30, 200])
tallies = st.builds(Tally, counts, counts, counts)
# Of a row's met, missed and unknown: each alone, the last two together, and all.
SUMS = ((0,), (1,), (2,), (1, 2), (0, 1, 2))


def knowable(cells):
    """What a reader can tell of each of the sums, or None."""
    rest = None if cells.met is None else cells.total - cells.met
    return cells.met, cells.missed, cells.unknown, rest, cells.total


@settings(max_examples=500)
@given(st.lists(tallies, min_size=1, max_size=5))
def test_no_small_count_is_shown_or_left_over_by_subtraction(groups):
    whole = sum(groups, Tally())
    shown = disclose_groups({str(n): each for n, each in enumerate(groups)}).values()
    rows, top = [*map(knowable, shown)], knowable(disclose(whole))
    for position, parts in enumerate(SUMS):
        truth = [sum(astuple(each)[part] for part in parts) for each in groups]
        told = [row[position] for row in rows]
        assert all(said in (None, true) for said, true in zip(told, truth, strict=True))
        derived = [*filter(None, told)]
        if top[position] is not None:
            derived += [top[position], top[position] - sum(filter(None, told))]
        assert not any(0 < each < SMALLEST for each in derived)


@pytest.mark.parametrize(
    ("tally", "cells"),
    [
        (Tally(50, 20, 0), Cells(70, 50, 20, 0)),
        (Tally(50, 20, 3), Cells(73, 50)),
        (Tally(50, 4, 3), Cells(57)),
        (Tally(3, 50, 0), Cells(53)),
        (Tally(3, 4, 0), Cells()),
    ],
)
def test_no_more_is_hidden_than_must_be(tally, cells):
    assert disclose(tally) == cells


def test_a_hidden_count_takes_its_percentages_with_it():
    assert disclose(Tally(50, 20, 3)).as_row() == [73, 50, "hidden", "hidden", "hidden", "68%"]
    assert [percent(each) for each in (0, 0.001, 0.999, 1)] == ["0%", "1%", "99%", "100%"]


def noticed(now, then=None, **groups):
    trend = dict(product(month_ends(date(2026, 12, 1)), [then or now]))
    rate = Rate("pressure", "Pressure", now, trend, {"Clinician": groups})
    figures = Figures(date(2026, 12, 1), 90, (rate,), (), 0, 0, (), (), Closure(), False)
    return [each.headline for each in patterns(figures)]


def test_a_pattern_needs_more_than_chance():
    assert noticed(Tally(60, 40), Tally(75, 25)) == ["Pressure is falling"]
    assert noticed(Tally(6, 4), Tally(8, 2)) == []
    assert noticed(Tally(120, 80), A=Tally(40, 60), B=Tally(80, 20)) == ["Pressure lags: A"]
    assert noticed(Tally(24, 16), A=Tally(10, 10), B=Tally(14, 6)) == []
    assert noticed(Tally(60, 10, 30)) == ["Pressure is often unknown"]
