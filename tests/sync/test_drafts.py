import base64
import json
import re
import shutil
import subprocess
from datetime import date
from pathlib import Path
from uuid import uuid4

import pytest
from fhir.resources.R4B.bundle import Bundle

from app import demo
from app.cards import deciding, queue
from engine.cards.ranking import Worklist
from engine.cards.sharing import Shared
from engine.facts import NOTHING, Slot, Visit
from engine.findings import steps
from engine.terminology import CODE, LAB
from sync.fhir.abilities import Abilities, Statement
from sync.fhir.drafts import Drafter
from sync.fhir.envelopes import envelope
from sync.fhir.systems import SYNTHETIC_TAG
from sync.profiles import profiles
from sync.values import parse_moment
from tests.conftest import Clock

# From R4's required value sets, which the validator does not check: the codes for what is new.
PRIORITY = {"routine", "urgent", "asap", "stat"}
LEGAL = {
    "Appointment": {"status": {"booked"}},
    "Task": {
        "status": {"requested", "completed"},
        "intent": {"plan", "order"},
        "priority": PRIORITY,
    },
    "ServiceRequest": {"status": {"draft", "active"}, "intent": {"order"}, "priority": PRIORITY},
    "Communication": {"status": {"preparation", "in-progress"}},
    "DocumentReference": {"status": {"current"}, "docStatus": {"preliminary", "final"}},
}


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    with demo.open_demo(tmp_path_factory.mktemp("drafts") / "demo", 25, clock=Clock()) as opened:
        yield opened


@pytest.fixture(scope="module")
def cards(practice):
    return [row.card.id for worklist in Worklist for row in queue.rows(practice, worklist)]


@pytest.fixture(scope="module")
def writes(practice, cards):
    """For every card, and for everything that can be ordered."""
    orderable = [*(each for each in LAB if each.loinc), *CODE]
    by_hand = [steps.tell("Olá <b>Zoë</b>"), *map(steps.order, orderable)]
    approvals = [deciding.draft(practice, card) for card in cards]
    approvals.append(deciding.draft(practice, cards[0], by_hand, "Discussed"))
    drafter = Drafter(None, approvals[0].patient, "Dr. Demo", practice.now())
    at, told = parse_moment("2026-12-08T09:00:00Z"), Shared(str(uuid4()), 1)
    visit, forms = Visit("Encounter/1", at, NOTHING), (each.note for each in profiles().values())
    cardless = [
        drafter.booking(Slot("Slot/1", at, NOTHING, "Dr. Osei", 20), "Recheck"),
        drafter.status("Snoozed", told),
        *(drafter.note("Words", form, visit, "Practitioner/1", None) for form in forms),
    ]
    return [*cardless, *(write for approval in approvals for write in approval.writes)]


def transaction(writes, patient="Patient/p1"):
    """Every request's entries, in one Bundle."""
    offered = Statement.of({"rest": [{"interaction": [{"code": "transaction"}]}]})
    abilities = Abilities.of(profiles()["generic"], offered, ())
    sent = [json.loads(envelope(each, patient, [each.id], abilities).body) for each in writes]
    return json.dumps(sent[0] | {"entry": [entry for each in sent for entry in each["entry"]]})


def values(node):
    yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from values(child)


def test_everything_written_is_valid_fhir(writes):
    bundle = json.loads(transaction(writes))
    assert len(Bundle.model_validate(bundle).entry) == 2 * len(writes)
    assert not [value for value in values(bundle) if value in ("", [], {}, None)]
    assert {write.resource_type for write in writes} == LEGAL.keys()
    for write in writes:
        resource = json.loads(write.content)
        assert all(
            resource.get(name, "routine") in codes
            for name, codes in LEGAL[write.resource_type].items()
        )


def test_each_action_and_its_provenance_is_created_only_once_and_labelled(writes):
    entries = json.loads(transaction(writes))["entry"]
    assert len({each["request"]["ifNoneExist"] for each in entries}) == len(entries)
    assert all(SYNTHETIC_TAG in each["resource"]["meta"]["tag"] for each in entries)
    for action, provenance in zip(entries[::2], entries[1::2], strict=True):
        assert provenance["resource"]["target"] == [{"reference": action["fullUrl"]}]


def test_the_note_is_its_preview(writes):
    note = writes[-1]
    data = json.loads(note.content)["content"][0]["attachment"]["data"]
    assert base64.b64decode(data).decode() == note.text
    assert note.text.startswith("Synthetic data.")
    assert note.text.endswith(f"Approved by Dr. Demo on 1 Dec 2026. Praxis reference {note.id}")


@pytest.mark.parametrize("verb", [steps.Verb.TEST, steps.Verb.ASSESS])
def test_a_wait_is_both_shown_and_written(practice, cards, verb):
    step = steps.Step(verb, "Recheck", (LAB.potassium.key,), after_days=14)
    write = deciding.draft(practice, cards[0], [step]).writes[0]
    assert "not before 15 Dec 2026" in write.text
    assert f'"start":"{date(2026, 12, 15)}"'.encode() in write.content


def test_a_drug_change_does_not_claim_to_be_a_prescription(practice, cards):
    step = steps.Step(steps.Verb.STOP, "Stop naproxen.")
    write = deciding.draft(practice, cards[0], [step]).writes[0]
    said = "Stop naproxen. This task does not itself change the prescription."
    assert json.loads(write.content)["description"] == said


def test_another_address_replaces_every_link_to_the_patient(writes):
    bundle = transaction(writes, "Patient/theirs")
    assert set(re.findall(r'"reference": "(Patient/.*?)"', bundle)) == {"Patient/theirs"}


@pytest.mark.slow
def test_everything_written_keeps_the_invariants_that_medplum_checks(writes, tmp_path):
    if not (npm := shutil.which("npm")):
        pytest.skip("Node.js is not installed")
    packages = [f"@medplum/{name}@5.2.13" for name in ("core", "definitions")]
    subprocess.run(
        [npm, "install", "--ignore-scripts", "--prefix", tmp_path, *packages], check=True
    )
    script = shutil.copy(Path(__file__).with_name("medplum.mjs"), tmp_path)
    resources = [each["resource"] for each in json.loads(transaction(writes))["entry"]]
    # A start without an end breaks an invariant, which shows that they are being checked.
    broken = {name: value for name, value in resources[0].items() if name != "end"}
    given = json.dumps([broken, *resources])
    first, *errors = json.loads(subprocess.check_output(["node", script], input=given, text=True))
    assert "app-2" in first
    assert errors == [""] * len(resources)
