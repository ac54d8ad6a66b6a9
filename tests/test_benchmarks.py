import pytest

from benchmarks.__main__ import measure
from benchmarks.speed.table import markdown
from benchmarks.window.figures import Figure


def test_the_table_holds_each_figure_to_its_target():
    def figures(seconds, ratio, *memory):
        peaks = (Figure("Memory", each, "MB", 500) for each in memory)
        return [Figure("Import", seconds, "s"), Figure("Ratio", ratio, "x", 1.5), *peaks]

    columns = {("A", 1200): figures(2, 1.5, 100), ("A", 12_000): figures(25, 9, 501, 20)}
    assert list(markdown(columns)) == [
        "| Work | At most | A, 1,200 | A, 12,000 |",
        "|---|---|---|---|",
        "| Import |  | 2 s | 25 s |",
        "| Ratio | 1.5x | 1.5x, met | 9x |",
        "| Memory | 500 MB | 100 MB, met | 501 MB, **missed** |",
        "| The worst time above, to a tenth of the patients | 12x |  | 12.5x, **missed** |",
    ]


@pytest.mark.slow
def test_the_commands_that_it_times_all_run(tmp_path):
    features = {"rules", "result", "history", "commands", "lookback", "csv", "pull", "year"}
    figures = {each.work: each for each in measure(tmp_path, "demo", 20, features, 1, tmp_path)}
    assert all(each.value > 0 for each in figures.values() if each.unit == "s")
    assert 1 <= figures["The workspace after a year of daily reviews"].value <= 2
