import pytest
from msgspec.structs import replace

from engine.agents import builtin
from engine.agents.contracts import Claim, Draft, DraftKind
from engine.agents.manifests import Role
from tests.support.fhir import observation, patient, prescription


@pytest.fixture
def kowalski(practice):
    """A critical card that the Kidney and Medication Safety specialists both read."""
    practice.bundle(
        patient("k", family="Kowalski"),
        *(observation("bicarbonate", v, days=d, of="k") for v, d in ((27, 200), (26, 90), (21, 1))),
        observation("potassium", 4.6, days=90, of="k"),
        prescription("spironolactone 25 mg", of="k"),
        observation("potassium", 6.2, of="k"),
    )
    return practice.workspace


@pytest.fixture
def specialists_do(monkeypatch):
    """Passes each specialist's own answer through a function."""

    def install(change):
        def agent(brief):
            return change(builtin.specialist(brief))

        monkeypatch.setitem(builtin.IMPLEMENTATIONS, "specialist", (Role.SPECIALIST, agent))

    return install


@pytest.fixture
def specialists_suggest(monkeypatch):
    def install(kind, words):
        def agent(brief):
            cites = tuple(each.locator for each in brief.read("medications"))
            draft = Draft(DraftKind(kind), Claim(words, cites))
            return replace(builtin.specialist(brief), drafts=(draft,))

        monkeypatch.setitem(builtin.IMPLEMENTATIONS, "specialist", (Role.SPECIALIST, agent))

    return install
