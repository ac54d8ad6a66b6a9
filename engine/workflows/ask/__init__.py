"""A question answered with the chart's own words, or told that nothing was found."""

from collections.abc import Iterator, Sequence

from engine.agents.models import prompts
from engine.dates import spell
from engine.extraction.documents import Passage
from engine.facts import (
    Allergy,
    Fact,
    Order,
    Problem,
    Procedure,
    Report,
    Result,
    Setting,
    Vaccination,
    Visit,
)
from engine.findings.evidence import describe
from engine.findings.verdicts import Evidence
from engine.terminology import LAB, DrugClass
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens
from engine.text import count, excerpt, listed
from engine.workflows import extracts
from engine.workflows.ask.question import Question, stems
from engine.workflows.extracts import untagged
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.workflow import Request, Unsuitable, Workflow

_FEW, _MOST = 4, 8
_ALLERGY = r"\ballerg|\bintoleran"
_KINDS = (Problem, Procedure, Report, Result, Vaccination, Order, Allergy, Visit)


def answer(request: Request) -> Paper:
    if not request.about.strip():
        raise Unsuitable("Type a question, such as “When was the last colonoscopy?”")
    question = Question(request.about)
    searched = request.search(request.about)
    named = [*_results(request, question), *_drugs(request, question), *_others(request, question)]
    recorded = [*named, *_lists(request, question, is_general=not named)]
    quoted = [*map(_quotation, _answering(question, searched.passages))]
    near = searched.passages[:2] if searched.by_meaning and not (recorded or quoted) else ()
    where = f"the record and {count(len(searched.documents), 'document')}"
    counts = [
        count(len(each), noun) for each, noun in ((recorded, "record"), (quoted, "passage")) if each
    ]
    if counts and (verdict := _about_allergies(request, question, is_general=not named)):
        lead = request.absent(verdict, f"Searched {where}")
    elif counts:
        lead = request.absent(f"Found {listed(counts)}", f"Searched {where}")
    else:
        why = f"Searched {where}. That does not mean it did not happen; other words may find it"
        lead = request.absent("Found nothing", why, Mark.UNSURE)
    return Paper(
        f"{request.chart.patient.name}: {excerpt(request.about)}",
        (lead,),
        parts(
            ("In the record", recorded),
            ("In notes and messages", quoted),
            ("Near in meaning, and perhaps no answer", map(_quotation, near)),
        ),
        cautions=tuple(
            f"{d.title} of {d.date}: {d.unread}" for d in searched.documents if d.unread
        ),
        verbatim=not counts,
    )


def _about_allergies(request: Request, question: Question, is_general: bool) -> str:
    """So that "Found 1 record" is never read as "yes, allergic"."""
    if not question.says(_ALLERGY):
        return ""
    if request.chart.chart.is_missing_some(Allergy):
        return "Cannot tell: some allergies could not be read"
    if is_general:
        return "Every recorded allergy is listed below"
    matching = (
        each for each in request.chart.every(Allergy) if allergens(each.what) & question.drugs
    )
    return "No allergy to that drug is on the list" if question.drugs and not any(matching) else ""


def _results(request: Request, question: Question) -> Iterator[Line]:
    chart = request.chart
    analytes = [
        a
        for a in question.analytes
        if a is not LAB.diastolic or LAB.systolic not in question.analytes
    ]
    for analyte in analytes:
        for reading in chart.series(analyte)[: -1 - (_FEW if len(analytes) == 1 else 1) : -1]:
            yield extracts.result(chart, reading, compared=len(analytes) > 1)


def _drugs(request: Request, question: Question) -> Iterator[Line]:
    chart, drugs = request.chart, question.drugs
    if not drugs:
        return
    for allergy in (each for each in chart.every(Allergy) if allergens(each.what) & drugs):
        yield line(untagged(describe(allergy)), allergy, mark=Mark.ALERT)
    chart.all_taking(DrugClass("", "", drugs))  # So that an unreadable list leaves its doubt.
    yield from (
        extracts.medicine(request, m) for m in chart.active_medicines if m.drug.ingredients & drugs
    )
    changes = [each for each in chart.all_changes if each.is_of(drugs)]
    for change in changes[: -1 - _FEW : -1]:
        yield line(
            f"{change} on {spell(change.day)}",
            change,
            detail=str(change.medicine.prescription.what),
        )


def _others(request: Request, question: Question) -> Iterator[Line]:
    """The latest few records of each thing that the question names, newest first."""

    def is_meant(fact: Fact) -> bool:
        if isinstance(fact, Result) and analyte_of(fact.what):
            return False
        if isinstance(fact, Allergy) and allergens(fact.what) & question.drugs:
            return False
        names = (fact.what, *(fact.reasons if isinstance(fact, Visit) else ()))
        is_coded = not isinstance(fact, Visit) and not question.codes.isdisjoint(sets_of(fact.what))
        return is_coded or question.share_in(" ".join(map(str, names))) == 1

    found = [fact for kind in _KINDS for fact in request.chart.every(kind) if is_meant(fact)]
    by_name: dict[object, list[Fact]] = {}
    for fact in sorted(found, key=lambda each: each.when, reverse=True):
        by_name.setdefault((type(fact), fact.what), []).append(fact)
    # A diagnosis comes before the visits about it.
    groups = sorted(by_name.values(), key=lambda same: isinstance(same[0], Visit))
    for latest, *earlier in groups[:_MOST]:
        dates = [
            each for each in dict.fromkeys(str(e.when) for e in earlier) if each != str(latest.when)
        ]
        also = f"Also {', '.join(dates[:3])}{' and earlier' * bool(dates[3:])}" if dates else ""
        yield line(_told(request, latest), latest, *earlier[:3], detail=also)


def _told(request: Request, fact: Fact) -> str:
    state = ""
    if isinstance(fact, Problem):
        state = "active" if request.chart.continues(fact) else "resolved"
        state = state if fact.confirmed else "unconfirmed"
    elif isinstance(fact, Order):
        state = "still open" if fact.open else "closed"
    elif isinstance(fact, Visit):
        state = ", ".join(map(str, fact.reasons))
    return untagged(f"{describe(fact)}, {fact.when}{f' ({state})' * bool(state)}")


def _lists(request: Request, question: Question, is_general: bool) -> Iterator[Line]:
    """A question such as "Any allergies?" asks for a whole list."""
    chart = request.chart

    def asks_for(words: str) -> bool:
        return is_general and bool(question.stems) and question.stems <= stems(words)

    if is_general and question.says(_ALLERGY):
        yield from extracts.allergies(request)
    if asks_for("medications medicines meds drugs prescriptions pills active") or (
        not question.stems and question.says(r"\btak(?:e|es|ing)\b")
    ):
        yield from extracts.medicines(request)
    if asks_for("problems diagnoses diagnosis conditions active medical"):
        yield from (line(_told(request, p), p) for p in extracts.active_problems(chart)[0][::-1])
    if asks_for("vaccines vaccinations immunizations shots"):
        yield from (line(_told(request, v), v) for v in chart.every(Vaccination)[::-1][:_MOST])
    if asks_for("visit seen appointment office booked"):
        visits = [*extracts.booked(chart), *chart.every(Visit)[::-1][:_FEW]]
        yield from (line(_told(request, each), each) for each in visits)
    if asks_for("hospital hospitalized hospitalizations admitted admissions er ed emergency visit"):
        stays = [
            v for v in chart.every(Visit) if v.setting in (Setting.EMERGENCY, Setting.INPATIENT)
        ]
        yield from (line(_told(request, each), each) for each in stays[::-1][:_FEW])


def _answering(question: Question, passages: Sequence[Passage]) -> list[Passage]:
    """Something is always nearest, so a passage must also have half of what was asked about."""
    shares = {each: question.share_in(each.text) for each in passages}
    least = max([0.5, *shares.values()])
    return [each for each in passages if shares[each] >= least][:_FEW]


def _quotation(passage: Passage) -> Line:
    words, origin = " ".join(passage.text.split()), f"{passage.title}, {passage.date}"
    cited = (Evidence(passage.source, passage.title, str(passage.date)),)
    return Line(f"“{words}”", cited, origin, Mark.QUOTE, span=passage.span)


WORKFLOW = Workflow(
    "Ask",
    "Answers a question with quotations from the chart, or says that it found nothing.",
    position=5,
    make=answer,
    asks="Question",
    prompt=prompts.ANSWER,
)
