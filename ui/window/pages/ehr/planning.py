"""The dialog that chooses whom to pull, how, and how often."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app import pulling
from engine.intake.pulls import Plan
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Choice, field
from ui.window.kit.parts import column, label, row
from ui.window.kit.theme import Type
from ui.window.pages.ehr.connecting import headed
from ui.window.session import Session
from ui.wording.pulls import often

_WHOM = {"all": "All patients", "group": "A Group", "practitioner": "One practitioner's"}
_METHODS = {"search": "Search", "export": "Bulk export"}
_MINUTES = (15, 30, 60, 240, 1440, 0)


class PlanDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, plan: Plan) -> None:
        super().__init__(parent, "What to pull")
        self._session = session
        self.whom, self.method = Choice("Patients", _WHOM), Choice("Method", _METHODS)
        minutes = dict.fromkeys((*_MINUTES, plan.every_minutes))
        self.every = Choice("How often", {each: often(each) for each in minutes})
        self.id = field(
            "FHIR id", plan.group or plan.practitioner, "As the EHR's administrator gave it"
        )
        whom = "group" if plan.group else "practitioner" if plan.practitioner else "all"
        for box, key in (
            (self.whom, whom),
            (self.method, plan.method),
            (self.every, plan.every_minutes),
        ):
            box.setCurrentIndex(box.findData(str(key)))
        advice = (
            "Search works with most EHRs. Bulk export suits a large panel, and usually needs "
            "Backend Services. Pulls run by themselves only while Praxis is open."
        )
        body = column(
            row(headed("Patients", self.whom), headed("FHIR id", self.id)),
            row(headed("Method", self.method), headed("How often", self.every)),
            label(advice, Type.SMALL, "muted"),
            gap=12,
        )
        self.lay_out(body, "Save", self._save)
        self.whom.currentIndexChanged.connect(self._adapt)
        self._adapt()

    def _adapt(self) -> None:
        self.id.setEnabled(self.whom.currentData() != "all")

    def _save(self) -> None:
        whom, id = self.whom.currentData(), self.id.text().strip()
        if whom != "all" and not id:
            self.complain("Give the FHIR id, or choose all patients")
            return
        named = {} if whom == "all" else {whom: id}
        plan = Plan(self.method.currentData(), every_minutes=int(self.every.currentData()), **named)
        save = partial(pulling.set_plan, self._session.workspace, plan)
        self.submit(self._session.bridge, save, lambda _: self._session.say("Saved"))
