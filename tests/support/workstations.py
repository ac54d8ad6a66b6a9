"""A person at a workstation, for tests of what is written to an EHR."""

import base64
import json
import os
from contextlib import contextmanager

from app import pushing
from app.cards import deciding, reviewing
from app.workspace import Workspace
from engine.cards.outcomes import DecisionCandidate
from tests.support.importing import Practice


class Workstation(Practice):
    def card(self, patient="p1"):
        """None if the patient has no card."""
        reviewing.refresh(self.workspace, patient)
        outcome = self.assessment(patient).outcome
        return outcome if isinstance(outcome, DecisionCandidate) else None

    def draft(self, patient="p1", steps=None, comment=""):
        return deciding.draft(self.workspace, self.card(patient).id, steps, comment)

    def approve(self, patient="p1", steps=None, comment=""):
        deciding.approve(self.workspace, approval := self.draft(patient, steps, comment))
        return approval

    def push(self):
        return [str(item.state) for item in pushing.push(self.workspace)]

    def items(self):
        return pushing.items(self.workspace, limit=10_000)

    def states(self):
        return [str(item.state) for item in self.items()]

    def set_aside(self, patient="p1"):
        return [each.why for each in self.assessment(patient).outcome.set_aside]


@contextmanager
def workstation(folder, name, clock):
    (folder / "workspace").mkdir(parents=True)
    with Workspace(folder / "workspace", os.urandom(32), synthetic=False, clock=clock) as opened:
        opened.name_owner(name)
        yield Workstation(opened, folder / "files")


def words_of(note):
    resource = json.loads(note) if isinstance(note, bytes) else note
    return base64.b64decode(resource["content"][0]["attachment"]["data"]).decode()
