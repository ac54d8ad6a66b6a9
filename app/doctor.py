"""Check that this installation works, on a scratch workspace with no real data in it."""

from collections.abc import Callable
from importlib import import_module
from math import dist
from pathlib import Path
from tempfile import TemporaryDirectory

from app import demo, pushing
from app.cards import deciding, queue
from app.custody.checking import Check
from app.models import running
from app.models.managing import obstacle
from app.models.overview import State, overview
from app.workspace import Workspace
from engine.cards.ranking import Worklist
from engine.findings.rulebook import all_rules
from engine.inference import Models
from engine.text import count
from models import local
from store import database
from store.custody import keys

# The main job needs none of these, so a broken one would otherwise be found by a user.
_LOADED_LATE = ("lxml.etree", "lzma", "mcp.server", "pyexpat", "pypdf", "python_calamine", "ssl")
_FEVERS = ("I have a high fever.", "I have no fever.")


def examine(*, self_test: bool = False) -> list[Check]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        checks = [
            attempt("encryption", lambda: _encryption(folder / "encryption")),
            attempt("vector search", lambda: _vector_search(folder / "vectors")),
            attempt("keyring", _keyring),
            attempt("rules", lambda: count(len(all_rules()), "rule")),
            attempt("models", _models),
        ]
        if self_test:
            checks.append(attempt("libraries", _libraries))
            checks.append(attempt("inference", _inference))
            checks.append(attempt("main job", lambda: _main_job(folder)))
        return checks


def attempt(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, True, check())
    except Exception as error:  # Whatever went wrong is the finding.
        return Check(name, False, f"{type(error).__name__}: {error}")


def _encryption(folder: Path) -> str:
    marker = "Legible Marker"
    with Workspace.open(folder, "a scratch passphrase") as workspace:
        workspace.audit(marker)
        version = database.cipher_version(workspace.db)
    if any(marker.encode() in file.read_bytes() for file in folder.iterdir()):
        raise RuntimeError("The database was saved unencrypted")
    return f"SQLCipher {version}"


def _vector_search(folder: Path) -> str:
    with Workspace.open(folder, synthetic=True) as workspace:
        return f"sqlite-vec {database.vector_search_version(workspace.db)}"


def _keyring() -> str:
    vault = keys.system_vault()
    return str(vault.name) if vault else "none here, so workspaces use a passphrase"


def _models() -> str:
    whole = overview()
    if problem := next((post.problem for post in whole.posts if post.problem), None):
        raise RuntimeError(problem)
    if filled := [f"{post.role}: {post.model}" for post in whole.posts if post.filled]:
        return ", ".join(filled)
    if whole.obstacle:
        return f"none. {whole.obstacle}"
    if waiting := [c.name for c in whole.cards if c.shipped and c.state is State.UNTESTED]:
        return f"{' and '.join(waiting)} came with Praxis, and will be tested when first needed"
    return "none; `praxis models get` sets them up"


def _libraries() -> str:
    return f"{len([import_module(name) for name in _LOADED_LATE])} load"


def _inference() -> str:
    if reason := obstacle():
        return f"not tried. {reason}"
    with running.on_trial() as models:
        return _ask(models)


def _ask(models: Models) -> str:
    ran = []
    if embedder := models.embedder:
        pain, near, far = embedder.embed(["chest pain", "my chest hurts", "parking permit"])
        if dist(pain, near) >= dist(pain, far):
            raise RuntimeError(f"{embedder.id} gave a wrong answer")
        ran.append(embedder.id)
    if reader := models.reader:
        yes, no = reader.how_likely([f"{each} Is there a fever?" for each in _FEVERS])
        if yes <= no:
            raise RuntimeError(f"{reader.id} gave a wrong answer")
        ran.append(reader.id)
    return (
        f"ran {' and '.join(ran)}" if ran else f"{local.library_version()} loads; no model to run"
    )


def _main_job(folder: Path) -> str:
    with demo.open_demo(folder / "demo", patients=20) as workspace:
        first = queue.rows(workspace, Worklist.TODAY)[0]
        deciding.approve(workspace, deciding.draft(workspace, first.card.id))
        exported = pushing.export(workspace, folder / "approvals.json")
    return f"imported, ranked, approved and exported {count(len(exported), 'item')}"
