"""Pictures of every screen, taken on a scratch copy of the demo."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPixmap

from app import demo
from app.cards import deciding, queue
from app.care.patients import search
from app.tables import mapping
from app.training import course
from engine.cards.handoffs import Tray
from engine.cards.outcomes import DecisionCandidate
from engine.loops.states import Next
from ui.window.card.actions import Action
from ui.window.dialogs.base import Dialog
from ui.window.dialogs.mapping import MappingDialog
from ui.window.documents.browser import DocumentsDialog
from ui.window.frame.workbench import Workbench
from ui.window.kit import theme
from ui.window.kit.controls import Pressable
from ui.window.pages.ehr.connecting import ConnectDialog
from ui.window.pages.governance.page import GovernancePage
from ui.window.pages.loops.page import LoopsPage
from ui.window.pages.outbox import OutboxPage
from ui.window.pages.patient.page import PatientPage
from ui.window.pages.queue import QueuePage
from ui.window.settling import offscreen, settle
from ui.window.shell import Shell
from ui.window.training import tour


def save_all(folder: Path, patients: int, seed: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    # Each is compressed while the next screen is brought up.
    with _scratch_shell() as (shell, scratch), ThreadPoolExecutor(1) as saver:
        names = _tour(shell, scratch, patients, seed)
        saves = [saver.submit(_save, picture(shell).toImage(), folder / f"{n}.png") for n in names]
    return [each.result() for each in saves]


def _save(image: QImage, file: Path) -> Path:
    if not image.save(str(file)):
        raise OSError(f"Could not save {file}")
    return file


def self_test() -> str:
    with _scratch_shell() as (shell, scratch):
        bench = shell.enter(demo.open_demo(scratch / "demo", patients=20))
        drawn = picture(shell)
        if _today(bench).view.card is None or drawn.isNull():
            raise RuntimeError("No card was drawn")
    return f"drew Today at {drawn.width()}×{drawn.height()}"


@contextmanager
def _scratch_shell() -> Iterator[tuple[Shell, Path]]:
    with offscreen(), TemporaryDirectory() as scratch:
        shell = Shell(Path(scratch) / "workspace")
        shell.show()
        try:
            yield shell, Path(scratch)
        finally:
            shell.close()


def _tour(shell: Shell, scratch: Path, patients: int, seed: int) -> Iterator[str]:
    """Brings up each screen in turn, and yields its name."""
    shell.start()
    yield "welcome"
    for name, open_form in (
        ("set-up", partial(shell.entrance.set_up, None)),
        ("restore", shell.entrance.restore),
    ):
        open_form()
        yield name
    bench = shell.enter(demo.open_demo(scratch / "demo", patients, seed))
    yield "today"
    theme.apply(dark=True)
    yield "today-dark"
    theme.apply(dark=False)
    view, rows = _today(bench).view, _today(bench).list
    for position in (*range(len(rows.items) - 1, 0, -1), 0):
        rows.select(position)
        settle(shell)
        shown = view.card.outcome if view.card else None
        if isinstance(shown, DecisionCandidate) and shown.conflicts:
            yield "conflict"
    if view.card and isinstance(card := view.card.outcome, DecisionCandidate):
        view.open_source(card.evidence[0].source)
        yield "source"
        for action in (Action.EDIT, Action.REJECT, Action.DELEGATE, Action.CALL, Action.NOTE):
            _dialog(shell).reject()
            view.press(action)
            yield action.name.lower()
        _dialog(shell).reject()
        view.press(Action.APPROVE)
        yield "approve"
        _dialog(shell).confirm()
    for name in bench.navigation.entries:
        bench.go(name)
        if name != "Today":
            settle(shell)
            if isinstance(shown_page := bench.pages[name], GovernancePage):
                runs = shown_page.views["Runs"].list
                runs.select(len(runs.items) - 1)  # The first run, which is of the first card.
            bench.toast.hide()
            yield name.lower()
    bench.go("Outbox")
    outbox = bench.pages["Outbox"]
    assert isinstance(outbox, OutboxPage)
    outbox.show_routes()
    yield "routes"
    _dialog(shell).reject()
    bench.go("Governance")
    governance = bench.pages["Governance"]
    assert isinstance(governance, GovernancePage)
    for name in governance.titles[1:]:
        governance.open(name)
        yield f"governance-{name.split()[-1].lower()}"
    yield from _working_loops(shell, bench)
    yield from _connecting(shell, bench)
    yield from _closer_looks(shell, bench)
    yield from _patient(shell, bench)
    yield from _column_mapping(bench, scratch)
    yield from _matching(bench)
    shell.lock()
    yield "locked"
    yield from _training(shell, scratch)


def _training(shell: Shell, scratch: Path) -> Iterator[str]:
    workspace = course.enter(scratch / "training")
    first = queue.tray(workspace, Tray.TODAY)[0]
    deciding.approve(workspace, deciding.draft(workspace, first.card.id))
    course.advance(workspace, 1)
    bench = shell.enter(workspace)
    yield "training"
    bench.go("Simulated EHR")
    yield "training-ehr"
    guide = tour.begin(bench)
    guide.turn(2)
    yield "tour"


def _working_loops(shell: Shell, bench: Workbench) -> Iterator[str]:
    bench.go("Loops")
    settle(shell)
    page = bench.pages["Loops"]
    assert isinstance(page, LoopsPage)
    steps = [row.standing.next for row in page.list.items]
    for step, name in (
        (Next.REMIND, "reminder"),
        (Next.BOOK, "booking"),
        (Next.CALL_PHARMACY, "pharmacy"),
    ):
        if step in steps:
            page.list.select(steps.index(step))
            settle(shell)
            page.take_next()
            settle(shell)
            yield f"loops-{name}"
            _dialog(shell).reject()


def _connecting(shell: Shell, bench: Workbench) -> Iterator[str]:
    bench.go("EHR")
    ConnectDialog(bench, bench.session, None, lambda: None).open()
    yield "ehr-connect"
    _dialog(shell).reject()


def _matching(bench: Workbench) -> Iterator[str]:
    workspace = bench.session.workspace
    demo.send_lab_message(workspace, search(workspace, "Whitfield")[0])
    bench.session.reload()
    bench.go("Matches")
    yield "match"


def _closer_looks(shell: Shell, bench: Workbench) -> Iterator[str]:
    for page, name, opens in (("Huddle", "brief", "open the brief"), ("Practice", "rate", "A1c")):
        bench.go(page)
        settle(shell)
        lines = bench.pages[page].findChildren(Pressable)
        if line := next((each for each in lines if opens in each.accessibleName()), None):
            line.keyPressEvent(
                QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Space, Qt.KeyboardModifier(0))
            )
            yield name
            _dialog(shell).reject()


def _patient(shell: Shell, bench: Workbench) -> Iterator[str]:
    bench.go("Today")
    settle(shell)
    bench.open_shortcuts()
    yield "shortcuts"
    _dialog(shell).reject()
    bench.open_palette()
    yield "palette"
    _dialog(shell).reject()
    bench.session.open_patient(search(bench.session.workspace, "Whitfield")[0].id)
    page = bench.pages["Patient"]
    assert isinstance(page, PatientPage)
    for position, name in enumerate(("patient", "timeline", "trends", "checks"), 1):
        page.view.tabs.setCurrentIndex(position)
        yield name
    for each in search(bench.session.workspace, "Whitcomb")[:1]:
        page.open(each.id)
        yield "found-in-documents"
        page.view.press(Action.DOCUMENTS)
        browser = _dialog(shell)
        assert isinstance(browser, DocumentsDialog)
        browser.box.setText("colon polyps")
        yield "documents"
        browser.reject()


def _column_mapping(bench: Workbench, scratch: Path) -> Iterator[str]:
    file = scratch / "labs.csv"
    file.write_text(
        "MRN,Patient,DOB,Test,Result,Units,Flag,Collected,Ordered by\n"
        '00101,"Peña, Ana",3/14/1958,Potassium,6.4,mmol/L,Critical High,11/20/2026,Dr. Ito\n'
        '00101,"Peña, Ana",3/14/1958,Hemoglobin A1c,7.2 %,,H,11/20/2026,Dr. Ito\n'
        '00102,"Orr, Tom",11/30/1949,Creatinine,1.2,mg/dL,,11/31/2026,Dr. Ito\n',
        encoding="utf-8",
    )
    tables = mapping.find(bench.session.workspace, [file])
    dialog = MappingDialog(bench, bench.session, tables, lambda _: None)
    dialog.open()
    yield "column-mapping"
    dialog.reject()


def _today(bench: Workbench) -> QueuePage:
    page = bench.pages["Today"]
    assert isinstance(page, QueuePage)
    return page


def _dialog(shell: Shell) -> Dialog:
    return next(each for each in shell.findChildren(Dialog) if each.is_open)


def picture(shell: Shell) -> QPixmap:
    """The window, with any open dialog on top of it."""
    settle(shell)
    whole = shell.grab()
    with QPainter(whole) as painter:
        for dialog in (each for each in shell.findChildren(Dialog) if each.is_open):
            painter.fillRect(shell.rect(), QColor(15, 20, 30, 110))
            painter.drawPixmap(shell.rect().center() - dialog.rect().center(), dialog.grab())
    return whole
