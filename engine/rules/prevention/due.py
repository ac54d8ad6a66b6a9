"""Who a screening is for, and how to say that it is due."""

import re
from collections.abc import Sequence
from datetime import date

from engine.dates import Moment, Precision, Span
from engine.facts import Fact, Sex
from engine.findings.evidence import Citable
from engine.findings.steps import Step
from engine.rules import Concern, Excluded, Snapshot, fired
from engine.rules.history import turned
from engine.terminology import CodeSet
from engine.terminology.codes import sets_of


def only_ages(chart: Snapshot, youngest: float, oldest: float | None = None) -> None:
    if oldest is None:
        if chart.age < youngest:
            raise Excluded(f"For ages {youngest:g} and over")
    elif not youngest <= chart.age <= oldest:
        raise Excluded(f"For ages {youngest:g} to {oldest:g}")


def only(chart: Snapshot, sex: Sex, youngest: float, oldest: float | None = None) -> None:
    """Either the wrong sex or the wrong age excludes, even when the other is not recorded."""
    if chart.patient.sex is sex or chart.patient.sex is Sex.UNKNOWN:
        only_ages(chart, youngest, oldest)
    if chart.female is not (sex is Sex.FEMALE):
        raise Excluded("For women" if sex is Sex.FEMALE else "For men")


def dated(when: Moment) -> str:
    """ "on 3 Mar 2026", but "in 2026"."""
    return f"{'in' if when.precision in (Precision.YEAR, Precision.MONTH) else 'on'} {when}"


def due(
    chart: Snapshot,
    name: str,
    *steps: Step | None,
    searched: str,
    from_age: float,
    last: Fact | None = None,
    lasts: Span | None = None,
    reason: str = "",
    because: Sequence[Citable | None] = (),
    part: str = "",
    sought: Sequence[CodeSet] | None = None,
    back_to: date | None = None,
) -> Concern:
    """Due since the `last` one ran out, or else since the birthday that called for the first."""
    history = f"the last was {dated(last.when)}" if last else "none on record"
    since = turned(chart, from_age)
    if last and lasts:
        since = min(max(since, lasts.after(last.when.day)), chart.today)
    return fired(
        f"{name} is due{reason and f' ({reason})'}: {history}",
        evidence=[*because, chart.patient, last],
        steps=steps,
        part=part,
        since=since,
        searched=searched,
        sought=sought,
        back_to=back_to or (lasts.before(chart.today) if lasts else date.min),
    )


def names(fact: Fact, codes: CodeSet) -> bool:
    """Looser than being in the set, which "Referral to urology" and "counseling" are not."""
    if codes in sets_of(fact.what):
        return True
    pattern = rf"\b(?:{codes.words})\b"
    return bool(codes.words) and any(re.search(pattern, name.lower()) for name in fact.what.names)
