"""The life of one Windows installation, under Wine."""

import getpass
import os
import shutil
import subprocess

import pytest

from installers.build import CACHE
from installers.steps import VERSION
from installers.wine import rig
from tests.support.bundles import DIST, Installed, built, wait_for

pytestmark = pytest.mark.slow

KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Praxis"
STILL_RUNNING = 3


@pytest.fixture
def setup():
    return built("Praxis-*-windows-x64.exe", "python -m installers.wine build")


@pytest.fixture
def windows(setup):
    with rig.running(CACHE / "wine") as started:
        yield started


def files_in(folder):
    return {file.relative_to(folder) for file in folder.rglob("*")}


def test_it_is_installed_used_upgraded_and_removed(windows, setup, tmp_path):
    user = windows.drive / "users" / getpass.getuser() / "AppData"
    home, data = user / "Local/Programs/Praxis", user / "Local/Praxis"
    shortcut = user / "Roaming/Microsoft/Windows/Start Menu/Programs/Praxis.lnk"
    for left_over in (home, data):
        shutil.rmtree(left_over, ignore_errors=True)
    # With no passphrase, so the workspace's key is in Windows' credential store.
    env = windows.environment | {"PATH": os.defpath, "HOME": str(tmp_path)}
    praxis = Installed(windows.command(home / "praxis.exe"), tmp_path, env)
    window = Installed(windows.command(home / "praxis-window.exe"), tmp_path, env)

    def status(*words):
        return subprocess.run(windows.command(*words), env=env).returncode

    assert status(setup, "/S") == 0
    installed = files_in(home)
    assert shortcut.exists()
    assert VERSION in windows.run("reg", "query", KEY, "/v", "DisplayVersion", capture=True)
    checks = praxis.self_test()
    assert "flan-t5-base" in checks["inference"]
    assert "Windows" in checks["keyring"]
    praxis.check_the_main_job()

    # A user's name, and so the path to every library and model, may be in any script.
    moved = home.rename(home.with_name("Zoë 李"))
    abroad = Installed(windows.command(moved / "praxis.exe"), tmp_path, env)
    try:
        abroad.check_triage_with_the_shipped_models()
    finally:
        moved.rename(home)
    queue = praxis("queue")

    stale = home / "praxis-runtime" / "from-the-last-release.pyd"
    stale.touch()
    with window.demo_window(DIST / "windows.png"):
        assert status(setup, "/S") == STILL_RUNNING
        assert files_in(home) == installed | {stale.relative_to(home)}
    assert status(setup, "/S") == 0
    assert files_in(home) == installed
    assert praxis("queue") == queue

    workspace = files_in(data / "workspace")
    assert status(home / "uninstall.exe", "/S") == 0
    wait_for(lambda: not home.exists())  # The uninstaller hands over to a copy of itself.
    assert not shortcut.exists()
    assert status("reg", "query", KEY) != 0
    assert files_in(data / "workspace") == workspace != set()
