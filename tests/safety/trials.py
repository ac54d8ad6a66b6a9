"""A practice caught just before each kind of work, and what must hold however that work ends."""

import shutil
from contextlib import contextmanager

import httpx
import pytest

from app import ehr, pushing
from app.cards import reviewing
from app.custody import backups, checking, restoring
from app.workspace import Workspace
from engine.cards.writes import Delivery
from store.custody import backups as stored
from store.custody import keys
from tests.safety import victim
from tests.safety.victim import NOW, WORK, Fate, Place
from tests.support import fhir
from tests.support.servers import FaultyServer
from tests.support.workstations import Workstation

PASSPHRASE = "a passphrase for trials"


def record(id):
    return [
        fhir.patient(id),
        fhir.prescription("spironolactone 25 mg", of=id),
        *(fhir.observation("potassium", 4.4, days=40 * n, of=id) for n in range(1, 4)),
        fhir.observation("potassium", 6.6, of=id),
    ]


class OrderlyServer(FaultyServer):
    """One request at a time, so that its answer shows that a victim's last has been dealt with."""

    def process_request(self, request, address):
        self.process_request_thread(request, address)

    def handle_error(self, request, address):
        pass  # Victims die in the middle of requests.

    def drain(self):
        httpx.get(f"{self.url}/metadata", trust_env=False)


class Trial:
    def __init__(self, work, root, server):
        self.work, self._root, self._server = work, root, server
        records = [record(f"p{n}") for n in range(3)]
        self._held = [each for one in records for each in one]
        with Workspace.open(root / "start", PASSPHRASE, clock=lambda: NOW) as workspace:
            desk = Workstation(workspace, root / "files")
            desk.lines(*(fhir.bundle(*each) for each in records))
            reviewing.refresh(workspace)
            if work == "push":
                server.resources = [*self._held]
                ehr.connect(workspace, server.url, "none")
                self._approved = [w.id for n in range(2) for w in desk.approve(f"p{n}").writes]
            workspace.audit("set the scene")
        more = (each for n in range(2, 30) for each in record(f"p{n}"))
        self.place = Place(root / "trial", workspace._key, [fhir.export(root / "more", *more)])
        self._reset()
        before = self.place.contents()
        whole = victim.run(work, self.place, Fate())
        assert (whole.status, whole.error, whole.acknowledged) == (0, "", len(WORK[work]))
        self.steps, self._stages = whole.steps, [before, *whole.stages]
        assert before != whole.stages[0]

    def _reset(self):
        shutil.rmtree(self.place.folder, ignore_errors=True)
        shutil.copytree(self._root / "start", self.place.folder)
        self._server.resources, self._server.saved = [*self._held], []

    def suffer(self, fate):
        """Returns how the victim ended, and a few words on the state that it left."""
        self._reset()
        end = victim.run(self.work, self.place, fate)
        recover = {"push": self._send_the_rest, "backup": self._back_up_again}
        left = recover.get(self.work, self._carry_on)(end.acknowledged)
        with (
            WORK["migration"][0](self.place) if self.work == "migration" else self.place.open() as w
        ):
            assert [each for each in checking.verify(w) if not each.ok] == []
        return end, left

    def _carry_on(self, acknowledged):
        possible = self._stages[acknowledged : acknowledged + 2]
        found = self.place.contents()
        assert found in possible, "lost, or half done"
        done = self._stages.index(found)
        if self.work == "migration":
            assert self._sound_backups() >= done, "updated with no backup"
        for deed in WORK[self.work][done:]:
            deed(self.place).close()
        assert self.place.contents() == self._stages[-1]
        return f"{done} of {len(WORK[self.work])} saved"

    def _send_the_rest(self, acknowledged):
        server = self._server
        server.drain()
        with self.place.open() as workspace:
            found = {each.write.id: each.state for each in pushing.items(workspace)}
            assert sorted(found) == sorted(self._approved), "an approval was lost"
            for id, state in found.items():
                if state is not Delivery.UNKNOWN:
                    assert (id in server.actions) == (state is Delivery.CONFIRMED), "misreported"
            for doubt in (i for i in pushing.push(workspace) if i.state is Delivery.UNKNOWN):
                assert doubt.write.id not in server.actions, "it arrived, and was not found"
                pushing.settle(workspace, doubt.write.id, arrived=False)
            pushing.push(workspace)
            assert {each.state for each in pushing.items(workspace)} == {Delivery.CONFIRMED}
        assert sorted(server.actions) == sorted(self._approved), "sent twice, or never"
        return ", ".join(sorted(set(found.values())))

    def _back_up_again(self, acknowledged):
        kept = self._sound_backups()
        assert kept >= acknowledged, "a backup was lost"
        with self.place.open() as workspace:
            backups.take(workspace)
        assert (self._sound_backups(), [*self.place.folder.rglob("*.new")]) == (1, [])
        return f"{kept} of 1 saved"

    def _sound_backups(self):
        listed = stored.listed(stored.own_folder(self.place.folder))
        assert all(restoring.rehearse(each.path, PASSPHRASE) for each in listed)
        return len(listed)


@contextmanager
def trials(folders):
    made = {}

    def trial(work):
        if work not in made:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(keys, "_COST", (1024, 1, 1))
                made[work] = Trial(work, folders.mktemp(work), server)
        return made[work]

    with OrderlyServer() as server:
        yield trial
