"""A day's work on marked records, in a home of its own, and a search of all that it left."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from base64 import b64encode
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.conftest import KEPT_MODELS
from tests.safety import planted
from tests.safety.planted import MARKER
from tests.support.servers import HOST, FaultyServer

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="A home is set by XDG variables")

ROOT = Path(__file__).parents[2]
# Native code does not pass through Python's hooks, and a file that was deleted cannot be searched.
STRACE = "strace -f -qq --seccomp-bpf -e signal=none -e trace=connect,sendto,sendmsg,openat -s 0 -o"


class Day(NamedTuple):
    root: Path
    ehr: FaultyServer
    said: str
    watched: str
    calls: str | None


def environment(root, port):
    for name in ("home", "temp", "exports", "backups", "logs"):
        (root / name).mkdir(exist_ok=True)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "temp"),
        "LANG": "C.UTF-8",
        "QT_QPA_PLATFORM": "offscreen",
        "PRAXIS_PASSPHRASE": "test",
        "PYTHONPATH": os.pathsep.join(map(str, (ROOT, Path(__file__).parent / "sentry"))),
        "SENTRY": f"{root / 'logs/sentry.txt'},{HOST},{port}",
    }


@pytest.fixture(scope="module", params=["usual", pytest.param("thorough", marks=pytest.mark.slow)])
def day(request, tmp_path_factory):
    """The thorough day opens every dialog too, and has real models."""
    root, calls = tmp_path_factory.mktemp("day"), tmp_path_factory.mktemp("trace") / "calls.txt"
    records = [planted.record(id) for id in ("p1", "p2", "p3")]
    planted.save(root / "inbox", records[:2])
    tracer = [*STRACE.split(), calls] if shutil.which("strace") else []
    with FaultyServer(*(each for record in records for each in record)) as ehr:
        env = environment(root, ehr.server_port)
        if request.param == "thorough":
            request.getfixturevalue("tier1")
            env |= {"THOROUGH": "1", "PRAXIS_MODELS": str(KEPT_MODELS)}
        program = [*tracer, sys.executable, "-m", "tests.safety.day", root, ehr.url]
        with (root / "logs/console.txt").open("w") as log:
            ended = subprocess.run(program, env=env, cwd=root, stdout=log, stderr=log, umask=0o022)
    said = (root / "logs/console.txt").read_text()
    reports = [each.read_text() for each in root.rglob("crash-*")]
    assert (ended.returncode, len(reports), " screens" in said) == (0, 2, True), "\n".join(
        [said, *reports]
    )
    deadline = time.monotonic() + 60
    while not any(root.glob("backups/*-backup")) and time.monotonic() < deadline:
        time.sleep(0.1)
    watched = (root / "logs/sentry.txt").read_text()
    return Day(root, ehr, said, watched, calls.read_text() if tracer else None)


def holds_marker(file):
    words = [each.encode() for each in (MARKER, MARKER.lower(), MARKER.upper())]
    forms = [w.decode().encode(code) for w in words for code in ("utf-8", "utf-16-le", "utf-16-be")]
    forms += [b64encode(words[0][start : start + 6]) for start in range(3)]
    contents = [file.read_bytes(), os.fsencode(file.name)]
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            contents += map(archive.read, archive.namelist())
    return any(form in content for form in forms for content in contents)


def files_in(root, *folders):
    return [each for name in folders for each in (root / name).rglob("*") if each.is_file()]


def test_no_marker_is_left_outside_what_a_person_exported(day):
    kept = {each.name for each in day.root.iterdir()} - {"inbox", "exports"}
    searched = files_in(day.root, *kept)
    assert all((day.root / name).is_dir() for name in kept)
    assert {each.suffix for each in searched} >= {".db", ".json", ".ini", ".praxis-backup", ".txt"}
    assert [each for each in searched if holds_marker(each)] == []
    assert all(map(holds_marker, files_in(day.root, "inbox")))
    assert MARKER in str(day.ehr.saved)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_the_search_finds_a_marker_even_in_an_archive(tmp_path, encoding):
    with zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b", f"Saw {MARKER} today".encode(encoding))
    assert holds_marker(tmp_path / "a")


def test_every_file_is_its_owners_alone(day):
    made = [*(day.root / "home").rglob("Praxis/**/*"), *files_in(day.root, "exports", "backups")]
    assert len(made) > 10
    assert [each for each in made if each.stat().st_mode & 0o077] == []


def test_the_day_reaches_only_the_ehr(day):
    assert set(re.findall("reached (.*)", day.watched)) == {f"{HOST}:{day.ehr.server_port}"}
    assert "backup automatic" in day.watched  # Child processes were watched too.


def test_no_native_code_reaches_another_host_or_writes_a_temporary_file(day):
    if day.calls is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("strace is not installed")
    reached = set(re.findall(r'AF_INET6?, sin6?_port=htons\((\d+)\).*?"(.*?)"', day.calls))
    assert reached == {(str(day.ehr.server_port), HOST)}
    written = set(re.findall(r'openat\(\w+, "(/.*?)", [\w|]*O_(?:CREAT|TMPFILE)', day.calls))
    places = [day.root / name for name in ("home", "exports", "backups", "logs")]
    elsewhere = {name for name in written if not any(map(Path(name).is_relative_to, places))}
    assert (
        written
        and {name for name in elsewhere if not re.search("pycache|^/(dev|proc)/", name)} == set()
    )


def test_the_watch_notices_and_stops_another_connection(tmp_path):
    with socket.create_server((HOST, 0)) as ehr, socket.create_server((HOST, 0)) as other:
        env, port = environment(tmp_path, ehr.getsockname()[1]), other.getsockname()[1]
        program = [
            sys.executable,
            "-c",
            f"import socket; socket.socket().connect(('{HOST}', {port}))",
        ]
        assert b"Only the EHR" in subprocess.run(program, env=env, capture_output=True).stderr
    assert f"reached {HOST}:{port}" in (tmp_path / "logs/sentry.txt").read_text()


def test_a_bug_is_told_calmly_in_the_window_and_on_a_thread(day):
    assert "Something went wrong Praxis met an unexpected problem" in day.said
    assert "Error: Praxis met an unexpected problem" in day.said
    assert "Traceback" not in day.said
    reports = "".join(each.read_text() for each in day.root.rglob("crash-*"))
    assert re.search(r"builtins.KeyError.*line \d+, in at_the_window.<locals>.bug", reports, re.S)


@pytest.mark.parametrize("console", ["pass", "sys.stdin = sys.stdout = sys.stderr = None"])
def test_a_bug_in_a_command_leaves_a_report_with_or_without_a_console(tmp_path, console):
    program = f"""
import sys, app.doctor, ui.cli
{console}
def bug(*_, **__):
    try:
        int("{MARKER}")
    except ValueError as cause:
        raise KeyError("{MARKER}") from cause
app.doctor.examine = bug
ui.cli.main()
"""
    env = environment(tmp_path, 0)
    ended = subprocess.run([sys.executable, "-c", program, "doctor"], env=env, capture_output=True)
    (report,) = tmp_path.rglob("crash-*")
    assert re.search("KeyError.*in bug.*because of.*ValueError", report.read_text(), re.S)
    assert (ended.returncode, holds_marker(report)) == (1, False)
    assert (bytes(report) in ended.stderr) == (console == "pass")
    assert MARKER.encode() not in ended.stderr


def test_a_native_crash_dumps_no_core_and_names_only_code(tmp_path):
    program = f"""
import os, resource
from app import crashes
resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)
crashes.leave_no_traces()
crashes.catch_native()
print(resource.getrlimit(resource.RLIMIT_CORE), flush=True)
(lambda name: os.abort())("{MARKER}")
"""
    env = environment(tmp_path, 0)
    ended = subprocess.run(
        [sys.executable, "-c", program], env=env, cwd=tmp_path, capture_output=True
    )
    (report,) = tmp_path.rglob("native.txt")
    assert (ended.stdout, [*tmp_path.glob("core*")]) == (b"(0, 0)\n", [])
    assert "in <lambda>" in report.read_text() and not holds_marker(report)
