"""Who takes a case. No model is needed, because every finding already says what it is about."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from engine.agents.case import Case
from engine.agents.context import window
from engine.agents.contracts import SpecialistRequest
from engine.agents.manifests import Manifest, RiskClass
from engine.dates import days
from engine.findings.verdicts import Finding, Tier

MOST_SPECIALISTS = 3
# A request is refused if it would take the specialists' budgets together past this.
RUN_TOKENS = 24_000

_RECENT_CHANGE = days(60)


class Referral(Struct, frozen=True):
    """A specialist that was called for. `refused` says why it did not run."""

    agent: str
    why: str
    refused: str = ""
    # Empty when the router itself called for it.
    asked_by: str = ""


def findings_for(case: Case, agent: Manifest) -> list[Finding]:
    wants, chart = agent.triggers, case.snapshot
    since = _RECENT_CHANGE.before(chart.today)
    changed = {c.medicine.prescription.source for c in chart.all_changes if c.day >= since}
    # A pressing message calls its likely specialists to the findings that cite it.
    written = {
        each.message.source for each in case.messages if wants.specialty in each.triage.specialists
    }
    return [
        finding
        for finding in case.card.findings
        if case.book.rules[finding.rule].specialty.name == wants.specialty
        or (finding.measure and finding.measure.analyte in wants.analytes)
        or (wants.drug_change and any(each.source in changed for each in finding.evidence))
        or any(each.source in written for each in finding.evidence)
    ]


def relevant(case: Case, specialists: Iterable[Manifest]) -> list[tuple[Manifest, Finding]]:
    """Each specialist that some finding calls for, with that finding, the most important first."""
    called = [(each, mine[0]) for each in specialists if (mine := findings_for(case, each))]
    return sorted(called, key=lambda pair: case.card.findings.index(pair[1]))


def is_complex(case: Case, called: Sequence[object]) -> bool:
    return len(called) > MOST_SPECIALISTS or (bool(case.card.conflicts) and len(called) > 1)


def objection(
    case: Case,
    request: SpecialistRequest,
    asker: Manifest,
    wanted: Manifest | None,
    seated: Sequence[Manifest],
) -> str:
    """Why a request is refused: relevance, duplication, risk or budget. Empty if it is not."""
    if wanted is None or request.specialist not in asker.may_request:
        return "it is not one that this agent may ask for, or it is not running"
    if any(each.id == wanted.id for each in seated):
        return "it is already on the case"
    if not _has_anything_to_see(case, wanted):
        return "the chart holds nothing for it to look at"
    if wanted.risk_class is RiskClass.HIGH and case.card.tier is Tier.ROUTINE:
        return "a high-risk agent is not used for routine work"
    if len(seated) >= MOST_SPECIALISTS:
        return f"a case has at most {MOST_SPECIALISTS} specialists"
    if sum(each.token_budget for each in (*seated, wanted)) > RUN_TOKENS:
        return "the run's token budget is spent"
    return ""


def _has_anything_to_see(case: Case, agent: Manifest) -> bool:
    return bool(findings_for(case, agent) or window(case.chart, agent))
