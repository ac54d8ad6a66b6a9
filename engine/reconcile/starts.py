"""Trying each proposed drug on the chart before it is proposed to a person."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import msgspec

from engine.findings.rule import Aim, Rule
from engine.findings.steps import DOWN, Step, Verb, assess, start
from engine.findings.verdicts import Deferral, Finding
from engine.medicines import Medicine
from engine.reconcile.table import Proposal, Table, View, ingredients
from engine.rules.circumstances import hospice
from engine.rules.starting import allergy_to
from engine.snapshot import Snapshot
from engine.terminology import DRUG, DrugClass
from engine.text import listed

# Two drugs of one of these kinds are not taken together.
_ONE_OF_A_KIND = (
    DRUG.anticoagulant,
    DRUG.ras_inhibitor,
    DRUG.mra,
    DRUG.beta_blocker,
    DRUG.statin,
    DRUG.sglt2_inhibitor,
)


@dataclass
class _Accepted:
    """One start, and every proposal that it satisfies."""

    options: list[DrugClass]
    proposals: list[Proposal]

    @property
    def names(self) -> frozenset[str]:
        return _names(self.options)

    def settle_on(self, options: list[DrugClass], detail: str) -> None:
        self.options = options
        keys = tuple(sorted(name.replace(" ", "_") for name in self.names))
        for proposal in self.proposals:
            proposal.step = msgspec.structs.replace(start(*options, detail=detail), targets=keys)


def vet(table: Table) -> None:
    """In order of importance, so that each start is tried beside those already accepted."""
    accepted: list[_Accepted] = []
    ended: frozenset[str] = frozenset()
    for finding in table.findings:
        starts = list(table.steps(Verb.START, of=finding))
        own = _names_in(table, finding, *DOWN)
        for proposal, step in starts:
            _vet(table, proposal, step, accepted, ended | own)
        if starts and not any(table.steps(Verb.START, of=finding)):
            _undo_half_a_swap(table, finding)
        if table.aim(finding) is not Aim.BENEFIT:  # One for benefit may wait for another card.
            ended |= _names_in(table, finding, Verb.STOP)


def _vet(
    table: Table, proposal: Proposal, step: Step, accepted: list[_Accepted], ended: frozenset[str]
) -> None:
    options = [DRUG[key] for key in step.targets]
    bars = [bar for bar in table.bars(proposal.finding) if bar[0] & _names(options)]
    bars += [
        (ingredients(other), less.finding.headline, "that is resolved")
        for less, other in table.steps(*DOWN)
        if less.finding is not proposal.finding and ingredients(other) & _names(options)
    ]
    options = _without(options, frozenset().union(*(bar[0] for bar in bars)))
    if not options:
        table.defer(proposal, *bars[0][1:])
        return
    if held := _on_hold(table.chart, _names(options)):
        # Restarted later, it would be taken on top of the new drug.
        why = f"The prescription for {held} is on hold"
        table.deferrals.append(Deferral(step.text, why, "it has been stopped for good"))
        table.headlines[proposal.finding.key] = f"{proposal.finding.headline} ({held} is on hold)"
        proposal.step = assess(f"Decide whether to restart {held}")
        return
    twin = next((each for each in accepted if each.names & _names(options)), None)
    beside = [
        option.ingredients for each in accepted if each is not twin for option in each.options
    ]
    chart = table.chart.supposing(started=beside, stopped=ended)
    objections = {
        name: why for each in options for name, why in _objections(table, chart, each).items()
    }
    options = _without(options, frozenset(objections))
    if not options:
        table.deferrals.append(Deferral(step.text, next(iter(objections.values())), "that changes"))
        proposal.step = assess("Choose a treatment: the usual drugs are ruled out")
    elif twin and (shared := _without(options, _names(options) - twin.names)):
        twin.proposals.append(proposal)
        narrower = _names(options) < twin.names
        earlier = twin.proposals[0].step or step
        twin.settle_on(shared, step.detail if narrower else earlier.detail or step.detail)
    elif twin:
        table.defer(proposal, "Another drug of this kind comes first", "it has been tried")
    else:
        accepted.append(_Accepted(options, [proposal]))
        accepted[-1].settle_on(options, step.detail)
        _add_companions(table, proposal, chart, options, accepted, ended)


def with_their_kind(names: frozenset[str]) -> frozenset[str]:
    return names.union(*(kind.ingredients for kind in _ONE_OF_A_KIND if kind.ingredients & names))


def _on_hold(chart: Snapshot, names: frozenset[str]) -> Medicine | None:
    alike = with_their_kind(names)
    return next((each for each in chart.held_medicines if each.drug.ingredients & alike), None)


def _objections(table: Table, chart: Snapshot, option: DrugClass) -> dict[str, str]:
    """Each ingredient of the option that the patient cannot have, and why."""
    if allergy := allergy_to(chart, option):
        return dict.fromkeys(option.ingredients, f"Allergic to or intolerant of {allergy.what}")
    rules = table.book.contraindications
    # The whole class at once is nearly always clear, and costs one trial.
    if not flagged(chart, option.ingredients, rules):
        return {}
    trials = {name: flagged(chart, frozenset([name]), rules) for name in sorted(option.ingredients)}
    return {
        name: f"It would be flagged: {found[0].headline}" for name, found in trials.items() if found
    }


def flagged(chart: Snapshot, names: frozenset[str], rules: Sequence[Rule]) -> list[Finding]:
    trial = chart.supposing(started=[names])
    source = trial.medicines[-1].prescription.source
    findings = (finding for rule in rules for finding in rule.judge(trial, date.min).findings)
    return [each for each in findings if any(cited.source == source for cited in each.evidence)]


def _add_companions(
    table: Table,
    proposal: Proposal,
    chart: Snapshot,
    options: list[DrugClass],
    accepted: list[_Accepted],
    ended: frozenset[str],
) -> None:
    """What the safety rules would ask for beside the new drug, such as a PPI."""
    rules = table.book.precautions
    for finding in flagged(chart, frozenset([min(options[0].ingredients)]), rules):
        for step in finding.steps:
            if step.verb is Verb.START and not ingredients(step) & _names(options):
                companion = Proposal(proposal.finding, proposal.aim, step)
                table.proposals[proposal.finding.key].append(companion)
                _vet(table, companion, step, accepted, ended)


def _undo_half_a_swap(table: Table, finding: Finding) -> None:
    """A drug that was going only to make room stays, and an anticoagulant is never just dropped."""
    for proposal, step in list(table.steps(*DOWN, of=finding)):
        if proposal.aim is Aim.BENEFIT:
            proposal.step = None
        elif ingredients(step) & DRUG.anticoagulant.ingredients:
            name = listed(sorted(ingredients(step)))
            other_view = View(f"Continue {name}", "No replacement is clearly safe")
            table.refer_to_clinician(
                f"Decide with cardiology what replaces {name}", proposal, other_view
            )


def note_what_stops_leave(table: Table) -> None:
    """A drug that is stopped for safety was there for a reason, which should not be forgotten."""
    stops = [step for proposal, step in table.steps(Verb.STOP) if proposal.aim is not Aim.BENEFIT]
    if not stops:
        return
    without = table.chart.supposing(stopped=frozenset().union(*map(ingredients, stops)))
    for rule in () if hospice(without) else table.book.for_treatment:
        table.deferrals += rule.judge(without, date.min).deferrals


def _without(options: Sequence[DrugClass], barred: frozenset[str]) -> list[DrugClass]:
    left = []
    for option in options:
        struck, safe = option.ingredients & barred, option.ingredients - barred
        if not struck:
            left.append(option)
        elif len(safe) <= 2:
            left += [DRUG[name.replace(" ", "_")] for name in sorted(safe)]
        else:
            left.append(
                DrugClass("", f"{option.name} other than {listed(sorted(struck), 'or')}", safe)
            )
    return left


def _names(options: Sequence[DrugClass]) -> frozenset[str]:
    return frozenset().union(*(option.ingredients for option in options))


def _names_in(table: Table, finding: Finding, *verbs: Verb) -> frozenset[str]:
    return frozenset().union(*(ingredients(step) for _, step in table.steps(*verbs, of=finding)))
