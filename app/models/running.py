"""The library's models as running ones, each kept for as long as it serves."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from app.models.approving import is_approved
from app.workspace import Workspace, home
from engine.inference import ModelFailed, Models
from models import local
from models.errors import LibraryError
from models.library import Entry, Library, shipped
from models.local import LocalModel
from models.roles import Role
from models.server import Server, ServerModel
from store.custody import keys

KEYRING_SERVICE = "Praxis model server"

_held: dict[Path, dict[tuple[Role, str, Server | None], LocalModel | ServerModel]] = {}
_lock = threading.Lock()


def library() -> Library:
    return Library(Path(os.environ.get("PRAXIS_MODELS") or home() / "models").absolute())


def serving(workspace: Workspace | None = None) -> Models:
    """Quick, and a server is among them only for a workspace that has approved it.

    A model's process starts when it is first asked something.
    """
    shelf = library()
    with _lock:
        before = _held.get(shelf.folder, {})
        now = _held[shelf.folder] = {
            post: before.get(post) or prepare(shelf, entry, role)
            for role, entry in _fit_to_serve(shelf).items()
            for post in [(role, entry.id, entry.server)]
        }
    for retired in before.keys() - now.keys():
        before[retired].close()
    by_role: dict[str, Any] = {
        role.value: model
        for (role, _, server), model in now.items()
        if not server or is_approved(workspace, server)
    }
    return Models(**by_role)


@contextmanager
def on_trial() -> Iterator[Models]:
    """For the self-test: those that serve, and in their absence those that came with Praxis."""
    models = serving()
    spare: dict[str, Any] = {}
    with ExitStack() as started:
        for entry in shipped().values():
            if not getattr(models, role := entry.roles[0]):
                spare[role] = started.enter_context(closing(prepare(library(), entry, role)))
        yield replace(models, **spare)


def prepare(shelf: Library, entry: Entry, role: Role) -> LocalModel | ServerModel:
    if entry.server:
        return ServerModel(entry.id, entry.server, partial(_key, entry))
    return LocalModel(entry.id, shelf.path(entry), entry.digest, role)


def _fit_to_serve(shelf: Library) -> dict[Role, Entry]:
    try:
        index = shelf.read()
        assigned = {role: index.entry(name) for role, name in index.assigned.items()}
    except LibraryError:  # Work goes on without models. The Models page and `doctor` say why.
        return {}
    return {
        role: entry
        for role, entry in assigned.items()
        if (entry.server or local.installed()) and not shelf.objection(entry, role)
    }


def _key(entry: Entry) -> str:
    if not (entry.server and entry.server.has_key):
        return ""
    try:
        vault = keys.system_vault()
        key = vault.get_password(KEYRING_SERVICE, entry.name) if vault else None
    except Exception as error:  # Each backend fails in its own way when locked.
        raise ModelFailed("The system keyring is locked") from error
    if not key:
        raise ModelFailed("The server's key is no longer in the system keyring")
    return key
