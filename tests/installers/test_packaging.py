"""Praxis as it is installed, with the checkout out of reach."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import uv

from tests.support import fhir

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PACKAGES = ("app", "engine", "models", "store", "sync", "ui")


def run(*command, cwd, **env):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=inherited | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, which therefore has to be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run(uv.find_uv_bin(), "build", "--out-dir", folder, cwd=ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def git_url():
    return f"git+{ROOT.as_uri()}"


def test_the_wheel_holds_every_data_file_and_no_tests(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    tracked = run("git", "ls-files", *PACKAGES, cwd=ROOT).splitlines()
    assert set(tracked) <= held
    assert {name.partition("/")[0] for name in held} == set(PACKAGES)


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_a_fresh_installation_does_the_main_job(source, request, tmp_path):
    environment = tmp_path / "environment"
    install = ["pip", "install", "--python", environment, request.getfixturevalue(source)]
    run(uv.find_uv_bin(), "venv", "--python", sys.executable, environment, cwd=tmp_path)
    run(uv.find_uv_bin(), *install, cwd=tmp_path)
    program = environment / ("Scripts" if os.name == "nt" else "bin") / "praxis"

    def praxis(*words):
        command = [program, *words, "--json", "--workspace", "workspace"]
        output = run(*command, cwd=tmp_path, PRAXIS_PASSPHRASE="test")
        return [json.loads(line) for line in output.splitlines()]

    assert {check["ok"] for check in praxis("doctor")} == {True}
    record = fhir.bundle(fhir.patient(), fhir.observation("potassium", 6.6))
    assert praxis("import", fhir.write(tmp_path / "in.json", record))[0]["added"] == 2
    assert praxis("review", "--as-of", str(fhir.TODAY))[0]["today"] == 1
    assert [row["tier"] for row in praxis("queue")] == ["critical"]
