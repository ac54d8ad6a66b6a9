from tests.support import fhir
from tests.support.documents import note
from tests.support.terminal import Praxis


def test_from_a_note_to_an_entry_that_cites_it(tmp_path):
    praxis, said = Praxis(tmp_path), "Mammogram 2/2026 was normal."
    notes = note(f"{said} Allergic to codeine.", id="n"), note({"url": "Binary/1"}, title="Fax")
    praxis("import", fhir.write(tmp_path / "one.json", fhir.bundle(fhir.patient(age=60), *notes)))
    (passage,) = praxis.json("documents", "search", "p1", "mammo", status=3)
    assert passage["source"] == "DocumentReference/n"
    assert sum(bool(each["unread"]) for each in praxis.json("documents", "list", "p1")) == 1
    found = {each["what"]: each for each in praxis.json("documents", "extract", "p1", status=3)}
    assert (found["mammogram"]["when"], found["mammogram"]["quote"]) == ("2026-02", said)
    praxis("documents", "accept", "p1", found["mammogram"]["id"], "--result", "BI-RADS 1")
    praxis("documents", "dismiss", "p1", found["codeine"]["id"])
    assert praxis.json("documents", "extract", "p1", status=3) == []
    assert f"Cited: “{said}”" in praxis("documents", "show", "p1", "Entry/1").stdout
