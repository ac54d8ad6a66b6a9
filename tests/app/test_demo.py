from concurrent.futures import ThreadPoolExecutor

import pytest

from app import demo
from app.cards import deciding, queue
from app.errors import Cancelled, Refused
from app.intake import importing
from app.loops import overview
from app.workspace import Workspace, default_folder
from engine.cards.ranking import Worklist
from engine.loops.states import Next


def today(place, clock, patients=3, *, decide=False):
    """How many cards are waiting."""
    with demo.open_demo(place, patients, clock=clock) as practice:
        if decide:
            deciding.reject(practice, queue.rows(practice, Worklist.TODAY)[0].card.id, None)
        return len(queue.rows(practice, Worklist.TODAY))


def test_the_demo_is_kept_for_the_day(clock):
    fresh = today(demo.folder(), clock)
    assert today(demo.folder(), clock, decide=True) == fresh - 1
    clock.advance(hours=8)
    assert today(demo.folder(), clock) == fresh - 1
    clock.advance(days=1)
    assert today(demo.folder(), clock) == fresh
    assert today(demo.folder(), clock, patients=1) == 1
    assert not default_folder().exists()


def test_the_demo_leaves_a_real_workspace_as_it_was(tmp_path, clock):
    real = tmp_path / "real"
    Workspace.open(real, "passphrase").close()
    before = {file: file.read_bytes() for file in real.iterdir()}
    with pytest.raises(Refused, match="real workspace"):
        today(real, clock)
    assert {file: file.read_bytes() for file in real.iterdir()} == before


def test_the_unprotected_demo_takes_no_imports_however_it_is_opened(tmp_path, clock):
    today(demo.folder(), clock, patients=1)
    with Workspace.open(demo.folder(), "passphrase") as practice, pytest.raises(Refused):
        importing.import_paths(practice, [tmp_path])


def test_a_cancelled_or_damaged_demo_is_rebuilt(clock):
    def cancel(stage, share):
        raise Cancelled

    with pytest.raises(Cancelled):
        demo.open_demo(demo.folder(), 3, progress=cancel, clock=clock)
    fresh = today(demo.folder(), clock)
    (demo.folder() / "praxis.db").write_bytes(b"rubbish" * 1000)
    assert today(demo.folder(), clock) == fresh > 0


def test_two_starts_at_once_share_one_demo(clock):
    with ThreadPoolExecutor() as pool:
        starts = [pool.submit(today, demo.folder(), clock, decide=each) for each in (True, False)]
    assert today(demo.folder(), clock) == min(start.result() for start in starts)


def test_an_export_replaces_its_own_files_and_nobody_elses(tmp_path):
    assert demo.export(tmp_path, 20) == demo.export(tmp_path, 20)
    real = tmp_path / "Patient.ndjson"
    real.write_text('{"resourceType": "Patient"}')
    with pytest.raises(Refused, match="not from the demo"):
        demo.export(tmp_path, 20)
    assert real.read_text() == '{"resourceType": "Patient"}'


@pytest.mark.parametrize("seed", [1, 23])
def test_today_holds_the_flagged_stories_and_loops_are_under_way(tmp_path, clock, seed):
    with demo.open_demo(tmp_path / "demo", 400, seed, clock=clock) as workspace:
        today = [row.patient.id for row in queue.rows(workspace, Worklist.TODAY)]
        steps = {row.standing.next for row in overview.listed(workspace)}
    assert {Next.ANSWER, Next.BOOK, Next.REMIND, Next.CALL_PHARMACY} <= steps
    assert set(today[:2]) == {"p1", "p9"}
    assert {f"p{number}" for number in range(1, 12)} <= set(today) and len(today) <= 13
