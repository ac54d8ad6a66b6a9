"""Assemble charts from the current records, and note what each is known to lack."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, partial

from sqlite_utils import Database

from app.progress import Progress, quietly
from engine.chart import KINDS, Chart
from engine.facts import AnyFact, Patient, Prescription, Product
from engine.identity import blend
from engine.terminology.glossary import Glossary
from store import charts, imports, people, records, terms
from store.imports import Loss


def touched_by_losses(db: Database, earlier: set[Loss], arrived: Iterable[str] = ()) -> set[str]:
    """The patients for whom something has become unreadable, or readable again."""
    now = imports.losses(db)
    subjects = {loss.subject for loss in earlier ^ now}
    if "" in subjects:
        return {state.patient for state in charts.states(db)}
    return charts.affected_by(db, subjects) | set(arrived if now else ())


def rebuild(db: Database, patients: Collection[str], progress: Progress = quietly) -> None:
    lost: dict[str, list[Loss]] = defaultdict(list)
    for loss in imports.losses(db):
        lost[loss.subject].append(loss)

    @cache
    def product(source: str) -> Product | None:
        return next(
            (f for f in records.current_facts(db, [[source]]) if isinstance(f, Product)), None
        )

    meanings = {key: mapping.meaning for key, mapping in terms.mappings(db).items()}
    glossary = Glossary(meanings, partial(terms.drug_name, db))
    leads = sorted(people.leads_of(db, patients))
    for done, id in enumerate(leads):
        progress("Building charts", done / len(leads))
        names = charts.names_of(db, id)
        facts: list[AnyFact] = []
        current = records.current_facts(db, names)
        own_products = {fact.source: fact for fact in current if type(fact) is Product}
        for fact in current:
            if type(fact) is Prescription and fact.product:
                charts.note_products(db, id, [fact.product])
                drug = own_products.get(fact.product) or product(fact.product)
                facts.append(fact.of_product(drug) if drug else fact)
            elif type(fact) is not Product and type(fact) is not Patient:
                facts.append(fact)
        facts, uses = glossary.apply(facts)
        terms.note_uses(db, id, uses)
        covered, whole_at = imports.coverage(db, id)
        damaged = {loss.kind for each in names for name in each for loss in lost[name]}
        # What was lost with no telling whose may be theirs, unless their whole record came since.
        damaged |= {loss.kind for loss in lost[""] if loss.import_number > whole_at}
        lead, *others = people.records_of(db, id)
        patient = blend(lead, others)
        charts.save(db, Chart.of(patient, facts, KINDS.keys() - covered, damaged))
