import pytest

from tests.support import fhir, rxterms
from tests.support.terminal import ESCAPES, Praxis


@pytest.fixture
def praxis(tmp_path):
    praxis = Praxis(tmp_path)
    potassium = fhir.observation(f"POTASSIUM (QUEST) {ESCAPES}", 6.8, "mmol/L")
    record = fhir.bundle(fhir.patient(), potassium, fhir.prescription("rxnorm:90000001"))
    praxis("import", fhir.write(tmp_path / "in.json", record))
    return praxis


def test_list_map_and_unmap(praxis):
    praxis("review", "--as-of", fhir.TODAY)
    drug, result = praxis.json("terms", "list")
    assert (drug["codes"], drug["patients"]) == (["rxnorm:90000001"], 1)
    assert (result["suggestions"], result["mapped_to"]) == (["potassium"], None)
    assert praxis.json("terms", "map", result["key"], "potassium")[0]["patients"] == 1
    assert praxis.json("queue")[0]["tier"] == "critical"
    words = praxis("terms", "list").stdout
    assert "→  potassium" in words and "\x1b" not in words
    praxis("terms", "unmap", result["key"])
    assert praxis.json("queue") == []
    assert "is not mapped" in praxis("terms", "unmap", result["key"], status=1).stderr


def test_wrong_usage_and_loading_rxterms(praxis, tmp_path):
    praxis("terms", "map", "key", status=2)
    assert "No unrecognized term" in praxis("terms", "map", "key", "--none", status=1).stderr
    assert "RxTerms" in praxis("terms", "load-rxterms", tmp_path / "in.json", status=1).stderr
    loaded = praxis.json("terms", "load-rxterms", rxterms.release(tmp_path))
    assert loaded == [{"release": "RxTerms202611", "names": 3, "recognized": 1}]
