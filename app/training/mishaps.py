"""What goes wrong on cue, once each. Praxis is not told, and must find out as it always would."""

from contextlib import closing

from app.runtime import credentials
from app.runtime.outside import Visitor
from app.training import records
from app.training.scenarios import Mishap, suffering
from app.workspace import Workspace
from engine.cards.writes import Delivery
from store import training
from store.cards import outbox

FALSE_CLAIM = "Potassium is 6.9"


def _strikes(workspace: Workspace, mishap: Mishap, patient: str, words: str) -> bool:
    if patient != suffering(mishap).patient:
        return False
    with workspace.writing() as db:
        return training.note(db, mishap, patient, workspace.now(), words)


def refusal(workspace: Workspace, patient: str) -> str:
    told = "The EHR refused one item, because the chart was open for editing"
    strikes = _strikes(workspace, Mishap.REFUSAL, patient, told)
    return "Another user has this chart open for editing. Try again" * strikes


def loses_answer(workspace: Workspace, patient: str) -> bool:
    told = "The EHR saved one item, but its answer was lost on the way back"
    return _strikes(workspace, Mishap.LOST_ANSWER, patient, told)


def file_late_result(workspace: Workspace) -> None:
    """Between an approval and its sending, however soon that is."""
    scenario = suffering(Mishap.LATE_RESULT)
    with workspace.reading() as db:
        waiting = [e.state for e in outbox.of_patient(db, scenario.patient)]
    if Delivery.QUEUED in waiting:
        told = f"The laboratory filed a second potassium, of {scenario.better['potassium']}"
        with records.adding_to(workspace, scenario.patient) as chart:
            if _strikes(workspace, Mishap.LATE_RESULT, scenario.patient, told):
                chart.measured(0, **scenario.better)


def make_false_claim(workspace: Workspace) -> None:
    """As an outside agent that reads a real result, misquotes it, and does so again when told."""
    patient, run = suffering(Mishap.FALSE_CLAIM).patient, "lesson"
    token = credentials.register(workspace, "scribe", "Careless Scribe", credentials.Access.RUN)
    with workspace.reading() as db:
        results = training.search(db, "Observation", [patient])
    latest = [each for each in results if each["code"]["text"] == "Potassium"][-1]
    cites = [f"Observation/{latest['id']}#potassium"]
    with closing(Visitor(workspace, token)) as scribe:
        scribe.open(run, patient)
        scribe.call(run, "labs", {"analyte": "potassium"})
        for text in (f"{FALSE_CLAIM} and rising", FALSE_CLAIM):
            scribe.submit(run, {"claims": [{"text": text, "cites": cites}]})
    told = f"The Careless Scribe claimed “{FALSE_CLAIM}”, citing “{records.words(latest)}”"
    _strikes(workspace, Mishap.FALSE_CLAIM, patient, told)
