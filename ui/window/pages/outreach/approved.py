"""An approved list, and the ways to get it out."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app import exporting
from app.outreach import sending
from app.outreach.sending import Stored
from engine.outreach.eligibility import Channel
from engine.outreach.gaps import GAPS
from engine.outreach.mailing import CALL_COLUMNS, Mailing
from engine.views.printouts import Printout
from ui import printing
from ui.window import exports
from ui.window.kit.controls import Button
from ui.window.kit.parts import STRETCH, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import outreach as wording

PRINT = "Print…"
_ADVICE = {
    Channel.LETTER: "Fold each in three, for a #10 window envelope.",
    Channel.CALL: "The list has the words to say, and boxes for each call's outcome.",
    Channel.PORTAL: "The outbox shows how far each message has got.",
}


def approved(page: QWidget, session: Session, stored: Stored) -> QWidget:
    batch = stored.batch
    heading = column(
        label(GAPS[batch.gap].title, Type.TITLE), label(wording.batch(stored), tone="muted"), gap=4
    )
    words = panel(column(*map(label, batch.paragraphs), margins=14), "well")
    advice = f"{_ADVICE[batch.channel]} Each chart is checked again before anything leaves."
    actions = _actions(page, session, stored) if stored.contacts else []
    below = label(advice, tone="muted") if actions else None
    return panel(column(heading, words, below, row(*actions, STRETCH), STRETCH, gap=16, margins=20))


def _actions(page: QWidget, session: Session, stored: Stored) -> list[Button]:
    workspace, channel = session.workspace, stored.batch.channel

    def check(then: Callable[[Mailing], object]) -> None:
        def checked(mailing: Mailing) -> None:
            if mailing.dropped:
                ready = wording.contacts(len(mailing.recipients), channel)
                session.say(f"{ready}{wording.dropped(len(mailing.dropped))}")
            then(mailing)

        session.bridge.labor(partial(sending.mailing, workspace, stored.id), checked)

    def print_(mailing: Mailing) -> None:
        def make() -> list[Printout]:
            sending.note_issued(workspace, stored.id, mailing)
            return mailing.as_printouts()

        exports.send_to_printer(page, session, make, "outreach", mailing.patients)

    def save(suffix: str, mailing: Mailing) -> None:
        def make() -> bytes:
            sending.note_issued(workspace, stored.id, mailing)
            if suffix == "csv":
                return exporting.spreadsheet(CALL_COLUMNS, mailing.call_rows())
            return printing.pdf(mailing.as_printouts())

        name = f"outreach-{stored.id}.{suffix}"
        exports.save(page, session, name, make, "outreach", mailing.patients)

    def cancel() -> None:
        take_back = partial(sending.cancel, workspace, stored.id)
        session.bridge.mutate(
            take_back, lambda number: session.say(f"Canceled {wording.contacts(number, channel)}")
        )

    actions = []
    if channel is Channel.PORTAL:
        actions.append(Button("Open the outbox", partial(session.go, "Outbox"), look="primary"))
    elif sending.is_current(workspace, stored):
        actions.append(Button(PRINT, partial(check, print_), "P", "primary"))
        for suffix in ("pdf", "csv") if channel is Channel.CALL else ("pdf",):
            actions.append(Button(f"Save {suffix.upper()}…", partial(check, partial(save, suffix))))
    return [*actions, *([] if stored.is_issued else [Button("Cancel this outreach", cancel)])]
