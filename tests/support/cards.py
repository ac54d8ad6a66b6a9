"""A patient's card as it stands now, for tests with a `practice`."""

from app.cards import reviewing
from engine.cards.outcomes import NoAction


def card(practice, id="p1"):
    reviewing.refresh(practice.workspace)
    return practice.assessment(id).outcome


def open_findings(practice, id="p1"):
    outcome = card(practice, id)
    findings = () if isinstance(outcome, NoAction) else (*outcome.findings, *outcome.also_due)
    return {finding.key: finding for finding in findings}
