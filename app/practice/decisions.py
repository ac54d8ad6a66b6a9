"""What people did with the cards: how soon, which rules they took, and the feedback they gave."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from app.cards import reviewing
from app.outreach.choosing import letterhead
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.memory import Choice, Ruling
from engine.cards.ranking import Worklist
from engine.findings.verdicts import Tier
from engine.practice.figures import Acceptance, Pace
from store.cards import decisions, outcomes
from store.cards.decisions import Decision

WINDOW = timedelta(90)


def _lately(workspace: Workspace) -> list[Decision]:
    today = workspace.as_of.day
    made = decisions.since(workspace.db, today - WINDOW)
    return [each for each in made if each.rulings and each.rulings[0].day <= today]


def pace(workspace: Workspace) -> tuple[Pace, ...]:
    """With the cards still on Today, so that neglecting one cannot improve the figure."""
    db = workspace.db

    def waited(card: str, until: date) -> int:
        frozen = outcomes.frozen(db, card)
        return max(0, (until - frozen.outcome.created_at).days) if frozen else 0

    took, waiting = defaultdict(list), defaultdict(list)
    for each in _lately(workspace):
        if each.choice is not Choice.SNOOZE:
            tier = max(ruling.tier for ruling in each.rulings)
            took[tier].append(waited(each.candidate, each.rulings[0].day))
    for _, card in outcomes.cards(db, Worklist.TODAY):
        waiting[card.tier].append(waited(card.id, workspace.as_of.day))
    return tuple(
        Pace(
            tier,
            decided=len(took[tier]),
            median=median(took[tier]) if took[tier] else None,
            same_day=took[tier].count(0),
            waiting=len(waiting[tier]),
            longest_wait=max(waiting[tier], default=0),
        )
        for tier in reversed(Tier)
    )


def acceptance(workspace: Workspace) -> tuple[Acceptance, ...]:
    """The noisy first, and then the busiest. A patient's finding counts once, as last decided."""
    last = {(d.patient, ruling.key): ruling for d in _lately(workspace) for ruling in d.rulings}
    by_rule = defaultdict(list)
    for ruling in last.values():
        by_rule[_rule(ruling)].append(ruling)
    found = []
    for rule, rulings in by_rule.items():
        choices = Counter(each.choice for each in rulings)
        counts = (choices[each] for each in (Choice.APPROVE, Choice.REJECT, Choice.SNOOZE))
        reasons = Counter(each.reason.words for each in rulings if each.reason)
        commonest = reasons.most_common(1)[0][0] if reasons else ""
        approved, rejected, snoozed = counts
        title = _title(workspace, rule)
        found.append(Acceptance(rule, title, approved, rejected, snoozed, commonest))
    return tuple(sorted(found, key=lambda each: (not each.is_noisy, -each.tally.total, each.title)))


class Feedback(NamedTuple):
    intervention: str
    action: str
    feedback: str
    user: str
    date: str
    location: str
    rule: str


def feedback(workspace: Workspace, since: date = date.min) -> list[tuple[str, Feedback]]:
    """A row for each finding that was decided, beside its patient, whom the row does not name."""
    workspace.require(Permission.AUDIT)
    workspace.viewed("decision-support feedback")
    with workspace.reading() as db:
        place = letterhead(workspace).name
        return [
            (each.patient, _feedback(workspace, each, ruling, place))
            for each in decisions.since(db, since)
            for ruling in each.rulings
        ]


def _feedback(workspace: Workspace, made: Decision, ruling: Ruling, place: str) -> Feedback:
    said = ": ".join(filter(None, [ruling.reason and ruling.reason.words, made.note]))
    rule, when = _rule(ruling), made.at.isoformat(timespec="minutes")
    return Feedback(_title(workspace, rule), ruling.choice.past, said, made.by, when, place, rule)


def _rule(ruling: Ruling) -> str:
    return ruling.key.partition("/")[0]


def _title(workspace: Workspace, rule: str) -> str:
    known = reviewing.rulebook(workspace).rules.get(rule)
    return known.title if known else "A rule that has been retired"
