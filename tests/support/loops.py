"""A practice in which steps are approved, days pass and records arrive."""

from app.cards import deciding, reviewing
from app.loops import following, overview, working
from app.runtime import controls
from engine.findings.steps import Step, Verb, order, refer
from engine.terminology import CODE, LAB
from store.cards import loops, outbox
from tests.support import fhir

A1C = order(LAB.a1c)
NEPHROLOGY = refer(CODE.nephrology)
STATIN = Step(Verb.START, "Start atorvastatin", ("atorvastatin",))
VISIT = Step(Verb.ASSESS, "Book a follow-up visit at the first opening")


def slot(id, days, hour=10, **fields):
    times = {k: f"{fhir.ago(-days)}T{hour}:{m}:00Z" for k, m in (("start", "00"), ("end", "20"))}
    schedule = {"reference": "Schedule/s1", "display": "Dr. Oh"}
    return (
        {"resourceType": "Slot", "id": id, "status": "free", "schedule": schedule} | times | fields
    )


def dispense(drug, days, status="completed"):
    fields = {"medicationCodeableConcept": fhir.coded(text=drug), "whenHandedOver": fhir.ago(days)}
    return fhir.resource("MedicationDispense", status=status, **fields)


def caregiver(consented=True):
    person = fhir.resource("RelatedPerson", link="patient", id="r1", name=[{"text": "Nora Lee"}])
    provision = {"type": "permit", "actor": [{"reference": {"reference": "RelatedPerson/r1"}}]}
    consent = fhir.resource("Consent", link="patient", status="active", provision=provision)
    return (person, consent) if consented else (person,)


class Office:
    def __init__(self, practice, clock):
        self.practice, self.workspace, self.clock = practice, practice.workspace, clock

    def admit(self, *records, id="p1"):
        """With a high LDL, whose card allows 14 days, unless other records are given."""
        records = records or (fhir.observation("ldl", 220, days=1, of=id),)
        self.practice.bundle(fhir.patient(id), *records)
        reviewing.refresh(self.workspace)

    def approve(self, *steps, id="p1"):
        """The card's own steps, or these instead. Returns the first open loop's id."""
        if id not in self.practice.charts():
            self.admit(id=id)
        card = self.practice.assessment(id).outcome
        deciding.approve(self.workspace, deciding.draft(self.workspace, card.id, steps or None))
        return next((row.loop.id for row in overview.of_patient(self.workspace, id)), None)

    def learn(self, *records):
        assert self.practice.lines(*records).complete
        reviewing.refresh(self.workspace)
        following.follow(self.workspace)

    def wait(self, days):
        self.clock.advance(days=days)
        following.follow(self.workspace)

    def record(self, id, did, note="", day=None):
        return working.record(self.workspace, id, did, note, day).standing

    def standing(self, id):
        return working.find(self.workspace, id).standing

    def state(self, id):
        return str(self.standing(id).state)

    def named(self, title, patient="p1"):
        rows = loops.of_patient(self.workspace.db, patient)
        return next(row.loop.id for row in rows if row.loop.title == title)

    def says(self, id, shows):
        return [each.says for each in overview.opened(self.workspace, id).showing(shows)]

    def switch(self, scope, target="", stopped=True):
        controls.set_switch(self.workspace, scope, target, stopped, "A drill")
        following.follow(self.workspace)

    def deliveries(self, patient="p1"):
        return [each.state for each in outbox.of_patient(self.workspace.db, patient)]
