"""A damaged database, a clock that jumps, a model that dies, and two ways in at once."""

import time
from datetime import UTC, datetime, timedelta
from multiprocessing import active_children
from random import Random

import pytest
from click.testing import CliRunner

from app import ehr, pushing
from app.cards import deciding, queue, replaying, reviewing
from app.care import messages
from app.custody import backups, checking, notices
from app.errors import Refused
from app.workspace import Workspace
from engine.cards.ranking import Worklist
from engine.cards.writes import Delivery
from tests.safety.trials import record
from tests.support import fhir
from tests.support.servers import FaultyServer
from tests.support.terminal import Praxis
from tests.support.workstations import Workstation
from tests.ui.conftest import person  # noqa: F401
from tests.ui.window.hands import buttons
from ui.cli import praxis as command_line
from ui.window.shell import Shell

PAGE = 4096
READING = ["queue", "explain --all", "review", "audit", "outbox", "huddle", "loops list", "verify"]


@pytest.fixture
def praxis(tmp_path, quick_keys):
    made = Praxis(tmp_path)
    made("import", fhir.export(tmp_path / "in", *record("p1"), *record("p2"), *record("p3")))
    made("review", "--as-of", fhir.TODAY)
    return made


@pytest.fixture
def desk(workspace, tmp_path):
    made = Workstation(workspace, tmp_path / "files")
    made.bundle(*record("p1"))
    return made


def spoil(file, page):
    with file.open("r+b") as opened:
        opened.seek(page * PAGE + 100)
        opened.write(b"spoiled")


@pytest.mark.parametrize("most", [3, pytest.param(None, marks=pytest.mark.slow)])
def test_a_damaged_page_gives_the_right_answer_or_points_to_restore(praxis, most):
    file = praxis.folder / "workspace/praxis.db"
    right, sound = praxis("queue").stdout, file.read_bytes()
    with Workspace.open(file.parent, "test") as workspace:
        (charts,) = workspace.db.execute(
            "SELECT rootpage - 1 FROM sqlite_master WHERE name = 'charts'"
        ).fetchone()
    others = Random(1).sample(range(len(sound) // PAGE), len(sound) // PAGE)
    for page in [0, charts, *others][:most]:
        for left in file.parent.glob("*.db*"):
            left.unlink()
        file.write_bytes(sound)
        spoil(file, page)
        for words in READING:
            ended = CliRunner(env=praxis.env, catch_exceptions=False).invoke(command_line, words)
            if ended.exit_code or words == "verify":
                assert ended.exit_code == 1, (page, words)
                assert "praxis restore" in ended.output, (page, words, ended.output)
            elif words == "queue":
                assert ended.stdout == right


def test_the_window_offers_to_restore_a_damaged_workspace(praxis, person):  # noqa: F811
    spoil(praxis.folder / "workspace/praxis.db", 0)
    person.shell = Shell(praxis.folder / "workspace", "test")
    person.shell.show()
    person.shell.start()
    person.wait()
    said, offered = person.reads(), buttons(person)
    person.shell.close()
    assert "damaged" in said and "Cannot sign in?" in offered


def test_the_window_and_the_command_line_decide_each_card_once(praxis, person):  # noqa: F811
    person.sit_down(workspace := Workspace.open(praxis.folder / "workspace", "test"))
    first, second, third = (row.card.id for row in person.today.list.items)
    person.press("A")
    praxis("decide", first, "reject", "--reason", "disagree")
    person.press("Enter")
    assert pushing.items(workspace) == []
    while person.dialog:
        person.press("Esc")
    more = fhir.export(praxis.folder / "more", *record("p4"))
    rivals = [praxis.start("decide", card, "approve") for card in (second, third)]
    rivals.append(praxis.start("import", more))
    while any(each.poll() is None for each in rivals):
        person.bench.keep_up()
        person.wait()
        if person.waiting[:1] == ["p2"]:
            person.press("A", "Enter")
        time.sleep(0.2)
    said = [each.communicate()[1] for each in rivals]
    assert [each.returncode for each in rivals[1:]] == [0, 0], said
    person.bench.keep_up()
    person.wait()
    decided = workspace.db.execute("SELECT patient FROM decisions ORDER BY 1").fetchall()
    assert (decided, person.waiting) == ([("p1",), ("p2",), ("p3",)], ["p4"])
    assert all(each.ok for each in checking.verify(workspace))


def today(workspace):
    reviewing.refresh(workspace)
    return [row.patient.id for row in queue.rows(workspace, Worklist.TODAY)]


def is_sound(workspace):
    same = [each.same for each in replaying.replay(workspace)]
    return same and all(same) and all(each.ok for each in checking.verify(workspace))


@pytest.mark.parametrize("days", [-4000, -30, -1, 1, 30, 4000])
def test_a_clock_that_is_wrong_for_a_while_loses_no_card_or_decision(desk, workspace, clock, days):
    desk.bundle(*record("p2"))
    approved = desk.approve("p2")
    clock.advance(days=days)
    today(workspace)
    clock.advance(days=-days)
    assert today(workspace) == ["p1"]
    assert {each.write for each in desk.items()} == set(approved.writes)
    assert is_sound(workspace)


def test_a_clock_that_was_put_back_is_told_of(desk, workspace, clock):
    clock.advance(days=-30)
    assert today(workspace) == ["p1"]
    assert "in the future" in desk.card().missing[0]
    assert any("clock" in each.text for each in notices.current(workspace))
    clock.advance(days=30)
    assert notices.current(workspace) == []


def test_a_clock_that_was_ahead_and_is_put_right_can_be_accepted(workspace, clock):
    clock.advance(days=400)
    workspace.audit("did something")
    clock.advance(days=-400)
    (notice,) = notices.current(workspace)
    notices.dismiss(workspace, notice.number)
    assert notices.current(workspace) == []


def test_a_clock_that_was_put_back_holds_up_no_approval_or_backup(desk, workspace, clock):
    with FaultyServer(*record("p1")) as server:
        ehr.connect(workspace, server.url, "none")
        desk.approve()
        assert pushing.push(workspace, older_than=timedelta(minutes=2)) == []
        clock.advance(hours=-2)
        assert pushing.push(workspace, older_than=timedelta(minutes=2))
    assert backups.is_due(workspace)


def test_a_card_left_open_through_a_long_sleep_cannot_be_approved(desk, workspace, clock):
    approval = desk.draft()
    clock.advance(days=400)
    with pytest.raises(Refused):
        deciding.approve(workspace, approval)
    assert desk.items() == []


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The zone cannot be set for one process")
@pytest.mark.parametrize("zone", ["EAST-11", "WEST+11"])
def test_another_time_zone_keeps_cards_decisions_and_the_audit_chain(desk, workspace, clock, zone):
    clock.now = datetime(2026, 12, 1, 12, tzinfo=UTC)  # The same date in all three zones.
    desk.bundle(*record("p2"))
    desk.approve("p2")
    findings = [(each.key, each.tier) for each in desk.card().findings]
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            clock.now = clock.now.astimezone()
            assert today(workspace) == ["p1"]
            assert [(each.key, each.tier) for each in desk.card().findings] == findings
            assert notices.current(workspace) == []
            assert is_sound(workspace)
    finally:
        time.tzset()


@pytest.mark.slow
def test_a_model_process_that_is_killed_is_started_again(practice, workspace, tier1):
    def screened(text):
        practice.bundle(fhir.patient(), fhir.message(text))
        reviewing.refresh(workspace)
        return messages.screen(workspace)

    assert screened("Could you post my letter?") == 1
    models = [each for each in active_children() if each.daemon]
    assert models
    for each in models:
        each.kill()
        each.join()
    assert screened("There is an elephant on my ribs") == 1
    assert today(workspace) == ["p1"]


def test_an_approval_of_a_result_dated_in_the_future_is_sent(workspace, tmp_path):
    desk = Workstation(workspace, tmp_path / "files")
    chart = fhir.patient(), fhir.observation("potassium", 6.8, days=-30)
    desk.bundle(*chart)
    with FaultyServer(*chart) as server:
        ehr.connect(workspace, server.url, "none")
        desk.approve()
        pushing.push(workspace)
    assert {each.state for each in desk.items()} == {Delivery.CONFIRMED}
