"""The Linux bundle, away from the checkout and with nothing at all on the path."""

import shutil
import subprocess
import sys

import pytest

from installers import NOTICES
from installers.wine.screen import virtual_screen
from tests.support.bundles import DIST, Installed, built

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="For Linux")]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    archive = built("Praxis-*-linux-*.tar.gz", "python -m installers")
    folder = tmp_path_factory.mktemp("bundle")
    shutil.unpack_archive(archive, folder)
    yield (folder / "Praxis").rename(folder / "Dr Müller's Praxis")
    shutil.rmtree(folder)


@pytest.fixture
def praxis(bundle, tmp_path):
    env = {"HOME": str(tmp_path), "PATH": "/nowhere", "PRAXIS_PASSPHRASE": "test"}
    return Installed([bundle / "praxis"], tmp_path, env)


def test_it_imports_and_ranks(praxis):
    praxis.check_the_main_job()


def test_it_triages_with_the_models_that_it_brought(praxis):
    praxis.check_triage_with_the_shipped_models()


def test_the_demo_opens_on_a_real_display(praxis):
    with virtual_screen() as praxis.env["DISPLAY"], praxis.demo_window(DIST / "linux.png"):
        assert (DIST / "linux.png").stat().st_size > 30_000  # A blank window is a tenth of this.


def test_every_screen_was_bundled(praxis):
    names = {each["name"] for each in praxis("demo", "--patients", "60", "--screenshots", ".")}
    assert {"today", "models"} <= names


def test_an_old_processor_loses_only_the_models(praxis, bundle):
    """Ivy Bridge was the last without AVX2."""
    program = bundle / "praxis"
    praxis.command = [shutil.which("qemu-x86_64"), "-cpu", "IvyBridge", program]
    # As if the launcher had already restarted itself, which would take it out of the emulator.
    praxis.env |= {
        "LD_LIBRARY_PATH": str(bundle / "praxis-runtime"),
        "_PYI_ARCHIVE_FILE": str(program),
        "_PYI_PARENT_PROCESS_LEVEL": "-1",
    }
    checks = praxis.self_test()
    assert "lacks AVX2" in checks["models"]
    assert checks["inference"].startswith("not tried")
    assert checks["window"].startswith("drew Today")
    refused = praxis.run("models", "get")
    assert (refused.returncode, "too old" in refused.stderr) == (1, True)


def test_the_notices_name_what_is_there_and_nothing_else(bundle):
    listing, _, texts = (bundle / NOTICES).read_text("utf-8").partition("=" * 80)
    for line in ("Qt: LGPL-3.0", "flan-t5-base (model): Apache-2.0", "SQLCipher", "llama.cpp"):
        assert line in listing
    assert "pytest" not in listing
    assert "Microsoft" not in listing
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in texts


def test_it_adds_itself_to_the_menu(bundle, tmp_path):
    subprocess.run([bundle / "add-to-menu"], check=True)
    entry = (tmp_path / "xdg/applications/praxis.desktop").read_text("utf-8")
    assert f'Exec="{bundle}/praxis"' in entry
