"""Work that is done in a process of its own, so that it can be killed or left without disk.

Each victim is forked from one process that has already imported this, which makes it cheap.
"""

import os
import resource
import signal
import sys
from contextlib import closing, contextmanager, nullcontext
from datetime import date, datetime
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Migrations

import sync.fhir.server  # noqa: F401 - before the fork.
from app import pushing
from app.cards import assessing, deciding, queue, reviewing
from app.custody import backups
from app.errors import EXPECTED
from app.intake import importing
from app.workspace import Workspace
from engine.cards.ranking import Worklist
from store import database, schema

NOW = datetime(2026, 12, 1, 9).astimezone()
_WATCHED = {"os.rename", "os.remove", "os.mkdir", "shutil.rmtree", "socket.connect"}

assessing.get_ready()


class Place(NamedTuple):
    folder: Path
    key: bytes
    files: list[Path]

    def open(self):
        return Workspace(self.folder, self.key, False, lambda: NOW)

    def contents(self):
        """Enough of every table to tell any two stages of the work apart."""
        with closing(database.connect(self.folder, self.key)) as db:
            counts = {table.name: table.count for table in db.tables}
            return counts, sorted(db.execute("SELECT state_version FROM charts"))


def _approve(workspace):
    card = queue.rows(workspace, Worklist.TODAY)[0].card
    deciding.approve(workspace, deciding.draft(workspace, card.id))


def _update(place):
    def later(db):
        db.execute("CREATE TABLE later AS SELECT * FROM audit")
        db.execute("ALTER TABLE later ADD COLUMN note TEXT")
        db.execute("CREATE TABLE latest AS SELECT * FROM charts")

    usual, database.migrations = database.migrations, Migrations("praxis")
    try:
        for each in usual._migrations:
            database.migrations(name=each.name)(each.fn)
        database.migrations(name="later")(later)
        return place.open()
    finally:
        database.migrations = schema.migrations


def _opened(act):
    def deed(place):
        act(workspace := place.open(), place)
        return workspace

    return deed


# Each deed is acknowledged when it returns, with its workspace still open.
WORK = {
    "import": [_opened(lambda w, place: importing.import_paths(w, place.files))],
    "review": [_opened(lambda w, _: reviewing.review(w, date(2026, 12, 20)))],
    "decide": [_opened(lambda w, _: _approve(w))] * 3,
    "push": [_opened(lambda w, _: pushing.push(w))],
    "backup": [_opened(lambda w, _: backups.take(w))],
    "migration": [_update],
}


class Fate(NamedTuple):
    """A step is an SQL statement, the end of a commit, a change to a folder or a connection."""

    step: int | None = None
    # Seconds after that step, which reaches the inside of a commit or a copy.
    delay: float = 0
    largest_file: int | None = None
    without_transactions: bool = False


class End(NamedTuple):
    status: int
    acknowledged: int
    steps: list[str]
    error: str
    stages: list


def run(work, place, fate):
    context = get_context("forkserver")
    context.set_forkserver_preload([__name__, "pytest"])
    ours, theirs = context.Pipe(duplex=False)
    with theirs:
        process = context.Process(target=_live, args=(work, place, fate, theirs))
        process.start()
    told = {"done": [], "steps": [], "error": [], "stage": []}
    with ours:
        while True:
            try:
                kind, what = ours.recv()
            except EOFError:
                break
            told[kind] += what
    process.join()
    error = "".join(told["error"])
    return End(process.exitcode, len(told["done"]), told["steps"], error, told["stage"])


def _live(work, place, fate, pipe):
    steps, real_open, is_working = [], database._open, True

    def step(name):
        if not is_working:
            return
        if len(steps) == fate.step:
            if fate.delay:  # Unhandled, so the kernel ends the process wherever it is.
                signal.setitimer(signal.ITIMER_REAL, fate.delay)
            else:
                os.kill(os.getpid(), signal.SIGKILL)
        steps.append(name[:30])

    def traced(*given):
        (connection := real_open(*given)).set_trace_callback(step)
        return connection

    @contextmanager
    def watched(db, begin):
        is_outermost = not db.conn.in_transaction
        with real_transaction(db, begin):
            yield
        if is_outermost and "IMMEDIATE" in begin:
            step("committed")

    real_transaction = database._transaction
    database._open, database._transaction = traced, watched
    sys.addaudithook(lambda event, _: event in _WATCHED and step(event))
    if fate.without_transactions:
        database._transaction = lambda *_: nullcontext()
    if fate.largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (fate.largest_file,) * 2)
    try:
        for deed in WORK[work]:
            with deed(place):
                pipe.send(("done", [1]))
            if fate == Fate():
                is_working = False
                pipe.send(("stage", [place.contents()]))
                is_working = True
    except EXPECTED as error:
        pipe.send(("error", [str(error)]))
    pipe.send(("steps", steps))
