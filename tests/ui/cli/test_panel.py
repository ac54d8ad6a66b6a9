import csv

from tests.support import fhir


def test_every_decision_by_command(praxis):
    card = praxis.flag(fhir.patient())
    assert "tell them yourself" in praxis("decide", card, "delegate").stdout
    assert "with --outcome" in praxis("decide", card, "contact", status=2).stderr
    assert "does not go with" in praxis("decide", card, "escalate", "--skip", 1, status=2).stderr
    assert "Say what to change" in praxis("decide", card, "edit", status=2).stderr
    praxis("decide", card, "request-info", "--comment", "Was it hemolyzed?")
    praxis("decide", card, "reply", "--comment", "No")
    assert praxis.json("decide", card, "escalate")[0]["to"] == "any clinician"
    praxis("decide", card, "undo")
    assert praxis.json("queue")[0]["handoff"].startswith("Reply from")
    praxis("decide", card, "contact", "--outcome", "no-answer")
    assert "Book a visit" in praxis("decide", card, "edit", "--task", "Book a visit").stdout
    assert [row["handoff"] for row in praxis.json("queue")] == ["Not reached (1 try)"]
    praxis("decide", card, "contact", "--outcome", "reached")
    assert praxis.json("queue") == []
    (seen,) = praxis.json("patient", "p1")
    assert len(seen["decisions"]) == 6
    assert "Potassium 6.6 mmol/L  High" in praxis("patient", "p1").stdout


def test_explain_names_the_list_that_an_overflowing_card_is_on(praxis):
    people = [f"p{n}" for n in range(30)]
    records = [r for id in people for r in (fhir.patient(id), fhir.observation("ldl", 220, of=id))]
    praxis("import", fhir.write(praxis.folder / "in.json", fhir.bundle(*records)))
    praxis("review", "--as-of", fhir.TODAY)
    listed = {row["patient"]: row["list"] for row in praxis.json("queue", "--all")}
    assert set(listed.values()) == {"today", "backlog"}
    assert {row["patient"]: row["list"] for row in praxis.json("explain", "--all")} == listed


def test_the_panel_is_filtered_saved_and_exported(praxis):
    praxis.flag(fhir.patient(family="Ames"))
    (row,) = praxis.json("panel", "ames", "--gap", "crit-potassium-high", "--save", "Potassium")
    assert (row["patient"], row["tier"]) == ("p1", "critical")
    assert praxis.json("panel", "--list", "Potassium", "--drug", "metformin") == []
    praxis("panel", "--list", "Potassium", "--csv", file := praxis.folder / "out.csv")
    assert [r["Name"] for r in csv.DictReader(file.open(encoding="utf-8-sig"))] == ["Sam Ames"]
    assert [each["name"] for each in praxis.json("saved-lists")] == ["Potassium"]
    assert praxis.json("saved-lists", "--delete", "Potassium") == []
