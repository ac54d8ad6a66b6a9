"""Steps that pull one drug in opposite directions, and drugs that must not simply be stopped."""

from engine.dates import months
from engine.findings.steps import DOWN, Verb
from engine.findings.verdicts import Tier
from engine.reconcile.table import Proposal, Table, View, ingredients
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, DrugClass
from engine.text import listed


def protect(table: Table) -> None:
    """Stopping these can be fatal, so it is a question for the clinician and never a step."""
    for proposal, step in list(table.steps(Verb.STOP, Verb.HOLD)):
        for drugs, why in _protected(table.chart, ingredients(step)):
            replacements = (ingredients(s) for _, s in table.steps(Verb.START, of=proposal.finding))
            if not any(each & drugs.ingredients for each in replacements):
                name = listed(sorted(ingredients(step)))
                question = f"Decide with cardiology whether to {step.verb} {name}"
                table.refer_to_clinician(question, proposal, View(f"Continue {name}", why))
                break


def _protected(chart: Snapshot, names: frozenset[str]) -> list[tuple[DrugClass, str]]:
    found = []
    if names & DRUG.antiplatelet.ingredients:
        for event in (CODE.coronary_stent, CODE.acute_coronary_syndrome):
            fact = chart.had(event)
            # An event that is undated, or dated only by its year, may be recent.
            if fact and fact.when.last_day >= months(12).before(chart.today):
                found.append((DRUG.antiplatelet, f"Had {event.name} ({fact.when})"))
    relied_on = DRUG.warfarin if chart.taking(DRUG.warfarin) else DRUG.anticoagulant
    if names & relied_on.ingredients and chart.had(CODE.mechanical_valve):
        found.append((DRUG.anticoagulant, f"Has {CODE.mechanical_valve.name}"))
    return found


def settle(table: Table) -> None:
    """Contraindication beats acute safety, which beats long-term benefit. Equals go to a person."""
    for more, step in list(table.steps(Verb.RAISE, Verb.CONTINUE)):
        names = ingredients(step)
        against = [
            less
            for less, other in table.steps(*DOWN)
            if less.finding is not more.finding and names & ingredients(other)
        ]
        strongest = max(against, key=_precedence, default=None)
        if strongest and _precedence(strongest) == _precedence(more):
            question = f"Decide on {listed(sorted(names))} after examining them today"
            table.refer_to_clinician(question, more, *against)
        elif bar := next((b for b in table.bars(more.finding) if names & b[0]), None):
            if step.verb is Verb.RAISE or strongest:
                table.defer(more, *bar[1:])
        elif strongest and _precedence(strongest) > _precedence(more):
            table.defer(more, strongest.finding.headline, "that is resolved")
        else:
            for less in against:
                table.defer(less, more.finding.headline, "that is resolved")


def _precedence(proposal: Proposal) -> tuple[bool, int]:
    return proposal.finding.tier is Tier.CRITICAL, proposal.aim.value
