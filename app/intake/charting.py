"""Assemble charts from the current records, and note what each is known to lack."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache, partial
from itertools import islice

from sqlite_utils import Database

from app.progress import Progress, quietly
from engine.chart import KINDS, RESULT_PARTS, Chart
from engine.facts import AnyFact, Patient, Prescription, Product, Result
from engine.intake.extents import LABORATORY, Extent, of_feed
from engine.intake.identity import blend, is_from_file
from engine.intake.twins import without_twins
from engine.terminology.glossary import Glossary
from store.intake import charts, imports, people, pulls, records, terms
from store.intake.imports import Loss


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

    def with_products(id: str, facts: list[AnyFact]) -> list[AnyFact]:
        own = {fact.source: fact for fact in facts if type(fact) is Product}
        clinical: list[AnyFact] = []
        for fact in facts:
            if type(fact) is Prescription and fact.product:
                charts.note_products(db, id, [fact.product])
                drug = own.get(fact.product) or product(fact.product)
                clinical.append(fact.of_product(drug) if drug else fact)
            elif type(fact) is not Product and type(fact) is not Patient:
                clinical.append(fact)
        return clinical

    meanings = {key: mapping.meaning for key, mapping in terms.mappings(db).items()}
    glossary = Glossary(meanings, partial(terms.drug_name, db))
    leads = sorted(people.leads_of(db, patients))
    for done, id in enumerate(leads):
        progress("Building charts", done / len(leads))
        names = charts.names_of(db, id)
        witnesses = [with_products(id, facts) for facts in records.by_witness(db, names)]
        glossed, uses = glossary.apply([fact for facts in witnesses for fact in facts])
        rest = iter(glossed)
        facts = without_twins([[*islice(rest, len(each))] for each in witnesses])
        terms.note_uses(db, id, uses)
        covered, whole_at = imports.coverage(db, id)
        damaged = {loss.kind for each in names for name in each for loss in lost[name]}
        # What was lost with no telling whose may be theirs, unless their whole record came since.
        damaged |= {loss.kind for loss in lost[""] if loss.import_number > whole_at}
        lead, *others = people.records_of(db, id)
        ids = [each.id for each in (lead, *others)]
        for short, barred in pulls.doubts(db, ids).values():
            stand_ins = _standing_in(db, barred, ids, facts)
            damaged |= short - stand_ins.keys()
            covered -= {*stand_ins, *[LABORATORY] * ("Result" in stand_ins)}
            covered.update(*stand_ins.values())
        if all(is_from_file(each.id) for each in (lead, *others)):
            covered.add("Message")  # No EHR knows them, so there is no feed that could have failed.
        lacks, parts, extents = _lacking(covered)
        patient = blend(lead, others)
        charts.save(db, Chart.of(patient, facts, lacks, damaged, parts, extents))
        if others:
            people.inherit_watch(db, id)


def _standing_in(
    db: Database, barred: set[str], ids: list[str], facts: Iterable[AnyFact]
) -> dict[str, set[str]]:
    """For each kind that the EHR keeps back and files supply, what those files cover."""
    if not (barred and (from_files := [*filter(is_from_file, ids)])):
        return {}
    filed = imports.covered_for(db, from_files)
    found = {kind: {word for word in filed if word.partition(":")[0] == kind} for kind in barred}
    if "Result" in barred:
        # By their dates, since the EHR may hold newer ones than any document does.
        lists = {word for word in filed if word.startswith(f"{LABORATORY}:")}
        found["Result"] = {*lists, *map(str, of_feed(f for f in facts if type(f) is Result))}
    return {kind: words for kind, words in found.items() if words}


def _lacking(covered: set[str]) -> tuple[set[str], set[str], list[Extent]]:
    """The kinds that no source covers, the parts of results that none does, and lists' extents."""
    whole = covered | {LABORATORY} if "Result" in covered else covered
    listed = (Extent.parse(word) for word in covered if ":" in word)
    extents = [each for each in listed if each.kind not in whole]
    covered = covered | {each.kind for each in extents}
    if LABORATORY in covered and "Result" not in covered:
        return KINDS.keys() - covered - {"Result"}, RESULT_PARTS.keys() - covered, extents
    return KINDS.keys() - covered, set(), extents
