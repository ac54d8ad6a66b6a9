"""Recompute what was decided from its frozen inputs, and say where today's answer differs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from app.cards import reviewing
from app.errors import Refused
from app.runtime import cases
from app.workspace import Workspace
from engine.agents import conclusion, grounding
from engine.agents.case import Case
from engine.agents.contracts import Contribution, Ending, Transient
from engine.agents.deliberation import Deliberation, deliberate
from engine.agents.manifests import REVIEW
from engine.agents.runs import DecisionRecord, RunInputs
from engine.agents.turns import Turn
from engine.cards.assess import assess
from engine.cards.outcomes import DecisionCandidate, Outcome
from engine.digests import digest
from engine.findings.rulebook import RuleBook
from engine.loops import runs as following
from store import config, runs
from store.cards import loops, outcomes
from store.cards.outcomes import Frozen
from store.intake import charts
from store.runs import Run


class Replay(Struct, frozen=True):
    id: str
    patient: str
    # "outcome" for what the rules published, "run" for what agents added to it, or "loop".
    kind: str
    same: bool
    detail: str = ""
    # Both results, where they differ.
    then: tuple[str, ...] = ()
    now: tuple[str, ...] = ()


def replay(workspace: Workspace, id: str | None = None) -> Iterator[Replay]:
    """Everything, or one answer for one id. A card is the same only if all its runs are too."""
    workspace.viewed("a replay")
    with workspace.reading() as db:
        if id is None:
            yield from (_outcome(workspace, each) for each in outcomes.all_frozen(db))
            yield from _ended(workspace, runs.latest(db, -1)[::-1])
            yield from (loop_run(each) for _, each in loops.runs(db))
        elif frozen := outcomes.frozen(db, id):
            parts = [_outcome(workspace, frozen), *_ended(workspace, runs.of_candidate(db, id))]
            yield replace(min(parts, key=lambda each: each.same), id=id)
        elif (run := runs.get(db, id)) and runs.record(db, id):
            yield from _ended(workspace, [run])
        elif loops.get(db, id):
            yield min((loop_run(each) for _, each in loops.runs(db, id)), key=lambda r: r.same)
        else:
            raise Refused("There is no such card, loop, or run that has ended")


def loop_run(then: following.Run) -> Replay:
    dossier, now = then.inputs.dossier, following.again(then)
    named = dossier.loop.id, dossier.chart.patient.id, "loop"
    if now.upshot == then.upshot:
        return Replay(*named, True)
    was, is_now = (
        (f"{run.standing.state}: {run.standing.says}", *(sign.says for sign in run.signs))
        for run in (then, now)
    )
    return Replay(
        *named, False, "The same inputs now give another state or other signs", was, is_now
    )


def _ended(workspace: Workspace, made: Sequence[Run]) -> Iterator[Replay]:
    for run in made:
        if record := runs.record(workspace.db, run.id):
            yield _run(workspace, run, runs.inputs(workspace.db, run.id), record)


def _outcome(workspace: Workspace, frozen: Frozen) -> Replay:
    then = frozen.outcome
    book = reviewing.rulebook(workspace, then.versions.settings)
    now = assess(
        charts.load(workspace.db, frozen.inputs.state_version), frozen.inputs, book
    ).outcome
    if now == then:
        return Replay(then.id, then.patient, "outcome", True)
    why = (
        _what_changed(workspace, then, book)
        or "The same inputs and versions now give another outcome"
    )
    return Replay(then.id, then.patient, "outcome", False, why, _in_words(then), _in_words(now))


def _what_changed(workspace: Workspace, then: Outcome, book: RuleBook) -> str:
    before = config.get(workspace.db, f"rules:{then.versions.rules}", dict[str, int]) or {}
    today = book.rule_versions
    changed = sorted(id for id in before.keys() | today.keys() if before.get(id) != today.get(id))
    named = ", ".join(changed) if before and changed else "the rules' engine"
    parts = [
        then.versions.rules != book.versions.rules and f"Changed since: {named}",
        then.versions.terminology != book.versions.terminology
        and "The terminology has changed since",
    ]
    return ". ".join(part for part in parts if part)


def _in_words(outcome: Outcome) -> tuple[str, ...]:
    if not isinstance(outcome, DecisionCandidate):
        return (outcome.reason,)
    findings = (f"{each.tier}: {each.headline}" for each in outcome.findings)
    return (*findings, *map(str, outcome.steps), f"score {outcome.score.total}")


def _run(workspace: Workspace, run: Run, inputs: RunInputs, record: DecisionRecord) -> Replay:
    def result(detail: str = "", *both: tuple[str, ...]) -> Replay:
        return Replay(run.id, run.patient, "run", not detail, detail, *both)

    if digest(inputs) != record.inputs_digest:
        return result("Its inputs are not those that its record was made from")
    if record.control is None:
        return result()
    case = cases.reopen(workspace, inputs)
    if case is None:
        frozen, now = (
            outcomes.frozen(workspace.db, run.candidate),
            cases.reassess(workspace, inputs).outcome,
        )
        then = frozen.outcome if frozen else now
        why = _what_changed(
            workspace, then, reviewing.rulebook(workspace, inputs.versions.settings)
        )
        return result(why or "Its inputs no longer give its card", _in_words(then), _in_words(now))
    heard = _heard_again(run, inputs, case, record.heard)
    control = conclusion.judge(
        case, heard, inputs.roster, inputs.policies, stale=record.stale, resumed=record.resumed
    )
    reasoning = conclusion.reasoning(heard, inputs.roster)
    if (heard, reasoning, control) == (record.heard, record.reasoning, record.control):
        return result()
    return result(
        "The same inputs now give other reasoning",
        (record.control.action, *(claim.text for claim in record.reasoning.assessment.every_claim)),
        (control.action, *(claim.text for claim in reasoning.assessment.every_claim)),
    )


def _heard_again(run: Run, inputs: RunInputs, case: Case, then: Deliberation) -> Deliberation:
    """Agents without a model are asked again. Any other answer is kept, and grounded again."""
    recorded = {each.agent: each for each in (*then.contributions, *then.shadows)}

    def grounded_again(said: Contribution) -> Contribution:
        read = {each.locator: each for each in said.passages}
        return replace(said, problems=grounding.review(said.assessment, read, case.records))

    def take(turn: Turn) -> Contribution:
        said = recorded.get(turn.agent.ref)
        if said and (said.ending is not Ending.ANSWERED or said.reused or turn.agent.model_tier):
            return grounded_again(said)
        try:
            return turn.take(run.id, lambda agent, tool: "")
        except Transient:
            return turn.ended(Ending.FAILED)

    def consult(turns: Sequence[Turn]) -> list[Contribution]:
        return [take(turn) for turn in turns]

    if inputs.workflow == REVIEW:
        return deliberate(case, inputs.roster, consult)
    return replace(then, contributions=tuple(map(grounded_again, then.contributions)))
