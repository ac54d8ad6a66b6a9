"""Sharing a long computation with the computer's other cores."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import chain
from multiprocessing import get_context, parent_process

# Each holds up to 100 MB, and Praxis keeps within 500 MB in all.
_MOST_HELPERS = 2
# A job of weight 1 takes some 30 ms, and a helper ten times that to start.
_WORTH_A_HELPER = 12
_AHEAD = (_MOST_HELPERS + 1) * _WORTH_A_HELPER

_standing_by: ContextVar[Executor | None] = ContextVar("standing_by", default=None)


class _Task[Done]:
    """A job, which is done here unless a helper gets to it first."""

    def __init__(self, do: Callable[[], Done], weight: float) -> None:
        self._do, self.weight = do, weight
        self._offer: Future[bytes] | None = None
        self._done: list[Done] = []

    def offer(self, pool: Executor) -> None:
        with suppress(BrokenExecutor):
            self._offer = pool.submit(_packed, self._do)

    @property
    def is_with_a_helper(self) -> bool:
        return bool(self._offer and not self._offer.done())

    def take_back(self) -> None:
        """Does it now, if no helper has begun it."""
        if self._offer and self._offer.cancel():
            self._offer, self._done = None, [self._do()]

    def result(self) -> Done:
        if self._offer and self._offer.done() and not self._offer.exception():
            self._done = [pickle.loads(zstd.decompress(self._offer.result()))]
        return self._done[0] if self._done else self._do()


def _packed(do: Callable[[], object]) -> bytes:
    """Small, because each pipeful waits for its turn in a busy interpreter."""
    return zstd.compress(pickle.dumps(do()), -1)


def share[Job, Done](
    work: Callable[[Job], Done], jobs: Iterable[Job], weigh: Callable[[Job], float] = lambda _: 1
) -> Iterator[Done]:
    """The result of each job, in order. Only so much weight is in hand at once.

    Data reaches a helper only through a pipe. This process never waits for one, so the jobs of a
    helper that is slow, or has died, are done here instead.
    """
    tasks = (_Task(partial(work, job), weigh(job)) for job in jobs)
    ahead: deque[_Task[Done]] = deque()

    def top_up() -> list[_Task[Done]]:
        held = len(ahead)
        while sum(each.weight for each in ahead) < _AHEAD and (task := next(tasks, None)):
            ahead.append(task)
        return list(ahead)[held:]

    with _helpers(sum(each.weight for each in top_up()[1:])) as pool:
        if not pool:
            yield from (each.result() for each in chain(_emptying(ahead), tasks))
            return
        for task in list(ahead)[1:]:
            task.offer(pool)
        for task in _emptying(ahead):
            for later in top_up():
                later.offer(pool)
            for other in (task, *ahead):
                if task.is_with_a_helper:
                    other.take_back()
            yield task.result()


@contextmanager
def standing_by(weight: float, get_ready: Callable[[], None] | None = None) -> Iterator[None]:
    """Every `share` inside has the same helpers. With `get_ready`, one starts at once."""
    with _helpers(weight) as pool, _standing_by.set(pool):
        if pool and get_ready:
            pool.submit(get_ready)
        yield


@contextmanager
def _helpers(weight: float) -> Iterator[Executor | None]:
    spare = 0 if parent_process() else (os.process_cpu_count() or 1) - 1
    wanted = min(spare, _MOST_HELPERS, round(weight) // _WORTH_A_HELPER)
    if not wanted:
        yield None
        return
    if waiting := _standing_by.get():
        yield waiting
        return
    from concurrent.futures import ProcessPoolExecutor  # Slow to load, and seldom needed.

    pool = ProcessPoolExecutor(wanted, get_context("spawn"), _follow_the_parent)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _emptying[T](queue: deque[T]) -> Iterator[T]:
    while queue:
        yield queue.popleft()


def tune_collector() -> None:
    """Modules and code lists last as long as the process, so collecting them is wasted work."""
    gc.freeze()
    gc.set_threshold(50_000)
    # Or a helper would stand idle while the thread that takes its answers waits for a turn.
    sys.setswitchinterval(0.001)


def _follow_the_parent() -> None:
    def exit_with_it() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_it, daemon=True).start()
    tune_collector()
