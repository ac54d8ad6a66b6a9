"""Acute kidney injury."""

from datetime import timedelta

from msgspec import Struct

from engine.dates import days
from engine.facts import Problem
from engine.findings.steps import Step, assess, avoid, call, hold, order, stop
from engine.readings import Reading, is_later
from engine.rules import (
    CLEAR,
    ROUTINE,
    URGENT,
    Aim,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    Unknown,
    each,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude_dialysis
from engine.rules.history import last_seen_for
from engine.rules.kidney import sources
from engine.rules.phrases import after, likely_cause
from engine.terminology import CODE, DRUG, LAB, Analyte

HOLD_WHEN_DRY = (
    DRUG.ras_inhibitor | DRUG.diuretic | DRUG.mra | DRUG.sglt2_inhibitor | DRUG.metformin
)
SICK_DAY_DRUGS = HOLD_WHEN_DRY | DRUG.nsaid | DRUG.trimethoprim
_YEAR = days(365)


class Rise(Struct, frozen=True):
    """How far a creatinine stands above an earlier level, and the readings behind that level."""

    times: float
    amount: float
    level: float
    readings: tuple[Reading, ...]

    @classmethod
    def of(cls, creatinine: Reading, level: float, readings: tuple[Reading, ...]) -> Rise:
        # Rounded, because 1.2 - 0.9 is just under 0.3 in binary.
        value = creatinine.value
        return cls(round(value / level, 6), round(value - level, 6), level, readings)

    def __str__(self) -> str:
        return f"{self.times:.1f} times the baseline of {LAB.creatinine.spell(self.level)}"


def rise_within(chart: Snapshot, creatinine: Reading, span: timedelta) -> Rise | None:
    earlier = [
        each
        for each in chart.series(LAB.creatinine)
        if creatinine.day - each.day <= span and is_later(creatinine.when, each.when)
    ]
    lowest = min(earlier, key=lambda each: each.value, default=None)
    return Rise.of(creatinine, lowest.value, (lowest,)) if lowest else None


def rise_over_baseline(chart: Snapshot, creatinine: Reading) -> Rise | None:
    """Over the year's median or the last week's lowest value, whichever is the greater rise."""
    usual = chart.baseline(creatinine)
    rises = [
        Rise.of(creatinine, usual.value, usual.readings) if usual else None,
        rise_within(chart, creatinine, timedelta(7)),
    ]
    return max(filter(None, rises), key=lambda rise: rise.times, default=None)


def injury(chart: Snapshot, creatinine: Reading, times: float = 1.5) -> Rise | None:
    """The rise that makes this creatinine an acute kidney injury, if one does."""
    overall = rise_over_baseline(chart, creatinine)
    if overall and overall.times >= times:
        return overall
    sudden = rise_within(chart, creatinine, timedelta(2))
    return sudden if sudden and sudden.amount >= 0.3 else None


def during_injury(chart: Snapshot, reading: Reading) -> bool:
    """Whether a value was taken in an acute injury, and so says nothing of chronic disease."""
    same_day = (each for each in chart.series(LAB.creatinine) if each.day == reading.day)
    if any(injury(chart, each) for each in same_day):
        return True
    episodes = chart.coded(CODE.acute_kidney_injury, Problem)
    return any(p.confirmed and -7 <= (reading.day - p.when.day).days <= 30 for p in episodes)


def sick_day_holds(chart: Snapshot) -> list[Step]:
    return [
        *(stop(medicine) for medicine in chart.all_taking(DRUG.nsaid)),
        *(
            hold(medicine, "until creatinine recovers")
            for medicine in chart.all_taking(HOLD_WHEN_DRY)
        ),
        avoid(
            SICK_DAY_DRUGS, until="they are eating and drinking, and creatinine is near baseline"
        ),
    ]


@rule("kid-aki", "Acute kidney injury", tier=URGENT, aim=Aim.SAFETY, source=sources.AKI)
def acute_kidney_injury(chart: Snapshot, *, times: float = 1.5, alarming: float = 4.0) -> Answer:
    """A rise this size is usually reversible if its cause is found within days.

    Fires when the latest outpatient creatinine is {times} times its baseline, or up 0.3 mg/dL in
    48 hours. Against a baseline older than a week it is called possible. A first-ever value of
    {alarming} or more also fires, because it cannot wait for a baseline. Not on dialysis.
    """

    def is_injured(value: Reading) -> bool:
        if rise_over_baseline(chart, value):
            return bool(injury(chart, value, times))
        return value.value >= alarming and not chart.previous(value)

    creatinine = chart.unresolved(LAB.creatinine, is_injured)
    if not creatinine:
        latest = chart.latest(LAB.creatinine, within=days(14))
        raised = latest and latest.normal and latest.value > latest.normal[1]
        if latest and raised and not rise_over_baseline(chart, latest):
            exclude_dialysis(chart)
            raise Unknown(f"No creatinine in the year before {latest.when} to compare with")
        return CLEAR
    exclude_dialysis(chart)
    rise = injury(chart, creatinine, times)
    proven = rise and (creatinine.day - rise.readings[-1].day).days <= 7
    cause = likely_cause(chart, creatinine, SICK_DAY_DRUGS)
    return fired(
        f"{'Acute' if proven else 'Possible acute'} kidney injury: {creatinine} on "
        f"{creatinine.when}, {rise or 'with no earlier value'}{after(cause, creatinine)}",
        evidence=[
            creatinine,
            *(reversed(rise.readings[-3:]) if rise else ()),
            cause,
            *chart.all_taking(SICK_DAY_DRUGS),
        ],
        steps=[
            call("ask about fluid intake, vomiting, diarrhea, urine output and new drugs"),
            *sick_day_holds(chart),
            assess("Assess volume, in person today if unwell, and look for obstruction"),
            order(CODE.basic_metabolic_panel, "in 48 to 72 hours", after_days=2),
        ],
        trend=creatinine,
        severity=graded(rise.times, 1.3, 2) if rise else 1,
        since=creatinine.day,
        urgent_for=days(14),
    )


def _last_injured_creatinine(chart: Snapshot) -> Reading | None:
    values = chart.series(LAB.creatinine)
    if len(values) < 2:
        return None
    lowest, cutoff = min(value.value for value in values), _YEAR.before(chart.today)
    # No rise of less than 0.2 is an injury, which spares most charts the search for a baseline.
    suspects = (v for v in reversed(values) if v.day >= cutoff and v.value - lowest >= 0.2)
    return next((value for value in suspects if injury(chart, value)), None)


@rule("kid-aki-follow-up", "No check after kidney injury", tier=ROUTINE, source=sources.AFTER_AKI)
def injury_follow_up(chart: Snapshot, *, due_day: float = 90, counts_from: float = 60) -> Answer:
    """An acute injury often leaves chronic disease behind, and drugs held for it stay forgotten.

    Fires {due_day} to 365 days after the last acute kidney injury, whether diagnosed or seen in the
    creatinine, with no creatinine or no urine albumin/creatinine ratio from day {counts_from} on.
    Not on dialysis, nor while the injury itself is still open.
    """
    diagnosis = last_seen_for(chart, CODE.acute_kidney_injury, _YEAR)
    creatinine = _last_injured_creatinine(chart)
    if not (diagnosis or creatinine):
        return CLEAR
    episodes = [found for found in (diagnosis, creatinine) if found]
    episode = max(episodes, key=lambda found: found.when)
    if (
        isinstance(episode, Reading)
        and not episode.acute
        and episode is chart.latest(LAB.creatinine)
    ):
        raise Excluded("The creatinine has not been repeated, so the injury is still open")
    due = days(due_day).after(episode.when.day)
    if due > chart.today:
        return CLEAR

    def missing(test: Analyte) -> Concern | None:
        last = chart.latest(test)
        if last and last.day >= days(counts_from).after(episode.when.day):
            return CLEAR
        exclude_dialysis(chart)
        return fired(
            f"{'Acute' if diagnosis else 'Possible acute'} kidney injury on {episode.when}, "
            f"with no follow-up {test.name}",
            evidence=[episode, *episodes, last],
            searched=f"Looked for a result {days(counts_from)} or more after the injury",
            sought=[test],
            back_to=episode.when.day,
            steps=[
                order(CODE.basic_metabolic_panel if test is LAB.creatinine else test),
                assess("Review any drugs that were held during the injury"),
            ],
            part=test.key,
            since=due,
        )

    return each(chart, lambda: missing(LAB.creatinine), lambda: missing(LAB.uacr))
