"""Everything that one of an agent's remarks rests on."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.care import patients
from app.workspace import Workspace
from engine.agents.conclusion import Remark
from engine.agents.contracts import Passage
from engine.facts import Patient
from engine.findings.verdicts import Evidence
from engine.views.printouts import naming
from ui.window.card.citations import citations
from ui.window.dialogs.base import Dialog
from ui.window.dialogs.source import open_source
from ui.window.kit.parts import STRETCH, column, label, panel, section
from ui.window.kit.theme import Type
from ui.window.session import Session


def open_grounds(parent: QWidget, session: Session, patient: Patient, remark: Remark) -> None:
    def show(records: list[Evidence]) -> None:
        dialog = Dialog(parent, "What this rests on", naming(patient), width=680)
        read = (_passage(each) for each in remark.passages if each.text != remark.text)
        opening = partial(open_source, parent, session, patient.id)
        content = column(
            section(f"{remark.by} says", label(remark.text, Type.STRONG)),
            section("What it read", *read),
            section("Records", *citations(records, opening), gap=2),
            STRETCH,
            gap=16,
        )
        dialog.lay_out(dialog.scrolling(content))
        dialog.open()

    session.bridge.query("source", partial(_records, session.workspace, patient.id, remark), show)


def _passage(passage: Passage) -> QWidget:
    return panel(column(label(passage.text), margins=(12, 8, 12, 9)), "well")


def _records(workspace: Workspace, patient: str, remark: Remark) -> list[Evidence]:
    found = []
    for source in dict.fromkeys(each for passage in remark.passages for each in passage.sources):
        facts = patients.source_record(workspace, patient, source).facts or [("A record", "")]
        found.append(Evidence(source, "; ".join(says for says, _ in facts[:3]), facts[0][1]))
    return found
