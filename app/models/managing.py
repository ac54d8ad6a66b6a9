"""Get, add, evaluate, assign and remove models."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from app.errors import Refused
from app.models.running import KEYRING_SERVICE, library, prepare, serving
from app.progress import Progress, quietly
from engine.inference import ModelFailed
from models import catalog, gate, local, processor
from models.errors import LibraryError
from models.gate import Report
from models.library import shipped
from models.roles import Role
from models.server import Server, checked_url
from store.custody import keys

_NOT_INSTALLED = (
    "This installation cannot run models, because it lacks llama.cpp. "
    'Install Praxis again with its "models" extra, which needs a C++ compiler'
)
_TOO_OLD = (
    "This computer's processor is too old to run models, because it lacks AVX2. "
    "Everything else in Praxis works, and every card is complete without them"
)
_COPY_BYTES = 2**24


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except (LibraryError, ModelFailed) as error:
        raise Refused(str(error)) from error


def obstacle() -> str:
    """Why no model's file can run on this computer, if none can."""
    if not local.installed():
        return _NOT_INSTALLED
    return _TOO_OLD if processor.is_too_old() else ""


def adopt_shipped(progress: Progress = quietly) -> None:
    """Tests the models that came with Praxis, once on each computer, and puts them to work.

    A verdict stands, and so does a person's choice of another model or of none.
    """
    shelf = library()
    with suppress(Refused, LibraryError):  # The Models page and `doctor` say why.
        for name, brought in shipped().items():
            index, role = shelf.read(), brought.roles[0]
            entry = index.entry(name)
            judged = [report for report in entry.reports.values() if not report.failure]
            if index.assigned.get(role, None if judged else name) != name:
                continue
            if entry.report(role) not in judged and evaluate(name, role, progress).passed:
                assign(role, name)


@refusing()
def set_up(progress: Progress = quietly) -> list[str]:
    """Tier 1 in one step, doing only what is still to do. The names of the models for it."""
    shelf, names = library(), []
    _need_llama()
    for role, offer in catalog.TIER_1.items():
        if getattr(serving(), role):
            names.append(shelf.read().assigned[role])
            continue
        get(offer.name, progress)
        if evaluate(offer.name, role, progress).passed:
            assign(role, offer.name)
        names.append(offer.name)
    return names


@refusing()
def get(name: str, progress: Progress = quietly) -> None:
    if name not in catalog.OFFERS:
        raise Refused(f"Praxis can get {', '.join(catalog.OFFERS)}. Add any other from a file")
    _need_llama()
    shelf, offer = library(), catalog.OFFERS[name]
    if (held := shelf.read().entries.get(name)) and shelf.intact(held):
        return
    with shelf.staging() as folder:
        shelf.check_name(name)
        source = catalog.download(offer, folder, partial(progress, f"Downloading {name}"))
        staged = _converted(source, folder, name, progress) if source.is_dir() else source
        _shelve(name, staged, offer.repository, offer.license)


@refusing()
def add(source: Path, name: str | None = None, progress: Progress = quietly) -> str:
    """Copies in a GGUF file, or converts a publisher's folder. Returns its name."""
    _need_llama()
    shelf, source = library(), source.resolve()
    name = name or re.sub(r"[^A-Za-z0-9._-]+", "-", source.name.removesuffix(".gguf")).strip("-._")
    with shelf.staging() as folder:
        shelf.check_name(name)
        if source.is_dir():
            staged = _converted(source, folder, name, progress)
        else:
            staged = _copied(source, folder, partial(progress, f"Copying {name}"))
        _shelve(name, staged, str(source))
    return name


@refusing()
def add_server(name: str, url: str, model: str, key: str = "") -> None:
    """Nothing is sent yet. Evaluating sends invented cases, and real ones need `approving`."""
    url, key, shelf = checked_url(url), key.strip(), library()
    if not model.strip():
        raise Refused("Give the name that the server has for its model")
    if not (key.isascii() and key.isprintable()):
        raise Refused("The key has characters that a key cannot have")
    with shelf.staging():
        shelf.check_name(name)
        if key:
            _keep_key(name, key)
        shelf.add_server(name, Server(url, model.strip(), bool(key)))


@refusing()
def server_named(name: str) -> Server:
    if not (server := library().read().entry(name).server):
        raise Refused(f"{name} runs on this computer, so it needs no approval")
    return server


@refusing()
def evaluate(name: str, role: Role | None = None, progress: Progress = quietly) -> Report:
    shelf = library()
    entry = shelf.read().entry(name)
    role = role or entry.roles[0]
    if role not in entry.roles or not shelf.intact(entry):
        raise Refused(shelf.objection(entry, role))
    if not entry.server:
        _need_llama()
    with closing(prepare(shelf, entry, role)) as model:
        report = gate.examine(model, role, partial(progress, f"Evaluating {name}"))
    shelf.record(entry, role, report)
    return report


@refusing()
def assign(role: Role, name: str | None) -> None:
    library().assign(role, name)
    serving()  # Stops the model that was replaced.


@refusing()
def remove(name: str) -> None:
    shelf = library()
    index = shelf.read()
    if shelf.is_shipped(index.entry(name)):
        raise Refused(f"{name} came with Praxis, so it cannot be removed. Stop using it instead")
    server = index.entry(name).server
    # Stopped first, because Windows will not delete a file that is in use.
    for role in [role for role, held in index.assigned.items() if held == name]:
        assign(role, None)
    shelf.remove(name)
    if server and server.has_key:
        with suppress(Exception):  # The key is already gone, or its keyring is locked.
            if vault := keys.system_vault():
                vault.delete_password(KEYRING_SERVICE, name)


def _need_llama() -> None:
    if reason := obstacle():
        raise Refused(reason)


def _converted(source: Path, folder: Path, name: str, progress: Progress) -> Path:
    from models.convert import convert  # Needs the extra.

    convert(source, folder / "model.gguf", partial(progress, f"Converting {name}"))
    return folder / "model.gguf"


def _copied(source: Path, folder: Path, progress: Callable[[float], None]) -> Path:
    size = source.stat().st_size
    with source.open("rb") as original, (folder / "model.gguf").open("wb") as copy:
        while chunk := original.read(_COPY_BYTES):
            copy.write(chunk)
            progress(copy.tell() / size)
    return folder / "model.gguf"


def _shelve(name: str, staged: Path, origin: str, license: str = "") -> None:
    kind, stated = local.describe(staged)
    if kind is None:
        raise Refused(f"{name} is not an embedding model, a T5 reader or a chat model")
    library().add_file(name, staged, kind, origin, license or stated)


def _keep_key(name: str, key: str) -> None:
    try:
        if vault := keys.system_vault():
            return vault.set_password(KEYRING_SERVICE, name, key)
    except Exception as error:  # Each backend fails in its own way when locked.
        raise Refused("The system keyring is locked; unlock it and try again") from error
    raise Refused("This computer has no system keyring, and a key is kept nowhere else")
