from tests.support import ccda, fhir, oru
from tests.support.terminal import Praxis


def test_watching_a_folder_and_settling_a_match(tmp_path):
    praxis = Praxis(tmp_path)
    assert "No folder is watched" in praxis("watch", "run", "--once", status=1).stderr
    (folder := tmp_path / "lab").mkdir()
    fhir.write(folder / "a.json", fhir.bundle(fhir.patient()))
    (folder / "b.hl7").write_text(oru.message(oru.obx(6.8)))
    (folder / "c.xml").write_text(ccda.document()[:-30])
    praxis("watch", "set", folder)
    ran = praxis("watch", "run", "--once", "--settle", "0.1", status=3)
    assert "cut off" in ran.stderr and "to decide in Matches: 1 pair" in ran.stdout
    assert sum(bool(each["problems"]) for each in praxis.json("watch", "list")) == 1

    (match,) = praxis.json("matches")
    pair = match["kept"], match["other"]
    assert {"label": "Sex", "kept": "Male", "other": "Male", "agrees": True} in praxis.json(
        "matches", "show", *pair
    )
    assert praxis.json("matches", "merge", *pair)[0]["patient"] == "p1"
    assert len(praxis.json("find", "sam")) == 1
    praxis("matches", "undo", *pair)
    assert len(praxis.json("find", "sam")) == 2
