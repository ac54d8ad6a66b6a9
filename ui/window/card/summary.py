"""The body of a card, top to bottom."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLayout, QWidget

from app.care.noting import Entry
from app.care.patients import Card
from engine.cards.outcomes import Confidence, DecisionCandidate, NoAction
from engine.dates import spell
from engine.findings.steps import Role, Step, Verb
from engine.findings.verdicts import Finding, Tier
from engine.reconcile import Conflict
from engine.text import excerpt
from ui.window.card.citations import OpenSource, citations
from ui.window.card.guidance import quotation
from ui.window.card.plot import TrendPlot
from ui.window.card.reasoning import OnRemark, specialists
from ui.window.card.score import ScoreBars
from ui.window.card.thread import phone, thread
from ui.window.card.timeline import timeline
from ui.window.documents import suggestions
from ui.window.documents.accepting import Verdicts
from ui.window.kit.controls import Button, Fold, Pressable
from ui.window.kit.icons import TIERS, Badge, Icon
from ui.window.kit.parts import (
    STRETCH,
    Item,
    badge,
    bullet,
    caption,
    column,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Tone, Type
from ui.wording import cards as wording

_STEP_ICONS = {
    Verb.CALL: "phone",
    Verb.ASSESS: "stethoscope",
    Verb.TEST: "test-tube-diagonal",
    Verb.REFER: "signpost",
    Verb.VACCINATE: "syringe",
    Verb.RECORD: "clipboard-pen",
    Verb.TELL: "message-square",
}
_NOTHING_DUE = Badge("No action", "circle-check", "good")
_INCOMPLETE = Badge("Incomplete", "circle-question-mark", "urgent")


class Acts(NamedTuple):
    """What can be done from the body of a card."""

    open_source: OpenSource
    open_grounds: OnRemark
    adopt: OnRemark
    ask_specialists: Callable[[], object]
    withdraw_note: Callable[[int], object]
    log_call: Callable[[], object]
    verdicts: Verdicts


def summary(card: Card, acts: Acts) -> Iterator[Item]:
    found = card.outcome
    if card.waits_for_a_call:
        yield thread(card, acts.log_call)
        yield _plan(card)
        yield from _messages(card, acts.open_source)
        yield _set_aside(card)
        yield label("What is routine waits until they have been reached.", tone="muted")
        return
    if isinstance(found, DecisionCandidate):
        upper = _flagged(card, found, acts)
        # Under the headline, unless that would push a pressing next step out of view.
        place = len(upper) if found.tier >= Tier.URGENT else 1
        upper.insert(place, suggestions.bearing(card.from_documents, acts.verdicts))
    else:
        upper = _quiet(card, found, acts.open_source)
    # A call that is still owed comes before whatever lesser thing the card now says.
    leads = card.thread.chased is not None and not card.is_critical
    upper.insert(0 if leads else 1, thread(card, acts.log_call))
    if leads:
        upper.insert(1, _plan(card))
    yield from upper
    if isinstance(found, DecisionCandidate):
        yield from _support(card, found, acts)
    else:
        yield section("Medications", *(_note("pill", "muted", each) for each in card.medicines))
    yield suggestions.remaining(card.from_documents, acts.verdicts)
    yield section("Noted here", *(_entry(n, acts.withdraw_note) for n in card.notes), gap=2)
    if isinstance(found, DecisionCandidate):
        yield _folds(card, found)


def _plan(card: Card) -> Item:
    return section("The approved plan", *map(_step, card.thread.plan), gap=7)


def _flagged(card: Card, found: DecisionCandidate, acts: Acts) -> list[Item]:
    open_source = acts.open_source
    tier, first = TIERS[found.tier], found.findings[0]
    plots = [TrendPlot(plot, tier.tone, open_source) for plot in card.plots]
    since = f"  ·  result of {spell(first.since)}" if first.episode and first.measure else ""
    confidence = "" if found.confidence is Confidence.HIGH else "  ·  reduced confidence"
    asks_for_a_call = any(step.verb is Verb.CALL for step in card.steps)
    needs_a_call = card.is_critical or (asks_for_a_call and not card.thread.chased)
    return [
        column(
            row(
                badge(tier),
                label(f"score {found.score.total}{since}{confidence}", tone="muted"),
                phone(card, acts.log_call, tier.tone) if needs_a_call else None,
                gap=12,
            ),
            label(first.headline, Type.HEADLINE),
            _standing(first),
            gap=5,
        ),
        row(*plots, gap=20) if plots else None,
        *_messages(card, open_source),
        section(
            "Why now",
            label(first.why),
            *(_finding(f, found.tier) for f in found.findings[1:] if not f.echo),
        ),
        *map(_conflict, found.conflicts),
        section("Next step", *map(_step, card.steps), gap=7),
    ]


def _support(card: Card, found: DecisionCandidate, acts: Acts) -> Iterator[Item]:
    searched = dict.fromkeys(each.searched for each in found.findings if each.searched)
    yield _deferred(card)
    yield _doubts(found)
    yield specialists(card, acts.open_grounds, acts.adopt, acts.ask_specialists)
    yield section("Score", ScoreBars(found.score))
    yield section(
        "Evidence",
        *citations(found.evidence, acts.open_source),
        *(_note("search", "muted", text) for text in searched),
        gap=2,
    )
    yield section("Also due", *(_note("circle-dot", "muted", f.headline) for f in found.also_due))
    yield _set_aside(card)


def _quiet(card: Card, found: NoAction, open_source: OpenSource) -> list[Item]:
    return [
        column(
            row(badge(_INCOMPLETE if found.missing else _NOTHING_DUE), STRETCH),
            label(found.reason, Type.HEADLINE),
            label(f"As of {spell(card.as_of)}. Checks shows what each rule saw.", tone="muted"),
            gap=5,
        ),
        *_messages(card, open_source),
        section("What is missing", *map(_missing, found.missing)),
        _deferred(card),
        _set_aside(card),
    ]


def _note(icon: str, tone: Tone, text: str, more: str = "") -> QLayout:
    return bullet(icon, tone, label(text), label(more, Type.SMALL, "muted") if more else None)


def _missing(text: str) -> QLayout:
    return _note("circle-question-mark", "urgent", text)


def _standing(finding: Finding) -> QWidget | None:
    lapsed = "This value is old, and was never repeated." if finding.unrepeated else ""
    return label(finding.returned or lapsed, tone="urgent") if finding.returned or lapsed else None


def _finding(finding: Finding, of_card: Tier) -> QLayout:
    tier = TIERS[finding.tier]
    headline = label(f"{tier.word}: " * (of_card > Tier.ROUTINE) + finding.headline)
    return bullet(tier.icon, tier.tone, headline, _standing(finding))


def _step(step: Step) -> QLayout:
    action = label(step.text, Type.STRONG, wrap=not step.detail)
    detail = label(step.detail, tone="muted") if step.detail else None
    owner = label("Nurse", Type.SMALL, "muted", wrap=False) if step.owner is Role.NURSE else None
    icon = Icon(_STEP_ICONS.get(step.verb, "pill"), "accent", 15, drop=1)
    return row(icon, action, detail, owner, gap=10, top=True)


def _messages(card: Card, open_source: OpenSource) -> Iterable[QWidget]:
    for message in card.messages[-2:]:
        heading = label(f"Unanswered message, {message.when}", Type.SMALL, "muted")
        body = bullet("message-square", "accent", heading, label(excerpt(message.text, 400)))
        body.setContentsMargins(12, 8, 12, 9)
        yield Pressable("Open the message", body, partial(open_source, message.source), "well")


def _doubts(found: DecisionCandidate) -> Item:
    """What bears on these findings is in view; what other checks lacked is folded away."""
    caveats = dict.fromkeys(each for finding in found.findings for each in finding.caveats)
    others = [each for each in found.missing if each not in caveats]
    fold = Fold(f"Other checks lacked data ({len(others)})", lambda: column(*map(_missing, others)))
    if caveats:
        return section("What is missing", *map(_missing, caveats), fold if others else None)
    return fold if others else None


def _set_aside(card: Card) -> Item:
    notes = (_note("check", "good", s.finding.headline, s.why) for s in card.outcome.set_aside)
    return section("Already in hand", *notes)


def _conflict(conflict: Conflict) -> QWidget:
    views = (
        column(label(view.advice, Type.STRONG), label(view.because, Type.SMALL), STRETCH, gap=2)
        for view in conflict.views
    )
    heading = row(Icon("scale", "urgent", 15), caption("Two views, for you to settle"), STRETCH)
    return panel(column(heading, row(*views, gap=20), margins=(12, 9, 12, 10)), "caution")


def _deferred(card: Card) -> Item:
    held = card.outcome.deferrals
    return section(
        "Deferred", *(_note("circle-pause", "muted", d.advice, wording.deferral(d)) for d in held)
    )


def _entry(entry: Entry, withdraw: Callable[[int], object]) -> QLayout:
    said = _note(
        "clipboard-pen", "muted", wording.entry(entry), f"{entry.by}, {spell(entry.at.date())}"
    )
    return row(said, Button("Withdraw", partial(withdraw, entry.id), look="link"), top=True)


def _folds(card: Card, found: DecisionCandidate) -> Item:
    medicines = (_note("pill", "muted", each) for each in card.medicines)
    return column(
        Fold(
            f"Guidance ({len(card.guidance)})",
            lambda: column(*map(quotation, card.guidance), gap=10),
        ),
        Fold(f"Medications ({len(card.medicines)})", lambda: column(*medicines, gap=6)),
        Fold("How this was decided", partial(timeline, card.story)),
        Fold("Versions and expiry", partial(_versions, found)),
        gap=4,
    )


def _versions(found: DecisionCandidate) -> QLayout:
    versions = found.versions
    lines = [
        f"Checked on {spell(found.created_at)}. Expires after {spell(found.expires_at)}.",
        f"Needs a {found.approver}'s approval.",
        f"Card {found.id}  ·  chart {found.state_version[:8]}  ·  rules {versions.rules[:8]}  ·  "
        f"terminology {versions.terminology[:8]}  ·  settings {versions.settings[:8]}",
    ]
    return column(*(label(line, Type.SMALL, "muted") for line in lines), gap=3)
