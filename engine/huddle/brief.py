"""The pre-visit brief: confirmed facts in fixed words, cut to fit one page."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

from msgspec import Struct

from engine.dates import spell
from engine.facts import Patient, Problem, Result
from engine.findings.verdicts import Tier
from engine.text import excerpt
from engine.views.printouts import Block, Cell, Printout, Style, Table, Text, naming
from engine.workflows import extracts
from engine.workflows.paper import Line, Mark, Paper, Part, parts
from engine.workflows.summary import summarize
from engine.workflows.workflow import Request

# The sections in the order of the page, each with the lines that it gives up only at the last.
_SECTIONS = {
    "Needs attention": 4,
    "Open questions": 4,
    "Open loops": 3,
    "Allergies": 8,
    "Medications": 12,
    "Problems": 8,
    "Results": 5,
    "Care gaps": 3,
    "In hand": 1,
    "Recent and planned care": 2,
    "Could not be checked": 2,
}
# What must go, goes from these in turn.
_LEAST_FIRST = (
    *("In hand", "Recent and planned care", "Care gaps", "Could not be checked", "Results"),
    *("Problems", "Open loops", "Open questions", "Medications", "Needs attention", "Allergies"),
)
_RUN_TOGETHER = ("Problems", "Allergies")
_LONGEST_LINE = 260


class Brief(Struct, frozen=True):
    patient: Patient
    as_of: date
    paper: Paper

    def on_one_page(self, fits: Callable[[Printout], bool]) -> Printout:
        """With as few lines left off as will do, and a note of those that were."""
        order = _expendable(self.paper.parts)
        cuts = range(len(order))
        fewest = bisect_left(cuts, True, key=lambda cut: fits(self._without(order[:cut])))
        return self._without(order[:fewest])

    def _without(self, dropped: Sequence[tuple[str, Line]]) -> Printout:
        rows: list[list[Cell]] = []
        for part in self.paper.parts:
            if kept := [each for each in part.lines if (part.title, each) not in dropped]:
                shown = f"{len(kept)} of {len(part.lines)}" * (len(kept) < len(part.lines))
                title = [Text(part.title, Style.STRONG), *[Text(shown, Style.ALERT)] * bool(shown)]
                rows.append([title, _texts(part.title, kept)])
        opening = excerpt(" ".join(each.text for each in self.paper.lead), 2 * _LONGEST_LINE)
        left_off = Counter(title for title, _ in dropped)
        note = ", ".join(f"{title.lower()} ({number})" for title, number in left_off.items())
        blocks: list[Block] = [
            Text(opening),
            Table({"Section": 1, "Lines": 5.4}, rows, has_headings=False),
            *[Text(f"{note}. See the chart.", lead="Left off to fit one page:")] * bool(note),
        ]
        about = f"{excerpt(naming(self.patient), 150)}  ·  as of {spell(self.as_of)}"
        return Printout("Pre-visit brief", about, blocks)


def brief(request: Request, loops: Sequence[str], questions: Sequence[str]) -> Brief:
    chart = request.chart
    summary = summarize(request)
    found = {part.title: list(part.lines) for part in summary.parts}
    unconfirmed = {each.source for each in chart.every(Problem) if not each.confirmed}
    preliminary = {each.source for each in chart.every(Result) if each.preliminary}
    for title, doubtful in (("Problems", unconfirmed), ("Results", preliminary)):
        listed = found.get(title, [])
        found[title] = [each for each in listed if each.evidence[0].source not in doubtful]
        if omitted := len(listed) - len(found[title]):
            found[title].append(request.absent(f"Not shown: {omitted} not yet confirmed"))
    # Whoever sees the patient must know of a dangerous finding, even one that is in hand.
    grave = [s for s in request.assessed.outcome.set_aside if s.finding.tier >= Tier.URGENT]
    alerts = [extracts.found(each.finding, each.why) for each in grave if not each.finding.echo]
    headlines = {each.finding.headline for each in grave}
    found["In hand"] = [each for each in found.get("In hand", []) if each.text not in headlines]
    found["Needs attention"] = sorted(
        [*found.get("Needs attention", []), *alerts], key=lambda each: each.mark is not Mark.ALERT
    )
    found["Open loops"] = [request.absent(each, mark=Mark.WAIT) for each in loops]
    found["Open questions"] = [request.absent(each, mark=Mark.UNSURE) for each in questions]
    sections = parts(*((title, found.get(title, ())) for title in _SECTIONS))
    return Brief(chart.patient, chart.today, Paper("Pre-visit brief", summary.lead, sections))


def _expendable(sections: Sequence[Part]) -> list[tuple[str, Line]]:
    """Every line, the first to be left off first. A critical or urgent one goes last of all."""

    def worth(title: str, position: int, line: Line) -> tuple[bool, bool, int, int]:
        is_core = position < _SECTIONS[title]
        return line.mark is Mark.ALERT, is_core, _LEAST_FIRST.index(title), -position

    placed = [(part.title, *each) for part in sections for each in enumerate(part.lines)]
    return [(title, line) for title, _, line in sorted(placed, key=lambda each: worth(*each))]


def _texts(title: str, lines: Sequence[Line]) -> list[Text]:
    said = [excerpt(str(each), _LONGEST_LINE) for each in lines]
    if title in _RUN_TOGETHER:
        return [Text("  ·  ".join(said))]
    return [
        Text(words, Style.ALERT if each.mark is Mark.ALERT else Style.BODY, marker="•")
        for each, words in zip(lines, said, strict=True)
    ]
