"""Everyone beyond Praxis: the prescriber, the pharmacy, the laboratory and the patients.

They act each morning on what the simulated EHR has been sent. An approval that never arrived
changes nothing.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from app.synthetic import drugs, free_slots, measures
from app.synthetic.drugs import Drug
from app.synthetic.measures import MEASURES
from app.training import records, scenarios
from app.training.records import Addendum, action_of, owner
from app.training.scenarios import Mishap
from app.workspace import Workspace
from engine.loops.acts import Did, standing
from engine.loops.goals import Kind, Loop
from engine.terminology import CODE, DRUG
from store import training
from store.cards import loops
from store.training import Json

# Days from when an order may be done until it is.
_WAITS = {"stat": 1, "urgent": 1, "routine": 3}
_REFERRAL_WAIT = 6
_PANELS = {
    measures.METABOLIC_PANEL["coding"][0]["code"]: measures.METABOLIC,
    CODE.blood_count.order.partition(":")[2]: measures.BLOOD_COUNT,
    CODE.lipid_panel.order.partition(":")[2]: measures.LIPIDS,
    MEASURES["egfr"].loinc: ("creatinine",),
}
_FORMULARY = [each for each in vars(drugs).values() if isinstance(each, Drug)]
_ENDINGS = {"Stop": ("stopped", "stopped"), "Hold": ("on-hold", "put on hold")}
_AFTER_A_HOLD = {Did.RESTARTED: ("active", "restarted"), Did.DISCONTINUED: _ENDINGS["Stop"]}
# The charts' own old orders stay as they were written.
_ONLY_OURS = ("Task", "ServiceRequest")
_AGREED = (Did.REACHED, Did.BOOKED_ELSEWHERE, Did.AUTHORIZED)


def open_for_the_day(workspace: Workspace) -> None:
    """Doing it twice on one day changes nothing more."""
    with workspace.writing() as db:
        offer_slots(workspace)
        for type, status, act in (
            ("Task", "requested", _Chart.prescribe),
            ("ServiceRequest", "active", _Chart.perform),
            ("MedicationRequest", "on-hold", _Chart.end_hold),
            ("Appointment", "booked", _Chart.attend),
        ):
            for each in training.search(db, type):
                if each["status"] == status and (action_of(each) or type not in _ONLY_OURS):
                    act(_Chart(workspace, owner(each)), each)


def offer_slots(workspace: Workspace) -> None:
    db, now = workspace.db, workspace.now()
    new = (e for e in free_slots(now.date()) if not training.get(db, e["resourceType"], e["id"]))
    training.put(db, "", now, new)


class _Chart:
    def __init__(self, workspace: Workspace, patient: str) -> None:
        self._workspace, self._db, self._patient = workspace, workspace.db, patient
        self._now, self._scenario = workspace.now(), scenarios.about(patient)

    def prescribe(self, task: Json) -> None:
        """Stops, holds and starts. Every other task is left open."""
        verb, _, rest = task["description"].partition(" ")
        if verb in _ENDINGS:
            status, done = _ENDINGS[verb]
            name = re.split(r"[^\w-]", rest)[0].lower()
            taken = (*self._held("MedicationRequest"), *self._held("MedicationStatement"))
            for each in taken:
                if each["status"] == "active" and name in records.words(each).lower():
                    self._set(each, status)
                    self._finish(task, "completed", f"In the EHR, {name} was {done}")
        elif verb == "Start" and (drug := self._stocked(task)):
            with records.adding_to(self._workspace, self._patient) as chart:
                chart.starts(drug, 0)
            self._finish(task, "completed", f"The pharmacy handed over {drug.code['text']}")

    def end_hold(self, prescription: Json) -> None:
        """Praxis does not write that decision, so the prescriber carries it out by hand."""
        drug = records.words(prescription)
        for goal, did in self._acts():
            names = (key.replace("_", " ") for key in goal.targets)
            if did in _AFTER_A_HOLD and (name := next((n for n in names if n in drug), "")):
                status, done = _AFTER_A_HOLD[did]
                self._finish(prescription, status, f"In the EHR, {name} was {done}")

    def _stocked(self, task: Json) -> Drug | None:
        goal = self._goal(task)
        names = [name for key in goal.targets for name in DRUG[key].ingredients] if goal else []
        return next((d for d in _FORMULARY if any(n in d.code["text"] for n in names)), None)

    def perform(self, order: Json) -> None:
        goal = self._goal(order)
        is_referral = goal is not None and goal.kind is Kind.REFERRAL
        wait = _REFERRAL_WAIT if is_referral else _WAITS[order["priority"]]
        due = date.fromisoformat(order["occurrencePeriod"]["start"]) + timedelta(wait)
        if self._now.date() < due or not self._turns_up():
            return
        code = next((each["code"] for each in order["code"].get("coding", ())), "")
        tests = _PANELS.get(code) or [key for key, each in MEASURES.items() if each.loinc == code]
        with records.adding_to(self._workspace, self._patient) as chart:
            if levels := self._levels(chart, tests):
                results = list(chart.measured(0, **levels).values())
                if len(tests) > 1:
                    members = [{"reference": f"Observation/{each['id']}"} for each in results]
                    chart.report(0, order["code"], result=members)
                told = f"The laboratory reported: {'; '.join(map(records.words, results))}"
            else:
                name = re.sub("^Refer for (?:an? )?", "", order["code"]["text"])
                chart.underwent(0, order["code"] | {"text": name})
                told = f"Done, with no findings simulated: {name}"
        self._finish(order, "completed", told)

    def _levels(self, chart: Addendum, tests: Sequence[str]) -> dict[str, float]:
        """As the scenario says, or else as they last were."""
        results = sorted(self._held("Observation"), key=lambda each: each["effectiveDateTime"])
        last = {e["code"]["text"]: e["valueQuantity"] for e in results if "valueQuantity" in e}
        known = {key: last[m.name]["value"] for key, m in MEASURES.items() if m.name in last}
        levels = chart.body.usual | known
        if scenario := self._scenario:
            tasks = (each["description"] for each in self._held("Task"))
            is_treated = not scenario.remedy or any(e.startswith(scenario.remedy) for e in tasks)
            levels |= scenario.better if is_treated else scenario.worse
        return {key: levels[key] for key in tests if key in levels}

    def _turns_up(self) -> bool:
        if not (self._scenario and self._scenario.mishap is Mishap.NO_SHOW):
            return True
        return any(did in _AGREED for _, did in self._acts())

    def _acts(self) -> Iterator[tuple[Loop, Did]]:
        for *_, goal in loops.goals(self._db, self._patient):
            yield from ((goal, act.did) for act in standing(loops.acts(self._db, goal.id)))

    def attend(self, appointment: Json) -> None:
        if date.fromisoformat(appointment["start"][:10]) < self._now.date():
            with records.adding_to(self._workspace, self._patient) as chart:
                chart.came(appointment["start"], appointment["end"])
            self._finish(appointment, "fulfilled", "The patient came to the visit")

    def _goal(self, sent: Json) -> Loop | None:
        """What the words of an order or a task mean, which a person would simply read."""
        goals = loops.goals(self._db, self._patient)
        return next((goal for *_, goal in goals if goal.action == action_of(sent)), None)

    def _held(self, type: str) -> list[Json]:
        return training.search(self._db, type, [self._patient])

    def _set(self, resource: Json, status: str) -> None:
        training.put(self._db, self._patient, self._now, [resource | {"status": status}])

    def _finish(self, resource: Json, status: str, told: str) -> None:
        self._set(resource, status)
        training.note(self._db, resource["id"], self._patient, self._now, told)
