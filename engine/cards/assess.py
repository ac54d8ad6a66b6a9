"""From one patient's frozen inputs to their outcome."""

from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import Struct

from engine.cards import ranking
from engine.cards.memory import Ruling, SetAside, recall, set_aside_subsumed
from engine.cards.outcomes import STALE, Confidence, DecisionCandidate, NoAction, Outcome
from engine.cards.waiting import set_aside_waiting
from engine.chart import KINDS, Chart
from engine.dates import AsOf
from engine.digests import digest
from engine.entries import with_entries
from engine.facts import AnyFact
from engine.findings.rule import Specialty
from engine.findings.rulebook import RuleBook, not_our_patient
from engine.findings.steps import Role
from engine.findings.verdicts import Status, Tier, Verdict
from engine.reconcile import reconcile
from engine.snapshot import Snapshot
from engine.snapshot.inquiry import why_misdated
from engine.triage.notes import Note


class Attached(Struct, frozen=True):
    """A run's reasoning, published for one card. It can raise that card's tier, and no more."""

    candidate: str
    run: str
    tier: Tier
    agents: tuple[str, ...]
    models: tuple[str, ...] = ()


class Inputs(Struct, frozen=True):
    """With the rule book, everything that an outcome depends on."""

    # The digest under which the chart is stored.
    state_version: str
    as_of: AsOf
    # The day of this patient's first review. What was already old by then is backlog.
    watched_since: date
    rulings: tuple[Ruling, ...] = ()
    # No data has arrived for too long to say that anyone needs nothing.
    stale: bool = False
    # What clinicians have entered or ordered here.
    entries: tuple[AnyFact, ...] = ()
    attached: tuple[Attached, ...] = ()
    # What models and people have said about the patient's messages.
    message_notes: tuple[Note, ...] = ()
    # The drugs that a clinician held here, and has yet to restart or stop.
    held: tuple[str, ...] = ()


class Assessment(Struct, frozen=True):
    outcome: Outcome
    verdicts: tuple[Verdict, ...]
    snapshot: Snapshot


def assess(
    chart: Chart, inputs: Inputs, book: RuleBook, *, explain: bool = False, wait: bool = True
) -> Assessment:
    """`explain` cites evidence for quiet rules too. Without `wait`, open orders change nothing."""
    snapshot = Snapshot(with_entries(chart, inputs.entries), inputs.as_of, inputs.message_notes)
    news_from = inputs.watched_since - timedelta(book.settings.new_for_days)
    verdicts = tuple(book.judge(snapshot, news_from, explain=explain))
    return Assessment(_outcome(snapshot, verdicts, inputs, book, wait), verdicts, snapshot)


def _outcome(
    chart: Snapshot, verdicts: Sequence[Verdict], inputs: Inputs, book: RuleBook, wait: bool
) -> Outcome:
    patient, today = chart.patient.id, chart.today
    found = (finding for verdict in verdicts for finding in verdict.findings)
    findings, set_aside = recall(found, inputs.rulings, today)
    findings, subsumed = set_aside_subsumed(findings, set_aside, book.rules)
    set_aside += subsumed
    if findings and wait:
        findings, waiting = set_aside_waiting(findings, chart, book, inputs.held)
        set_aside += waiting
    findings.sort(key=ranking.by_importance)
    plan = reconcile(chart, book, findings, [each.finding for each in set_aside])
    # A vaccine that is not due yet has no place beside something pressing.
    is_pressing = bool(plan.leading) and plan.leading[0].tier > Tier.ROUTINE
    held_back = (
        deferral
        for verdict in verdicts
        for deferral in verdict.deferrals
        if not (is_pressing and book.rules[verdict.rule].specialty is Specialty.prevention)
    )
    deferrals = tuple(dict.fromkeys([*plan.deferrals, *held_back]))
    gone = not_our_patient(chart)
    missing = () if gone else _missing(chart, verdicts, inputs)
    if not plan.leading:
        reason = gone or _why_nothing(chart, set_aside, missing)
        return NoAction(
            id=digest([patient, reason, deferrals, set_aside, missing, book.versions]),
            patient=patient,
            reason=reason,
            deferrals=deferrals,
            set_aside=tuple(set_aside),
            missing=missing,
            state_version=inputs.state_version,
            versions=book.versions,
            created_at=today,
        )
    id = digest([patient, plan.leading, plan.steps, book.versions])
    added = [each for each in inputs.attached if each.candidate == id]
    tier = max([plan.leading[0].tier, *(each.tier for each in added)])
    is_raised = tier > plan.leading[0].tier
    caveats = [caveat for finding in plan.leading for caveat in finding.caveats]
    return DecisionCandidate(
        id=id,
        patient=patient,
        tier=tier,
        score=ranking.score([*plan.leading, *plan.also_due], book.settings.weights),
        worklist=ranking.Worklist.TODAY if is_raised else ranking.worklist(plan.leading),
        findings=plan.leading,
        steps=plan.steps,
        conflicts=plan.conflicts,
        deferrals=deferrals,
        also_due=plan.also_due,
        set_aside=tuple(set_aside),
        confidence=Confidence.REDUCED if caveats else Confidence.HIGH,
        missing=tuple(dict.fromkeys([*caveats, *missing])),
        approver=Role.CLINICIAN,
        state_version=inputs.state_version,
        versions=book.versions,
        agents=tuple(agent for each in added for agent in each.agents),
        models=tuple(model for each in added for model in each.models),
        created_at=today,
        expires_at=today + timedelta(book.settings.expiry_days.of(tier)),
    )


def _missing(chart: Snapshot, verdicts: Sequence[Verdict], inputs: Inputs) -> tuple[str, ...]:
    reasons = [
        *([STALE] if inputs.stale else []),
        *(f"Some {KINDS[kind]} could not be read" for kind in chart.chart.damaged),
        *map(why_misdated, chart.misdated),
        *(verdict.reason for verdict in verdicts if verdict.status is Status.UNKNOWN),
    ]
    return tuple(dict.fromkeys(reasons))


def _why_nothing(chart: Snapshot, set_aside: Sequence[SetAside], missing: Sequence[str]) -> str:
    if missing:
        return "Nothing open was found, but the record is incomplete"
    if set_aside:
        return "Everything found is already in hand"
    if chart.is_child:
        return "Children are not covered, except by a laboratory's own critical flag"
    return "No rule found anything that needs attention"
