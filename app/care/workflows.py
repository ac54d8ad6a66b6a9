"""Make a draft from one patient's chart, and have a model reword it."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from math import inf
from time import monotonic

from msgspec import Struct
from msgspec.structs import replace

from app import evidence, models
from app.cards import preferences, reviewing
from app.errors import Refused
from app.evidence import indexing
from app.loops import overview as loops
from app.runtime import cases, controls, directory
from app.workspace import Workspace
from engine.access import Permission
from engine.agents import control
from engine.agents.contracts import Assessment, Claim, Conduct, Draft, DraftKind
from engine.agents.control import Effect
from engine.agents.manifests import Lifecycle, Manifest, Role
from engine.agents.switches import Use
from engine.facts import Patient
from engine.findings.steps import Step
from engine.findings.verdicts import Tier
from engine.inference import ModelFailed
from engine.workflows import all_workflows
from engine.workflows.paper import Paper
from engine.workflows.rewording import reworded
from engine.workflows.workflow import Request, Searched, Unsuitable, Workflow
from store.cards import decisions

# A plan that was approved longer ago is no longer news to the patient.
_PLAN_LASTS = timedelta(7)


class Drafted(Struct, frozen=True):
    workflow: str
    about: str
    patient: Patient
    paper: Paper
    # To copy or to send. A message has this clinician's greeting and sign-off.
    text: str
    # The card, or the lack of one, that stood when it was made.
    outcome: str
    cohorts: frozenset[str]
    # A model could now be asked to write its opening.
    can_reword: bool = False


def draft(workspace: Workspace, name: str, patient: str, about: str = "") -> Drafted:
    """From the template, so it never waits for a Writer. Only a search may use a model."""
    workflow = named(name)
    workspace.viewed(f"a draft {name}", patient)
    with workspace.reading():
        found = reviewing.assessment(workspace, patient, explain=True)[1]
        book, approved = reviewing.rulebook(workspace), _lately_approved(workspace, patient)
        held = loops.on_hold(loops.of_patient(workspace, patient), found.snapshot)
    request = Request(found, book, about, approved, partial(_search, workspace, patient), held)
    try:
        paper = workflow.draft(request)
    except Unsuitable as why:
        raise Refused(str(why)) from None
    text, among = _text(workspace, workflow, paper), cases.cohorts(found.snapshot)
    can_reword = bool(workflow.prompt and not paper.verbatim and models.serving().reasoner)
    patient_record = found.snapshot.patient
    return Drafted(name, about, patient_record, paper, text, found.outcome.id, among, can_reword)


def reword(workspace: Workspace, plain: Drafted) -> Drafted:
    """With a model's opening, if one serves and what it says passes; otherwise as it was."""
    workspace.require(Permission.COORDINATE)
    workflow, serving = named(plain.workflow), models.serving()
    writers = [each for each in (serving.reasoner, serving.fallback) if each]
    if not plain.can_reword:
        return plain
    if why := _why_stopped(workspace, workflow, plain.cohorts):
        paper = replace(plain.paper, cautions=(*plain.paper.cautions, f"No model was asked. {why}"))
    else:
        censor = partial(_objection, workspace, workflow, plain.cohorts)
        with models.watched(_deadline(workspace, workflow)):
            paper = reworded(plain.paper, workflow, plain.about, writers, censor)
    if paper.model:
        detail = f"{plain.workflow}, by {paper.model} with {paper.prompt_version}"
        workspace.audit("had a model word a draft", plain.patient.id, detail)
    return replace(plain, paper=paper, text=_text(workspace, workflow, paper), can_reword=False)


def named(name: str) -> Workflow:
    if name not in all_workflows():
        raise Refused(f"There is no draft “{name}”; choose one of {', '.join(all_workflows())}")
    return all_workflows()[name]


def _search(workspace: Workspace, patient: str, question: str) -> Searched:
    """Waits for the documents to be read, but not for a long chart to be embedded."""
    while not (found := evidence.find(workspace, patient, question, 20, wait=False)).ready:
        indexing.shelved(workspace, patient)
    return Searched(found.passages, found.documents, found.by_meaning)


def _lately_approved(workspace: Workspace, patient: str) -> list[Step]:
    since = workspace.now() - _PLAN_LASTS
    plans = (each for each in decisions.of_patient(workspace.db, patient) if each.at >= since)
    return [step for each in plans for step in each.steps]


def _text(workspace: Workspace, workflow: Workflow, paper: Paper) -> str:
    if not workflow.is_message:
        return paper.as_text(cited=not workflow.for_patient)
    own = preferences.current(workspace)
    return "\n\n".join(filter(None, [own.greeting, paper.as_letter(), own.sign_off]))


def _governors(workspace: Workspace, workflow: Workflow) -> list[Manifest]:
    """The Grounding Reviewer, and then the workflow's own agent if it has one."""
    known = directory.manifests(workspace)
    return [m for m in known if m.role is Role.GROUNDING] + [
        m for m in known if m.id == workflow.agent
    ]


def _deadline(workspace: Workspace, workflow: Workflow) -> Callable[[], None]:
    """With no agent of its own, a workflow has only the limit that every call to a model has."""
    own = (m.timeout_seconds for m in _governors(workspace, workflow) if m.id == workflow.agent)
    due = monotonic() + next(own, inf)

    def check() -> None:
        if monotonic() > due:
            raise ModelFailed("It ran out of time")

    return check


def _why_stopped(workspace: Workspace, workflow: Workflow, cohorts: frozenset[str]) -> str:
    for agent in _governors(workspace, workflow):
        if agent.lifecycle is not Lifecycle.ACTIVE:
            return f"{agent.name} is {agent.lifecycle.words}"
        if agent.role is Role.GROUNDING and (why := controls.why_no_grounding(workspace, agent.id)):
            return why
    uses = (Use(cohorts, workflow.agent, tool) for tool in ("", *agent.tools))
    return next(filter(None, (controls.why_stopped(workspace, each) for each in uses)), "")


def _objection(
    workspace: Workspace, workflow: Workflow, cohorts: frozenset[str], claims: Sequence[Claim]
) -> str:
    """A person reviews every draft, so only a policy to pause or block stands in its way."""
    agent = _governors(workspace, workflow)[-1]
    messages = tuple(Draft(DraftKind.MESSAGE, each) for each in claims if workflow.for_patient)
    said = Assessment(tuple(claims), drafts=messages)
    met = {Conduct.FROM_A_MODEL, *control.conduct(said, agent, Tier.ROUTINE)}
    for policy in (each for each in controls.policies(workspace) if each.condition in met):
        forbids = policy.enabled and policy.effect in (Effect.PAUSE, Effect.BLOCK)
        if forbids or policy.condition in agent.boundaries:
            return policy.title
    # A switch may have been set while the model was writing.
    return _why_stopped(workspace, workflow, cohorts)
