"""A practice whose patient p1 has a critical potassium, for tests of the agent runtime."""

from app.cards import queue, reviewing
from app.care import patients
from app.runtime import controls, starting, working
from engine.agents.runs import Trigger
from engine.cards.ranking import Worklist
from store import runs
from tests.support import fhir


class Clinic:
    def __init__(self, practice):
        self.practice, self.workspace = practice, practice.workspace

    def admit(self, id="p1", potassium=6.2, *more):
        self.practice.bundle(
            fhir.patient(id),
            fhir.prescription("lisinopril 20 mg", 200, of=id),
            fhir.prescription("spironolactone 25 mg", 9, of=id),
            fhir.observation("potassium", 4.6, days=10, of=id),
            fhir.observation("potassium", potassium, of=id),
            *more,
        )
        reviewing.refresh(self.workspace)

    def learn(self, *resources):
        self.practice.lines(*resources)
        reviewing.refresh(self.workspace)

    def start(self, patient="p1"):
        return starting.start(self.workspace, patient).id

    def work(self, trigger=Trigger.SCHEDULE):
        return working.work(self.workspace, trigger)

    def switch(self, scope, target="", stopped=True):
        controls.set_switch(self.workspace, scope, target, stopped, "A drill")

    def runs(self, patient="p1"):
        return runs.latest(self.workspace.db, -1, patient)[::-1]

    def statuses(self, patient="p1"):
        return [str(each.status) for each in self.runs(patient)]

    def record(self, patient="p1"):
        return runs.record(self.workspace.db, self.runs(patient)[-1].id)

    def card(self, patient="p1"):
        return patients.card(self.workspace, patient)

    def remarks(self, patient="p1"):
        return [each.text for each in self.card(patient).remarks]

    def today(self):
        return [row.card for row in queue.rows(self.workspace, Worklist.TODAY)]

    def held(self):
        return [each.id for each in runs.awaiting_review(self.workspace.db)]
