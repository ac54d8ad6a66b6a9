"""A run's inputs: captured from the workspace as it is now, and opened again later."""

from app import knowledge, models
from app.cards import preferences, reviewing
from app.errors import Refused
from app.evidence import indexing
from app.runtime import controls, directory
from app.workspace import Workspace
from engine.agents.case import Case
from engine.agents.manifests import REVIEW, Role
from engine.agents.models import versions
from engine.agents.roster import Roster
from engine.agents.runs import RunInputs, Trigger
from engine.agents.switches import Use
from engine.cards.assess import Assessment, assess
from engine.cards.outcomes import DecisionCandidate
from engine.extraction.documents import Document
from engine.facts import Problem
from engine.snapshot import Snapshot
from engine.terminology.codes import sets_of
from store.intake import charts


def capture(
    workspace: Workspace, patient: str, trigger: Trigger, workflow: str = REVIEW
) -> tuple[RunInputs, Case]:
    """Refuses where no agent may run: the patient has no card, or nothing could be grounded."""
    with workspace.reading():
        gate, found = reviewing.assessment(workspace, patient)
        if not isinstance(card := found.outcome, DecisionCandidate):
            raise Refused("This patient has no card, so there is nothing for an agent to assess")
        among, known = cohorts(found.snapshot), directory.manifests(workspace)

        def stopped(agent: str) -> str:
            if any(each.id == agent and each.role is Role.GROUNDING for each in known):
                return controls.why_no_grounding(workspace, agent)
            return controls.why_stopped(workspace, Use(among, agent))

        able = versions.as_they_can_serve(known, models.serving(workspace))
        roster = Roster.for_patient(able, patient, stopped)
        if not roster.with_role(Role.GROUNDING):
            why = next((why for each, why in roster.absent if each.role is Role.GROUNDING), "")
            raise Refused(f"No agent runs without the Grounding Reviewer. {why}".strip())
        inputs = RunInputs(
            patient=patient,
            workflow=workflow,
            candidate=card.id,
            trigger=trigger,
            gate=gate,
            versions=card.versions,
            roster=roster,
            policies=controls.policies(workspace),
            guidance=tuple(knowledge.for_rules(workspace, [each.rule for each in card.findings])),
            preferences=preferences.current(workspace),
        )
        return inputs, _case(workspace, inputs, found, card)


def reassess(workspace: Workspace, inputs: RunInputs) -> Assessment:
    with workspace.reading() as db:
        book = reviewing.rulebook(workspace, inputs.versions.settings)
        return assess(charts.load(db, inputs.gate.state_version), inputs.gate, book)


def reopen(workspace: Workspace, inputs: RunInputs) -> Case | None:
    """None if the rules have changed since, so that the same inputs no longer give that card."""
    found = reassess(workspace, inputs)
    if isinstance(card := found.outcome, DecisionCandidate) and card.id == inputs.candidate:
        return _case(workspace, inputs, found, card)
    return None


def _case(
    workspace: Workspace, inputs: RunInputs, found: Assessment, card: DecisionCandidate
) -> Case:
    book = reviewing.rulebook(workspace, inputs.versions.settings)
    memories = inputs.gate.rulings, inputs.guidance, inputs.preferences

    def documents() -> list[Document]:
        return indexing.read_documents(workspace, inputs.patient)[1]

    return Case(found.snapshot, card, book, *memories, inputs.workflow, inputs.trigger, documents)


def cohorts(chart: Snapshot) -> frozenset[str]:
    active = filter(chart.continues, chart.every(Problem))
    return frozenset(codes.key for problem in active for codes in sets_of(problem.what))
