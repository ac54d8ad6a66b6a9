"""The one way from the window to the use cases. None of them runs on the window's thread."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from time import monotonic
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from app.errors import EXPECTED, Cancelled, Refused, plain
from app.progress import Progress

OnError = Callable[[Exception], object]

_SECONDS_TO_FINISH = 0.3
_SECONDS_BETWEEN_NEWS = 2


class _Lane:
    """One job after another. Unlike an executor's, its threads never keep Praxis from exiting."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._worker = threading.Thread(target=self._serve, daemon=True)

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        if self._worker.ident is None:
            self._worker.start()
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    def end_with(self, job: Callable[[], object]) -> Future[Any]:
        last = self.submit(job)
        self._jobs.put(None)
        return last

    def _serve(self) -> None:
        while taken := self._jobs.get():
            job, future = taken
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)


class Bridge(QObject):
    """Work is a query or a mutation. After any mutation, `changed` tells every view to reload."""

    changed = Signal()
    closed = Signal()
    failed = Signal(str)
    # The stage of long work and the share done; an empty stage when it has ended.
    progressed = Signal(str, float)
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        # Reading never waits for an import, and deciding never waits for a slow EHR.
        self._readers, self._writers, self._senders = (ThreadPoolExecutor(1) for _ in range(3))
        self._agents, self._indexers, self._couriers = _Lane(), _Lane(), _Lane()
        self._latest: dict[Hashable, Future[Any]] = {}
        self._cancel = threading.Event()
        self._pending = 0
        # The part of that on lanes, which nothing waits for.
        self._aside = Counter[_Lane]()
        self._closed = False
        self._once_idle: list[Callable[[], object]] = []
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_idle(self) -> bool:
        """Whatever the agents, the reading of documents and a pull are doing."""
        return self._pending == self._aside.total()

    @property
    def is_indexing(self) -> bool:
        return self._aside[self._indexers] > 0

    @property
    def is_consulting(self) -> bool:
        return self._aside[self._agents] > 0

    def query[T](
        self,
        topic: Hashable,
        read: Callable[[], T],
        then: Callable[[T], object],
        otherwise: OnError | None = None,
    ) -> None:
        """Only the newest query on a topic is answered."""
        if self._closed:
            return
        if earlier := self._latest.get(topic):
            earlier.cancel()
        future = self._latest[topic] = self._readers.submit(read)

        def answer() -> None:
            if self._latest.get(topic) is future:
                del self._latest[topic]
                self._report(future, then, otherwise)

        self._when_done(future, answer)

    def mutate[T](
        self,
        write: Callable[[], T],
        then: Callable[[T], object] | None = None,
        otherwise: OnError | None = None,
        *,
        online: bool = False,
    ) -> None:
        if self._closed:
            return
        future = (self._senders if online else self._writers).submit(write)

        def finish() -> None:
            self._report(future, then, otherwise)
            self.changed.emit()

        self._when_done(future, finish)

    def labor[T](
        self,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        otherwise: OnError | None = None,
        *,
        online: bool = False,
    ) -> None:
        """A mutation that is long enough to show its progress and to be cancelled."""
        shown = ("", 0.0)

        def progress(stage: str, share: float) -> None:
            nonlocal shown
            if self._cancel.is_set():
                raise Cancelled
            if shown != (shown := (stage, round(share, 2))):
                self.progressed.emit(*shown)

        def run() -> T:
            try:
                return work(progress)
            finally:
                if not self._closed:
                    self._cancel.clear()
                    self.progressed.emit("", 0)

        if not self._closed:
            self._cancel.clear()
        self.mutate(run, then, otherwise, online=online)

    def consult[T](
        self,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        otherwise: OnError | None = None,
    ) -> None:
        """Agents' work, which nothing else waits for. If it returns nothing, no view reloads."""
        told = monotonic()

        def progress(stage: str, share: float) -> None:
            nonlocal told
            if self._closed:
                raise Cancelled
            if share and monotonic() - told > _SECONDS_BETWEEN_NEWS:
                told = monotonic()
                self.changed.emit()

        def finish(future: Future[Any]) -> None:
            self._report(future, then, otherwise)
            if not future.exception() and future.result():
                self.changed.emit()

        self._set_aside(self._agents, lambda: None if self._closed else work(progress), finish)

    def index[T](
        self, work: Callable[[], T], then: Callable[[T], object], otherwise: OnError
    ) -> None:
        """Reading ahead, as of documents, which nothing waits for and which reloads no view."""
        self._set_aside(self._indexers, work, lambda done: self._report(done, then, otherwise))

    def errand[T](
        self, work: Callable[[], T], then: Callable[[T], object], otherwise: OnError
    ) -> None:
        """Long work with the EHR, such as a pull, which neither decisions nor sending wait for."""

        def finish(future: Future[T]) -> None:
            self._report(future, then, otherwise)
            self.changed.emit()

        self._set_aside(self._couriers, work, finish)

    def when_idle(self, act: Callable[[], object]) -> None:
        """After every answer that is awaited, and any that those go on to ask for."""
        if self.is_idle:
            act()
        else:
            self._once_idle.append(act)

    def cancel(self) -> None:
        self._cancel.set()

    def close(self, then: Callable[[], object]) -> None:
        """Stops long work, but lets a decision that was already made finish saving.

        It does not wait for a slow agent, so `then` may be called later, from another thread.
        """
        self._closed = True
        self.closed.emit()
        self.cancel()
        self._readers.shutdown(cancel_futures=True)
        self._senders.shutdown(cancel_futures=True)
        self._writers.shutdown()
        for lane in (self._indexers, self._couriers):
            self._agents.submit(lane.end_with(lambda: None).result)
        wait([self._agents.end_with(then)], _SECONDS_TO_FINISH)

    def _set_aside[T](
        self, lane: _Lane, work: Callable[[], T], finish: Callable[[Future[T]], None]
    ) -> None:
        if self._closed:
            return
        # Now, because a paint takes twice as long once it has to share Python with this work.
        for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
            QCoreApplication.sendPostedEvents(None, kind)
        future = lane.submit(work)

        def done() -> None:
            self._aside[lane] -= 1
            finish(future)

        self._aside[lane] += 1
        self._when_done(future, done)

    def _when_done(self, future: Future[Any], act: Callable[[], None]) -> None:
        self._pending += 1
        future.add_done_callback(lambda _: self._finished.emit(act))

    def _deliver(self, act: Callable[[], None]) -> None:
        try:
            if not self._closed:
                act()
        finally:
            self._pending -= 1
            while self._once_idle and self.is_idle and not self._closed:
                self._once_idle.pop(0)()

    def _report[T](
        self, future: Future[T], then: Callable[[T], object] | None, otherwise: OnError | None
    ) -> None:
        error = plain(raised) if isinstance(raised := future.exception(), Exception) else raised
        if error is None:
            if then:
                then(future.result())
        elif isinstance(error, (*EXPECTED, Cancelled)) and otherwise:
            otherwise(error)
        elif isinstance(error, EXPECTED):
            self.failed.emit(str(error))
        elif isinstance(error, Cancelled):
            self.failed.emit("Canceled before it had finished")
        else:
            # Whoever is waiting must hear of it too, or their screen would wait for ever.
            bug = Refused(f"Something went wrong inside Praxis ({type(error).__name__})")
            if otherwise:
                otherwise(bug)
            else:
                self.failed.emit(str(bug))
            raise error
