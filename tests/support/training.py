"""Training, built once and copied for each test, and a trainee's few moves."""

import shutil

import pytest

from app.cards import deciding, reviewing
from app.training import course, debrief, scenarios
from store.cards import loops, outbox

_built = []


@pytest.fixture
def training_folder(tmp_path_factory, clock):
    """Where Praxis looks for it."""
    if not _built:
        _built.append(tmp_path_factory.mktemp("built") / "training")
        course.enter(_built[0], clock=clock).close()
    return shutil.copytree(_built[0], course.folder())


@pytest.fixture
def trainee(training_folder, clock):
    with course.enter(training_folder, clock=clock) as workspace:
        yield Trainee(workspace)


class Trainee:
    """Patients go by their scenario's id."""

    def __init__(self, workspace):
        self.workspace = workspace

    def card(self, id):
        return reviewing.assessment(self.workspace, scenarios.named(id).patient)[1].outcome

    def approve(self, id, without="nothing"):
        card = self.card(id)
        steps = [each for each in card.steps if not each.text.startswith(without)]
        deciding.approve(self.workspace, deciding.draft(self.workspace, card.id, steps))

    def advance(self, days):
        course.advance(self.workspace, days)

    def loop(self, id, title):
        rows = loops.of_patient(self.workspace.db, scenarios.named(id).patient)
        return next(each for each in rows if each.loop.title.startswith(title))

    def outbox(self, id):
        return outbox.of_patient(self.workspace.db, scenarios.named(id).patient)

    def case(self, id):
        return next(c for c in debrief.cases(self.workspace) if c.scenario == scenarios.named(id))
