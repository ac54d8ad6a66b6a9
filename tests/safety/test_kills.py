"""A real process is killed, or runs out of disk, in the middle of each kind of work."""

import signal
from collections import Counter
from random import Random

import pytest

pytest.importorskip("resource", reason="Victims are forked")

from engine.cards.writes import Delivery
from store.cards import outbox
from tests.safety.trials import trials
from tests.safety.victim import WORK, Fate

TURNING_POINTS = ("COMMIT", "committed", "os.", "shutil.", "socket.")


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    with trials(tmp_path_factory) as made:
        yield made


def writing_steps(steps):
    changes = ("INSERT", "UPDATE", "CREATE", "ALTER", "os.")
    first = next(n for n, step in enumerate(steps) if step.strip().upper().startswith(changes))
    return range(first, len(steps))


def fate(steps, seed):
    """By turns at any step after the first change, at a commit or the like, and just inside one."""
    dice, inside = Random(seed), writing_steps(steps)
    if seed % 3 == 0:
        return Fate(dice.choice(inside))
    turning = [n for n in inside if steps[n].startswith(TURNING_POINTS)]
    return Fate(dice.choice(turning), 10 ** dice.uniform(-5, -2) if seed % 3 == 2 else 0)


@pytest.mark.parametrize("work", WORK)
def test_a_kill_loses_nothing_and_leaves_nothing_half_done(trial, work):
    end, _ = trial(work).suffer(fate(trial(work).steps, seed=3))
    assert end.status == -signal.SIGKILL
    assert end.acknowledged < len(WORK[work])


@pytest.mark.slow
@pytest.mark.parametrize("work", WORK)
def test_two_hundred_kills(trial, work):
    """Only those count that came before the work was acknowledged. `-s` shows what each left."""
    inside, seeds = Counter(), iter(range(100))
    while inside.total() < 34:
        end, left = trial(work).suffer(fate(trial(work).steps, next(seeds)))
        if end.acknowledged < len(WORK[work]):
            assert end.status in (-signal.SIGKILL, -signal.SIGALRM)
            inside[left] += 1
    print(f"\n{work}: {next(seeds)} tried, {len(trial(work).steps)} steps, {dict(inside)}")
    assert len(inside) > 1, "Every kill fell on the same side of the commit"


def test_the_check_notices_work_that_is_half_done(trial):
    steps = trial("decide").steps
    before_the_outbox = next(n for n, step in enumerate(steps) if "INTO outbox" in step)
    skipped = sum(
        step.startswith(("BEGIN", "COMMIT", "committed")) for step in steps[:before_the_outbox]
    )
    with pytest.raises(AssertionError, match="half done"):
        trial("decide").suffer(Fate(before_the_outbox - skipped + 1, without_transactions=True))


def test_the_check_notices_a_write_that_would_be_sent_twice(trial, monkeypatch):
    def send_again(db):
        for item in outbox.in_state(db, Delivery.SENDING):
            outbox.move(db, item.write.id, [Delivery.SENDING], Delivery.QUEUED)

    steps = trial("push").steps
    before_the_receipt = Fate(max(n for n, step in enumerate(steps) if step == "BEGIN IMMEDIATE"))
    assert "unknown" in trial("push").suffer(before_the_receipt)[1]
    monkeypatch.setattr(outbox, "doubt_interrupted", send_again)
    with pytest.raises(AssertionError, match="misreported"):
        trial("push").suffer(before_the_receipt)


@pytest.mark.parametrize("work", WORK)
@pytest.mark.parametrize(
    "kibibytes", [32, *(pytest.param(n, marks=pytest.mark.slow) for n in (0, 8, 20))]
)
def test_a_full_disk_is_named_and_loses_nothing(trial, work, kibibytes):
    end, _ = trial(work).suffer(Fate(largest_file=kibibytes << 10))
    assert end.status == 0
    assert "disk is full" in end.error
