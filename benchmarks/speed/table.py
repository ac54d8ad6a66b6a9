"""The figures as a Markdown table: a row for each piece of work, a column for each panel."""

from collections.abc import Iterator
from operator import attrgetter

from benchmarks.window.figures import Figure

# Time is allowed to grow this much when the patients grow tenfold.
_TENFOLD = 12
# The targets are set for this many patients. Those for memory hold at any size.
_TARGETED = 1200

type Columns = dict[tuple[str, int], list[Figure]]


_value = attrgetter("value")


def markdown(columns: Columns, *, by_cpu: bool = False) -> Iterator[str]:
    """Of two figures for the same work, the worse stands."""
    values = {column: {} for column in columns}
    for column, figures in columns.items():
        for each in map(_in_cpu, figures) if by_cpu else figures:
            values[column][each.work] = max(each, values[column].get(each.work, each), key=_value)
    for (source, size), figures in values.items():
        if smaller := values.get((source, size / 10)):
            figures |= {each.work: each for each in _growth(smaller, figures)}
    rows = {work: figure for figures in values.values() for work, figure in figures.items()}
    yield _row("Work", "At most", *(f"{source}, {size:,}" for source, size in values))
    yield "|---" * (2 + len(values)) + "|"
    for work, figure in rows.items():
        cells = (_cell(figures.get(work), size) for (_, size), figures in values.items())
        yield _row(work, _amount(figure.target, figure.unit), *cells)


def _in_cpu(figure: Figure) -> Figure:
    return figure if figure.cpu is None else figure._replace(value=figure.cpu)


def _growth(smaller: dict[str, Figure], larger: dict[str, Figure]) -> Iterator[Figure]:
    timed = (work for work, each in smaller.items() if each.unit == "s" and "json" not in work)
    ratios = [larger[work].value / smaller[work].value for work in timed if work in larger]
    if ratios:
        yield Figure(
            "The worst time above, to a tenth of the patients", round(max(ratios), 1), "x", _TENFOLD
        )


def _cell(figure: Figure | None, size: int) -> str:
    if figure is None:
        return ""
    amount = _amount(figure.value, figure.unit)
    holds = size == _TARGETED or figure.unit == "MB" or figure.target == _TENFOLD
    if figure.target is None or not holds:
        return amount
    return f"{amount}, {'met' if figure.value <= figure.target else '**missed**'}"


def _amount(value: float | None, unit: str) -> str:
    return "" if value is None else f"{value:,g}{unit if unit in ('x', '%') else f' {unit}'}"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
