"""A workspace with a real header and real passphrases, stretched less so that tests are quick."""

import pytest

from app.custody import accounts, recovery
from app.workspace import Workspace
from engine.access import Role
from store.custody import keys

OWNER = "Dr. Rao"


def phrase(name):
    return f"the passphrase of {name}"


class Office:
    def __init__(self, folder, clock):
        self.folder, self.clock, self._opened = folder, clock, []
        self.owner = self.sign_in(None, phrase(OWNER))
        self.owner.name_owner(OWNER)

    def sign_in(self, name, passphrase=None):
        given = passphrase or phrase(name)
        return self.keep(Workspace.open(self.folder, given, user=name, clock=self.clock))

    def keep(self, workspace):
        self._opened.append(workspace)
        return workspace

    def hire(self, name, *roles):
        accounts.add(self.owner, name, map(Role, roles), phrase(name))
        return self.sign_in(name)

    def recovery_key(self):
        return recovery.new_key(self.owner, phrase(OWNER))

    def close(self):
        for each in self._opened:
            each.close()


@pytest.fixture
def quick_keys(monkeypatch):
    monkeypatch.setattr(keys, "_COST", (1024, 1, 1))


@pytest.fixture
def office(tmp_path, clock, quick_keys):
    made = Office(tmp_path / "own", clock)
    yield made
    made.close()
