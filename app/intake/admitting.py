"""Keep one chart a person, whichever sources describe them."""

from collections.abc import Collection, Mapping

from sqlite_utils import Database

from app.workspace import Workspace
from engine.facts import Patient
from engine.intake import identity
from store.intake import charts, people, records

THE_EHR = "The EHR"


def admit(workspace: Workspace, described: Collection[str], merges: Mapping[str, str]) -> set[str]:
    """Takes in an import's patients and merges. Returns whose charts must be built again."""
    db, is_news, bereft = workspace.db, False, set[str]()
    merges = dict(merges)
    for id in described:
        if isinstance(patient := records.own_fact(db, f"Patient/{id}"), Patient):
            is_news |= people.describe(db, patient)
            if patient.replaced_by:
                merges[id] = patient.replaced_by.removeprefix("Patient/")
        else:
            bereft |= {each.id for each in people.records_of(db, people.lead_of(db, id))}
            people.forget(db, id)
            charts.retire(db, id)
    ruled = {frozenset((each.ruling.kept, each.ruling.other)) for each in people.rulings(db)}
    for other, kept in merges.items():
        if other != kept and {kept, other} not in ruled:
            people.rule(db, (kept, other), True, workspace.now(), THE_EHR)
            is_news = True
    return bereft | regroup(db) if is_news or bereft else set()


def regroup(db: Database) -> set[str]:
    """Returns whose charts must be built again."""
    known = people.everyone(db)
    rulings = [each.ruling for each in people.rulings(db)]
    grouping = identity.group((patient for patient, _ in known), rulings)
    left = {patient.id: lead for patient, lead in known if grouping.leads[patient.id] != lead}
    people.set_leads(db, {id: grouping.leads[id] for id in left})
    people.set_questions(db, grouping.questions)
    for id, lead in left.items():
        if id == lead:
            charts.retire(db, id)
    return {*left, *left.values()}
