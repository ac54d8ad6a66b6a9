"""One coherent plan from findings that were each made alone.

Nothing here knows a particular disease. Steps say which drugs they start, raise, lower, hold or
stop; rules say what they are for. From those alone, advice is narrowed, deferred with what would
reopen it, or, where the chart cannot settle it, put to the clinician with both views.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from engine.findings.rule import Aim
from engine.findings.rulebook import RuleBook
from engine.findings.steps import DRUG_VERBS, UP, Step, Verb
from engine.findings.verdicts import Deferral, Finding, Tier
from engine.reconcile import directions, starts
from engine.reconcile.merging import merge
from engine.reconcile.table import Conflict, Table, ingredients
from engine.snapshot import Snapshot
from engine.terminology import DRUG

__all__ = ["Conflict", "Plan", "reconcile"]

# A drug that is started for one of these purposes can stand in for one that is stopped.
_THERAPIES = (DRUG.glucose_lowering, DRUG.antihypertensive, DRUG.lipid_lowering)


class Plan(Struct, frozen=True):
    # What the card is about, and what waits behind it.
    leading: tuple[Finding, ...]
    also_due: tuple[Finding, ...]
    steps: tuple[Step, ...]
    conflicts: tuple[Conflict, ...]
    deferrals: tuple[Deferral, ...]


def reconcile(
    chart: Snapshot, book: RuleBook, findings: Sequence[Finding], in_hand: Sequence[Finding]
) -> Plan:
    """`findings` come most important first. Those `in_hand` propose nothing, but still forbid."""
    table = Table(chart, book, findings, in_hand)
    if any(step.verb in DRUG_VERBS for finding in findings for step in finding.steps):
        directions.protect(table)
        directions.settle(table)
        starts.vet(table)
        starts.note_what_stops_leave(table)
    kept = table.surviving()
    is_acute = any(finding.tier >= Tier.URGENT for finding in kept)
    pressing = [f for f in kept if f.tier > Tier.ROUTINE and not (is_acute and _can_wait(table, f))]
    leading = [f for f in kept if not pressing or f in pressing or _stands_in(f, pressing)]
    return Plan(
        leading=tuple(_mark_echoes(leading, table)),
        also_due=tuple(finding for finding in kept if finding not in leading),
        steps=merge([step for f in leading for step in _own_steps(f, leading, table)]),
        conflicts=tuple(c for c in table.conflicts if any(c.step in f.steps for f in leading)),
        deferrals=tuple(dict.fromkeys(table.deferrals)),
    )


def _first_on_its_value(finding: Finding, findings: Sequence[Finding]) -> Finding:
    return next(f for f in findings if f is finding or (f.measure and f.measure == finding.measure))


def _own_steps(finding: Finding, findings: Sequence[Finding], table: Table) -> list[Step]:
    """Of several findings about one result, the most important says what to ask and examine."""
    if _first_on_its_value(finding, findings) is finding:
        return list(finding.steps)
    questions = {conflict.step for conflict in table.conflicts}
    talk = (Verb.CALL, Verb.ASSESS) if finding.episode or not finding.searched else ()
    return [step for step in finding.steps if step.verb not in talk or step in questions]


def _mark_echoes(findings: Sequence[Finding], table: Table) -> Iterator[Finding]:
    for finding in findings:
        first = _first_on_its_value(finding, findings)
        adds = (step for step in _own_steps(finding, findings, table) if not first.asks_for(step))
        yield finding if first is finding or any(adds) else replace(finding, echo=True)


def _can_wait(table: Table, finding: Finding) -> bool:
    """A day of acute trouble is no day to add a drug for the long term."""
    adds_a_drug = any(step.verb in UP for step in finding.steps)
    return adds_a_drug and finding.tier is Tier.SOON and table.aim(finding) is Aim.BENEFIT


def _stands_in(finding: Finding, pressing: Sequence[Finding]) -> bool:
    """Whether it starts a drug for the same purpose as one being stopped, making one swap."""
    started = {name for s in finding.steps if s.verb is Verb.START for name in ingredients(s)}
    if not started:
        return False
    ending = (s for each in pressing for s in each.steps if s.verb is Verb.STOP)
    stopped = {name for step in ending for name in ingredients(step)}
    return any(started & each.ingredients and stopped & each.ingredients for each in _THERAPIES)
