"""Filing by hand and a second workstation, from the command line."""

from uuid import uuid4

from tests.support import fhir, servers
from tests.support.terminal import Praxis


def test_filing_by_hand(tmp_path):
    praxis = Praxis(tmp_path)
    card = praxis.flag(fhir.patient())
    with servers.FaultyServer(fhir.patient()) as server:
        praxis("ehr", "connect", server.url, "--auth", "none", "--profile", "read-only")
        assert set(praxis.json("routes")[0]["routes"].values()) == {"Filed by hand"}
        (approved,) = praxis.json("decide", card, "approve")
        assert "must be filed by hand" in praxis("push").stderr
        assert (approved["writes"], server.posts) == ([], 0)
    id = praxis.json("outbox")[0]["id"]
    assert [praxis.json("outbox", "--take", id)[0]["text"]] == approved["by_hand"]
    praxis("outbox", "--take", id, "--pdf", tmp_path / "note.pdf")
    assert (tmp_path / "note.pdf").read_bytes().startswith(b"%PDF")
    assert "The owner must be one of" in praxis("outbox", "--assign", id, "Nobody", status=1).stderr
    praxis("people", "add", "Nia Bell", "--role", "nurse", PRAXIS_NEW_PASSPHRASE="a long phrase 42")
    assert praxis.json("outbox", "--assign", id, "nia bell")[0]["owner"] == "Nia Bell"
    assert praxis.json("outbox", "--filed", id)[0]["state"] == "filed"


def test_a_second_workstation_sees_who_rejected_a_card(sekmet, tmp_path):
    patient = fhir.patient(uuid4().hex)
    sekmet.put(f"Patient/{patient['id']}", json=patient).raise_for_status()
    first, second = Praxis(tmp_path / "first"), Praxis(tmp_path / "second")
    for name, each in (("Dr. Osei", first), ("Dr. Lund", second)):
        each("owner", name)
        card = each.flag(patient)
        each("ehr", "connect", sekmet.base_url, "--auth", "none")
        each("workstations", "--share")
        each("decide", card, "reject", "--reason", "wrong-data")
    assert [each["state"] for each in first.json("push")] == ["confirmed"]
    assert [each["state"] for each in second.json("push")] == ["cancelled"]
    (seen,) = second.json("workstations")
    assert (seen["decision"], seen["by"]) == ("reject", "Dr. Osei")
