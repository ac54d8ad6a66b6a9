import os
import time
from functools import partial
from itertools import count

import pytest

from app import demo, workers
from app.cards import replaying
from tests.support.cores import use_a_helper


@pytest.fixture(autouse=True)
def _two_cores(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)


def numbered(die, begun, parent, number):
    """The parent's jobs wait until a helper has started, however busy the computer is."""
    if os.getpid() != parent:
        begun.touch()
        if die:
            os._exit(1)
    while number and not begun.exists():
        time.sleep(0.02)
    time.sleep(0.005)
    return number, os.getpid()


@pytest.mark.parametrize("die, processes", [(False, 2), (True, 1)])
def test_jobs_come_back_in_order_even_if_a_helper_dies(tmp_path, die, processes):
    done = list(workers.share(partial(numbered, die, tmp_path / "begun", os.getpid()), range(80)))
    assert [number for number, _ in done] == list(range(80))
    assert len({process for _, process in done}) == processes


def test_a_shared_review_is_the_same_as_one_done_here(tmp_path, clock, monkeypatch):
    answers = use_a_helper(monkeypatch)
    with demo.open_demo(tmp_path / "demo", 100, clock=clock) as workspace:
        same = [each.same for each in replaying.replay(workspace) if each.kind == "outcome"]
    assert answers and len(same) >= 100 and all(same)


@pytest.mark.parametrize("weight, most", [(0.1, 400), (20, 4)])
def test_only_so_much_is_in_hand_at_once(weight, most):
    jobs = count()
    assert next(workers.share(abs, jobs, lambda job: weight)) == 0
    assert next(jobs) <= most


def test_helpers_that_stand_by_serve_one_computation_after_another(tmp_path):
    def processes(name):
        jobs = workers.share(partial(numbered, False, tmp_path / name, os.getpid()), range(80))
        return {process for _, process in jobs}

    with workers.standing_by(80, (tmp_path / "ready").touch):
        first, second = processes("first"), processes("second")
    assert (tmp_path / "ready").exists()
    assert first == second != processes("afterward")
