"""One loop: where it stands, what was found, and its history."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from app.loops.overview import Opened, Row
from engine.dates import spell
from engine.loops.dossier import Shows, Sign
from engine.loops.states import State
from engine.text import sentence
from engine.views.printouts import naming
from ui.window.card.timeline import timeline
from ui.window.kit.controls import Fold, Pressable
from ui.window.kit.parts import Item, bullet, column, label, panel, section
from ui.window.kit.theme import Type
from ui.window.pages.governance.base import fact, heading
from ui.window.pages.loops.badges import STATES
from ui.wording import loops as wording

type Open = Callable[[str], object]


def detail(opened: Opened, open_source: Open, others: Sequence[Row], open_loop: Open) -> list[Item]:
    row = opened.row
    loop, standing = row.loop, row.standing
    name, _, known_by = naming(row.patient).partition("  ·  ")
    is_open = standing.state.is_open
    due = f"{'Was due' if is_open and opened.due < opened.today else 'Due'} {spell(opened.due)}"
    cautions = [*opened.stopped, *(s.says for s in opened.showing(Shows.CAUTION, Shows.UNREAD))]
    facts = (
        fact(
            "Waiting on" if is_open else STATES[standing.state].word,
            wording.waiting(row, opened.today),
        ),
        fact("Next", wording.next_step(row)),
        fact("Because", loop.why),
        fact("Brief", " ".join(each.says for each in opened.showing(Shows.BRIEF))),
    )
    return [
        heading(
            STATES[standing.state],
            f"{sentence(str(loop.tier))}  ·  {due}",
            name,
            known_by,
            wording.reaching(row.patient, opened.today),
        ),
        emergency_wording(opened) if standing.state is State.EMERGENCY else None,
        column(
            label(loop.title, Type.HEADLINE),
            label(standing.question or standing.says),
            4,
            *facts,
            gap=5,
        ),
        _notice(*(label(each) for each in cautions)) if cautions else None,
        section("One call or reminder also covers", *(_other(r, open_loop) for r in others), gap=2),
        section("Found", *(_found(s, open_source) for s in opened.showing(*wording.FOUND)), gap=2),
        section("History", timeline(opened.history)),
    ]


def emergency_wording(opened: Opened) -> QWidget:
    approved = opened.wording
    if approved is None:
        return _notice(label(wording.NO_WORDING, Type.STRONG, "critical"))
    version = (
        f"Version {approved.version}, approved by {approved.by} on {spell(approved.at.date())}"
    )
    return _notice(
        label("Say this now, then tell a clinician", Type.STRONG, "critical"),
        label(approved.text, Type.HEADLINE),
        label(version, Type.SMALL, "muted"),
    )


def _notice(*lines: Item) -> QWidget:
    return panel(
        column(bullet("triangle-alert", "urgent", *lines), margins=(12, 9, 12, 10)), "caution"
    )


def _other(row: Row, open_loop: Open) -> QWidget:
    line = bullet("repeat", "accent", label(row.loop.title))
    line.setContentsMargins(0, 2, 4, 2)
    return Pressable(f"Open the loop: {row.loop.title}", line, partial(open_loop, row.loop.id))


def _found(sign: Sign, open_source: Open) -> QWidget | QLayout:
    if sign.text:
        return Fold(sign.says, lambda: column(label(sign.text)))
    line = bullet(
        "circle-check" if sign.shows is Shows.DONE else "file-text", "muted", label(sign.says)
    )
    # Claims are asked of the EHR and not kept, so they have no record to open.
    if sign.basis == "Claim" or "/" not in sign.source:
        return line
    line.setContentsMargins(0, 2, 4, 2)
    return Pressable(sign.says, line, partial(open_source, sign.source))
