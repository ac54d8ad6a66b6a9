from datetime import date

import pytest
from pypdf import PdfReader

from tests.support import fhir
from tests.support.terminal import Praxis


@pytest.fixture
def praxis(tmp_path):
    """With a visit and a call to follow, and one free slot, on the real clock."""
    praxis, age = Praxis(tmp_path), (fhir.TODAY - date.today()).days
    day = fhir.ago(age - 3)
    free = {"resourceType": "Slot", "id": "a", "status": "free"}
    free |= {"start": f"{day}T10:00:00Z", "end": f"{day}T10:20:00Z"}
    record = fhir.bundle(fhir.patient(), fhir.encounter(age + 6, "IMP"))
    praxis("import", fhir.write(tmp_path / "in.ndjson", record, free))
    praxis("review")
    praxis("decide", praxis.json("queue", "--all")[0]["id"], "approve")
    return praxis


def test_a_discharge_is_followed_from_the_command_line(praxis, tmp_path):
    ids = {each["kind"]: each["id"] for each in praxis.json("loops")}
    call, visit = ids["discharge call"], ids["visit"]
    assert "Nothing is queued" in praxis("loops", "remind", call).stderr
    assert praxis.json("loops", "remind", call, "--approve")[0]["state"] == "waiting"
    assert praxis.json("loops", "undo", call)[0]["state"] == "to do"
    assert [each["slot"] for each in praxis.json("loops", "slots", visit)] == ["Slot/a"]
    assert "Nothing is queued" in praxis("loops", "book", visit, "Slot/a").stderr
    assert "Agreed for" in praxis("loops", "book", visit, "Slot/a", "--agreed", "Sam").stdout

    assert "no emergency wording" in praxis("loops", "record", call, "emergency").stderr
    praxis("loops", "wording", "--approve", "Call 911 now.")
    assert "Call 911 now." in praxis("loops", "show", call).stdout
    (listed,) = praxis.json("loops", "report", "--pdf", tmp_path / "report.pdf")
    assert (listed["id"], listed["level"]) == (call, 3)
    assert "Tester-p1" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()

    assert "Called list appointments" in praxis("loops", "runs", visit).stdout
    assert praxis.json("replay", visit)[0]["same"]
    assert "no such loop" in praxis("loops", "show", "nothing", status=1).stderr
