"""List what Praxis does not recognize, let a person say what it is, and load RxTerms."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from app.cards import reviewing
from app.errors import Refused
from app.intake import charting
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.facts import Concept, Result
from engine.terminology import options
from engine.terminology.glossary import Meaning
from engine.terminology.lab_names import Sent
from engine.terminology.options import Option
from engine.terminology.unrecognized import Kind, Term
from store import config
from store.intake import charts, records, terms
from store.intake.terms import Frequency, Mapping
from sync import rxterms

_RELEASE = "rxterms"
_SAMPLED_CHARTS = 8


class Entry(Struct, frozen=True):
    term: Term
    seen: Frequency
    mapping: Mapping | None


class Suggested(Struct, frozen=True):
    """What a term may be, and for a result, some of the values that it was judged by."""

    options: list[Option] = []
    sent: list[Sent] = []


class Changed(Struct, frozen=True):
    """`meaning` is None after a withdrawal. `patients` is how many charts were assembled again."""

    term: Term
    meaning: Meaning | None
    patients: int


class Loaded(Struct, frozen=True):
    release: str
    names: int
    # Terms that have left the list.
    recognized: int


def entries(workspace: Workspace) -> list[Entry]:
    """What the most patients have comes first, and what has been mapped comes last."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        known, seen, mapped = terms.known(db), terms.frequencies(db), terms.mappings(db)
    found = (
        Entry(known[key], seen.get(key, Frequency()), mapped.get(key))
        for key in seen.keys() | mapped.keys()
    )
    return sorted(found, key=_order)


def suggestions(workspace: Workspace, entry: Entry) -> Suggested:
    workspace.require(Permission.CHARTS)
    term, sent = entry.term, list[Sent]()
    if term.kind is Kind.RESULT:
        with workspace.reading() as db:
            for patient in sorted(terms.patients_with(db, [term.key]))[:_SAMPLED_CHARTS]:
                sent += (
                    (fact.value, fact.unit)
                    for fact in records.current_facts(db, charts.names_of(db, patient))
                    if isinstance(fact, Result) and fact.what == term.what
                )
    sent = sent or [(None, unit) for unit in entry.seen.units if unit]
    return Suggested(options.suggest(term, sent), sent)


def _order(entry: Entry) -> tuple[bool, int, int, str, str]:
    seen, term = entry.seen, entry.term
    return bool(entry.mapping), -seen.patients, -seen.records, str(term.what).casefold(), term.key


def map_term(
    workspace: Workspace,
    key: str,
    names: Sequence[str],
    unit: str = "",
    progress: Progress = quietly,
) -> Changed:
    """`names` are options' names or codes. With none, the term is nothing that Praxis checks."""
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        term = _term(workspace, key)
        meaning = _meaning([_option(term.kind, name) for name in names], unit.strip())
        terms.add_mapping(db, key, meaning, workspace.user, workspace.now())
        workspace.audit("mapped a term", detail=f"{term.kind} “{term.what}” ({key}): {meaning}")
        return Changed(term, meaning, _reassemble(workspace, [key], progress))


def unmap_term(workspace: Workspace, key: str, progress: Progress = quietly) -> Changed:
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        term = _term(workspace, key)
        if key not in terms.mappings(db):
            raise Refused(f"“{term.what}” is not mapped")
        terms.add_mapping(db, key, None, workspace.user, workspace.now())
        workspace.audit("withdrew a mapping", detail=f"{term.kind} “{term.what}” ({key})")
        return Changed(term, None, _reassemble(workspace, [key], progress))


def load_rxterms(workspace: Workspace, path: Path, progress: Progress = quietly) -> Loaded:
    """Replaces any earlier release. A file that cannot be read to its end changes nothing."""
    workspace.require(Permission.TUNE)
    if not path.is_file():
        raise Refused(f"Not a file: {path}")
    with workspace.writing() as db:
        progress("Reading RxTerms", 0)
        try:
            with rxterms.release(path) as (release, names):
                count = terms.replace_drug_names(db, names)
        except rxterms.NotRxTerms as error:
            raise Refused(str(error)) from None
        config.put(db, _RELEASE, release)
        workspace.audit("loaded RxTerms", detail=f"{release}, {count} names")
        before = terms.frequencies(db).keys()
        drugs = [
            key
            for key, term in terms.known(db).items()
            if any(code.startswith("rxnorm:") for code in term.what.codes)
        ]
        _reassemble(workspace, drugs, progress)
        return Loaded(release, count, len(before - terms.frequencies(db).keys()))


def rxterms_release(workspace: Workspace) -> str:
    with workspace.reading() as db:
        return config.get(db, _RELEASE, str) or ""


def _reassemble(workspace: Workspace, keys: Collection[str], progress: Progress) -> int:
    patients = terms.patients_with(workspace.db, keys)
    charting.rebuild(workspace.db, patients, progress)
    reviewing.refresh(workspace, progress=progress)
    return len(patients)


def _term(workspace: Workspace, key: str) -> Term:
    if term := terms.known(workspace.db).get(key):
        return term
    raise Refused(f"No unrecognized term has the key “{key}”")


def _option(kind: Kind, name: str) -> Option:
    match options.named(kind, name):
        case [only]:
            return only
        case []:
            near = options.search(kind, name) or options.suggest(
                Term("", kind, Concept((), (name,)))
            )
            hint = f". Did you mean {' or '.join(each.name for each in near[:4])}?" if near else ""
            raise Refused(f"“{name}” is no {kind} that Praxis knows{hint}")
        case several:
            which = ", ".join(f"“{each.code}” ({each.sort.lower()})" for each in several)
            raise Refused(f"“{name}” can mean several things. Give one of {which}")


def _meaning(chosen: Sequence[Option], unit: str) -> Meaning:
    chosen = list(dict.fromkeys(chosen))
    if len(chosen) > 1 and not all(each.is_drug for each in chosen):
        raise Refused("Only a drug can be mapped to several things")
    if unit:
        analyte = chosen[0].analyte if chosen else None
        if analyte is None:
            raise Refused("Only a measurement takes a unit")
        if analyte.standardize(1, unit) is None:
            raise Refused(f"Praxis cannot read {analyte.name} in “{unit}”")
    names = (" / ".join(each.name for each in chosen),) if chosen else ()
    return Meaning(Concept(tuple(each.code for each in chosen), names), unit)
