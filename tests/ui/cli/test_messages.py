import json

import pytest

from tests.support import fhir
from tests.support.terminal import ESCAPES, Praxis

LINES = (
    '{"id": "a", "text": "Me duele el pecho, ¡ayúdenme!"}\r\n\r\n{"id": 2, "text": "Refill please"}'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_triage_needs_no_workspace(tmp_path, encoding):
    (file := tmp_path / "in.jsonl").write_bytes(LINES.encode(encoding))
    first, second = Praxis(tmp_path).json("triage", file)
    assert (first["id"], first["urgency"], first["symptoms"][0]) == ("a", "critical", "chest pain")
    assert (first["specialists"], first["models"]) == (["cardiovascular"], [])
    assert (second["id"], second["urgency"], second["symptoms"]) == (2, "routine", [])
    assert not (tmp_path / "workspace").exists()


def test_bad_lines_are_named_and_the_rest_are_triaged(tmp_path):
    bad = b'oops\n{"id": 1}\n{"id": 2, "text": "\xe9"}\n{"id": 3, "text": "I fainted"}'
    (file := tmp_path / "in.jsonl").write_bytes(bad)
    result = Praxis(tmp_path)("triage", file, "--json", status=3)
    assert json.loads(result.stdout)["id"] == 3
    assert len(result.stderr.splitlines()) == 3 and "UTF-8" in result.stderr
    Praxis(tmp_path)("triage", tmp_path / "absent.jsonl", status=1)


def test_add_list_correct_and_mark(tmp_path):
    praxis = Praxis(tmp_path)
    praxis("import", fhir.write(tmp_path / "in.json", fhir.bundle(fhir.patient())))
    (added,) = praxis.json("messages", "add", "p1", f"I fainted {ESCAPES}", "--call")
    assert praxis.json("queue")[0]["tier"] == "critical"
    assert "\x1b" not in praxis("messages", "list").stdout
    praxis("messages", "correct", added["id"], "soon", status=1)
    praxis("messages", "correct", added["id"], "soon", "--why", "It was years ago")
    praxis("messages", "mark", added["id"])
    assert praxis.json("messages", "list") == praxis.json("queue") == []
    assert [each["urgency"] for each in praxis.json("messages", "list", "--done")] == ["soon"]
