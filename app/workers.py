"""Sharing a long computation with the computer's other cores."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence

_MOST_HELPERS = 3
# A helper takes about half a second to start, which fewer jobs than this do not repay.
_JOBS_WORTH_A_HELPER = 12


def share[Job, Done](work: Callable[[Job], Done], jobs: Sequence[Job]) -> Iterator[Done]:
    """The result of each job. Helpers start from one end, and this process from the other.

    Data reaches a helper only through a pipe. If one dies, its jobs are done here instead.
    """
    helpers = min((os.cpu_count() or 1) - 1, _MOST_HELPERS, len(jobs) // _JOBS_WORTH_A_HELPER)
    if helpers < 1:
        yield from map(work, jobs)
        return
    from concurrent.futures import ProcessPoolExecutor  # Slow to load, and seldom needed.
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(helpers, get_context("spawn"), _follow_the_parent)
    try:
        offered = [(job, pool.submit(work, job)) for job in reversed(jobs)]
        for job, future in reversed(offered):
            yield work(job) if future.cancel() or future.exception() else future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def tune_collector() -> None:
    """Modules and code lists last as long as the process, so collecting them is wasted work."""
    gc.freeze()
    gc.set_threshold(50_000)


def _follow_the_parent() -> None:
    from multiprocessing import parent_process

    def exit_with_it() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_it, daemon=True).start()
    tune_collector()
