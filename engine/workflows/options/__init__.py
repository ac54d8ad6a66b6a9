"""The work-up that is called for, and each usual treatment with whatever rules it out."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from engine.dates import months, spell
from engine.findings.evidence import cite
from engine.findings.steps import UP, Step, Verb
from engine.findings.verdicts import Evidence, Finding, Tier
from engine.terminology import CODE, LAB
from engine.text import listed, sentence
from engine.workflows import extracts
from engine.workflows.options.topics import TOPICS, Topic
from engine.workflows.options.weighing import Weighing
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.workflow import Request, Unsuitable, Workflow

_CURRENT = months(12)


def compare(request: Request) -> Paper:
    chart = request.chart
    if chart.is_child:
        raise Unsuitable("Treatment options cover adults only")
    topics = {topic: need for topic in TOPICS if (need := _need(request, topic))}
    treatments = [_compared(request, topic, need) for topic, need in topics.items()]
    made = parts(
        ("Work-up", _work_up(request)),
        *treatments,
        ("Results to choose by", _baselines(request, list(topics))),
    )
    acute = [each for each in request.pressing if each.tier >= Tier.URGENT][:1]
    lead = [extracts.found(each, "This comes first") for each in acute]
    if not topics:
        covered = ", ".join(each.title.lower() for each in TOPICS)
        lead.append(
            request.absent("No treatments to compare", f"Praxis compares them for {covered}")
        )
    return Paper(f"Options for {chart.patient.name}, as of {spell(chart.today)}", tuple(lead), made)


def _need(request: Request, topic: Topic) -> tuple[Evidence, ...]:
    raised = (each for each in (*request.open, *request.in_hand) if each.rule in topic.rules)
    return cite([request.chart.has(topic.condition)]) or next((f.evidence for f in raised), ())


def _compared(request: Request, topic: Topic, need: tuple[Evidence, ...]) -> tuple[str, list[Line]]:
    """That nothing was found against a drug means less where the results are old."""
    lines = [Weighing(request, option, need).outcome() for option in topic.options]
    if old := [each.name for each in topic.tests if not request.chart.latest(each, _CURRENT)]:
        first = f"No {listed(old, 'or')} in the last {_CURRENT}"
        lines = [
            replace(each, detail=f"{each.detail}. {first}", mark=Mark.UNSURE)
            if each.mark is Mark.OPEN
            else each
            for each in lines
        ]
    is_raised = any(each.rule in topic.rules for each in (*request.open, *request.in_hand))
    is_quiet = not is_raised and not any(each.mark in (Mark.YES, Mark.ALERT) for each in lines)
    return f"{topic.title}{': the card asks for no change' * is_quiet}", lines


def _work_up(request: Request) -> Iterator[Line]:
    """Each test once, for the most important finding that asks for it. Screening is not work-up."""
    asked: dict[tuple[str, ...], tuple[Finding, Step]] = {}
    for finding in request.open:
        only_for_a_drug = finding not in request.pressing and any(
            s.verb in UP for s in finding.steps
        )
        for step in () if only_for_a_drug or finding.rule.startswith("prev-") else finding.steps:
            if step.verb in (Verb.TEST, Verb.REFER) and step.targets and not step.after_days:
                asked.setdefault(step.targets, (finding, step))
    for (key, *_), (finding, step) in asked.items():
        if order := extracts.open_order(request.chart, key):
            yield line(step.text, order, detail=f"Already ordered on {order.when}", mark=Mark.WAIT)
            continue
        last = extracts.last_done(request.chart, LAB[key] if key in LAB else CODE[key])
        why = f"For: {finding.headline}" + (f". Last done on {last[0].when}" if last else "")
        cited = (*finding.evidence, *cite([last[0]] if last and key not in LAB else []))
        yield Line(str(step), tuple(dict.fromkeys(cited)), why, Mark.YES)
    for aside in request.assessed.outcome.set_aside:
        if any(step.verb in (Verb.TEST, Verb.REFER) for step in aside.finding.steps):
            yield Line(aside.finding.headline, aside.finding.evidence, aside.why, Mark.WAIT)


def _baselines(request: Request, topics: Sequence[Topic]) -> Iterator[Line]:
    chart = request.chart
    for analyte in dict.fromkeys(test for topic in topics for test in topic.tests):
        reading = chart.latest(analyte)
        if reading is None:
            yield request.absent(f"{sentence(analyte.name)}: no usable result", mark=Mark.UNSURE)
        elif reading.day < _CURRENT.before(chart.today):
            said = extracts.result(chart, reading)
            yield replace(said, detail="More than a year old", mark=Mark.UNSURE)
        else:
            yield extracts.result(chart, reading)


WORKFLOW = Workflow(
    "Options",
    "The work-up that is called for, and the usual treatments with what rules each out.",
    position=4,
    make=compare,
)
