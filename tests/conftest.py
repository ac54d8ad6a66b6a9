import os
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import cache

import platformdirs
import pytest
from filelock import FileLock
from hypothesis import settings

pytest.register_assert_rewrite("tests.support.charts")
pytest_plugins = ["tests.support.people", "tests.support.training"]
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Downloaded by the first run that needs them. Tests must not change this library.
KEPT_MODELS = platformdirs.user_cache_path("praxis-tests", appauthor=False) / "models"


class Clock:
    def __init__(self):
        self.now = datetime(2026, 12, 1, 9).astimezone()

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def workspace(tmp_path, clock):
    """Really encrypted, but with its key in hand: stretching a passphrase takes a while."""
    from app.workspace import Workspace

    folder = tmp_path / "workspace"
    folder.mkdir()
    with Workspace(folder, os.urandom(32), synthetic=False, clock=clock) as opened:
        opened.name_owner("Dr. Test")
        yield opened


@pytest.fixture(autouse=True, scope="session")
def _stretching_once():
    """A test runs many commands, and each would spend a quarter second on the same passphrase."""
    from store.custody.keys import Wrapped

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Wrapped, "cipher", cache(Wrapped.cipher))
        yield


@pytest.fixture(autouse=True)
def _away_from_real_data(tmp_path, monkeypatch, request):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "home")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "xdg"))
    monkeypatch.delenv("PRAXIS_WORKSPACE", raising=False)
    monkeypatch.delenv("PRAXIS_PASSPHRASE", raising=False)
    if "tier1" in request.fixturenames:
        monkeypatch.setenv("PRAXIS_MODELS", str(KEPT_MODELS))
    else:
        monkeypatch.delenv("PRAXIS_MODELS", raising=False)


@pytest.fixture
def practice(workspace, tmp_path):
    from tests.support.importing import Practice

    return Practice(workspace, tmp_path / "files")


@contextmanager
def _kept_models():
    from app.models import managing
    from models import local

    if not local.installed():
        pytest.skip("The models extra is not installed")
    KEPT_MODELS.mkdir(parents=True, exist_ok=True)
    # The library takes one download at a time, and the tests run in several processes.
    with FileLock(KEPT_MODELS.with_suffix(".lock")), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRAXIS_MODELS", str(KEPT_MODELS))
        yield managing


@pytest.fixture(scope="session")
def tier1():
    """The real embedder and reader, set up as a user would. `serving()` gives them too."""
    from app.models import serving

    with _kept_models() as managing:
        managing.set_up()
        models = serving()
    assert models.embedder and models.reader, "The default models did not pass the gate"
    return models


@pytest.fixture(scope="session")
def chat():
    """A real `Writer`, too weak for the gate but enough to try the constrained path."""
    from app.models import running
    from models.roles import Role

    name = "SmolLM2-135M-Instruct"
    with _kept_models() as managing:
        managing.get(name)
        shelf = running.library()
    with closing(running.prepare(shelf, shelf.read().entry(name), Role.REASONER)) as model:
        yield model


@pytest.fixture(scope="session")
def sekmet(tmp_path_factory):
    """A client of a third party's FHIR server. Tests share it, so each needs its own patients."""
    from tests.support import servers

    with servers.sekmet(tmp_path_factory.mktemp("sekmet")) as client:
        yield client
