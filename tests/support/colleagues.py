"""A second person in the same workspace, without the wait for a passphrase to be stretched."""

from contextlib import contextmanager

from app.workspace import Workspace
from engine.access import Account, Role
from store.custody import accounts


@contextmanager
def nurse_in(workspace):
    account = Account("nora", "Nora Quinn", frozenset({Role.NURSE}))
    with workspace.writing() as db:
        accounts.put(db, account)
    with Workspace(
        workspace.folder, workspace._key, False, workspace.now, lambda _: account
    ) as hers:
        yield hers
