from tests.support.terminal import Praxis


def test_preview_map_and_forget(tmp_path):
    praxis, path = Praxis(tmp_path), tmp_path / "export.csv"
    path.write_text("Akte,Test,Result,Date\n101,Potassium,4.2,03/04/2026\n")
    assert "praxis lists map" in praxis("import", path, status=3).stderr
    assert (
        "could be 4 Mar" in praxis("lists", "preview", path, "--column", "1=mrn", status=3).stdout
    )
    answers = ("--column", "Akte=mrn", "--dates", "day-first")
    [seen] = praxis.json("lists", "preview", path, *answers)
    assert seen["samples"][0]["read_as"] == "Potassium 4.2, 3 Apr 2026"
    assert praxis.json("lists") == []
    assert (
        "No column is called" in praxis("lists", "map", path, "--column", "x=mrn", status=1).stderr
    )
    praxis("lists", "map", path, "--column", "Akte=nonsense", status=2)

    assert praxis.json("lists", "map", path, *answers)[0]["patients"] == 1
    assert praxis.json("import", path)[0]["added"] == 0
    path.write_text(path.read_text() + "101,Sodium,140,never ever\n")
    praxis("lists", "map", path, status=3)
    [known] = praxis.json("lists")
    assert (known["kind"], known["dates"]) == ("results", "day-first")
    praxis("lists", "forget", known["key"])
    praxis("import", path, status=3)
