"""How models, their roles and the gate's results are put, in the window and the terminal."""

from typing import NamedTuple

from app.models.overview import Aspect, Card, Kind, Measure, Post, Report, Role, State
from engine.dates import spell


class Duty(NamedTuple):
    title: str
    does: str
    without: str


DUTIES = {
    Role.EMBEDDER: Duty(
        "Search", "Finds notes and messages by their meaning.", "Search matches words only."
    ),
    Role.READER: Duty(
        "Reading",
        "Answers short questions about a patient's message.",
        "Messages are sorted by known phrases.",
    ),
    Role.REASONER: Duty(
        "Reasoning",
        "Writes cited assessments and drafts for you to review.",
        "Drafts come from templates.",
    ),
    Role.FALLBACK: Duty(
        "Stand-in", "Takes over when the reasoning model fails.", "What fails goes to a person."
    ),
    Role.ARBITER: Duty(
        "Second opinion",
        "A larger model or your own server, for when specialists disagree.",
        "A person decides.",
    ),
}
KINDS = {Kind.EMBEDDER: "Search model", Kind.READER: "Reading model", Kind.WRITER: "Writing model"}
STATES = {
    State.SERVING: "In use",
    State.PASSED: "Passed",
    State.REFUSED: "Refused",
    State.UNTESTED: "Not evaluated",
    State.CHANGED: "File changed",
    State.AVAILABLE: "Can be fetched",
}
CHANGED = "Its file has changed or is missing, so it does not serve. Get or add it again."
LIMITS_OF_THE_GATE = (
    "The cases are invented and model-labelled. Passing rules out a weak model, and is not "
    "clinical validation."
)
_APPROVAL = {
    True: "Approved for this workspace",
    False: "None are sent from this workspace, until a clinician approves it",
    None: "Sent only from a workspace in which a clinician has run `praxis models approve`",
}


def size(megabytes: int) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes} MB"


def gist(card: Card) -> str:
    if card.server:
        return f"Your own server  ·  {card.server.model}"
    download = " download" if card.state is State.AVAILABLE else ""
    return f"{KINDS[card.kind]}  ·  {size(card.megabytes)}{download}"


def holder(post: Post) -> str:
    if post.problem:
        return f"{post.problem}."
    return post.model or f"None. {DUTIES[post.role].without}"


def facts(card: Card) -> dict[str, str]:
    known = {
        "From": card.origin,
        "License": card.license,
        "SHA-256": card.digest,
        "Records": card.server and _APPROVAL[card.approved],
    }
    return {name: value for name, value in known.items() if value}


def score(measure: Measure) -> str:
    return _figure(measure, measure.value)


def limit(measure: Measure) -> str:
    return f"{'at most' if measure.at_most else 'at least'} {_figure(measure, measure.limit)}"


def is_share(measure: Measure) -> bool:
    return not (measure.at_most and measure.aspect in (Aspect.COST, Aspect.CALIBRATION))


def _figure(measure: Measure, value: float) -> str:
    if measure.aspect is Aspect.COST:
        return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"
    return f"{value:.0%}" if is_share(measure) else f"{value:.2f}"


def verdict(tier: int, report: Report) -> str:
    return f"{'Passed' if report.passed else 'Refused'} for Tier {tier}"


def occasion(report: Report) -> str:
    return f"Evaluated {spell(report.at.date())} on {report.computer}"
