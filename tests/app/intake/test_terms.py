import pytest

from app.cards import reviewing
from app.errors import Cancelled, Refused, StoreError
from app.intake import importing, terms
from engine.findings.verdicts import Status
from store.intake import charts
from tests.support import fhir, rxterms

QUEST = "POTASSIUM, SERUM (QUEST)"
METFORMIN_RULE = "med-metformin-egfr-30"


@pytest.fixture
def bring(workspace, tmp_path):
    def patient(id, *resources):
        record = fhir.bundle(fhir.patient(id), *resources)
        importing.import_paths(workspace, [fhir.write(tmp_path / f"{id}.json", record)])
        reviewing.refresh(workspace)

    return patient


def listed(workspace):
    return [(str(e.term.what), e.seen.patients, bool(e.mapping)) for e in terms.entries(workspace)]


def key(workspace, name):
    return next(e.term.key for e in terms.entries(workspace) if str(e.term.what) == name)


def status(workspace, rule, patient="p1"):
    verdicts = reviewing.assessment(workspace, patient, explain=True)[1].verdicts
    return next(each.status for each in verdicts if each.rule == rule)


def test_lists_by_patients_with_mapped_terms_last(workspace, bring):
    for id in ("p1", "p2"):
        bring(id, fhir.prescription("Zorblax", of=id), fhir.prescription("lisinopril", of=id))
    wounds = [fhir.observation("Wound depth", 2, "cm", of="p3") for _ in range(3)]
    bring("p3", *wounds, fhir.prescription("Quuxal", of="p3", status="stopped"))
    assert listed(workspace) == [("Zorblax", 2, False), ("Wound depth", 1, False)]
    terms.map_term(workspace, key(workspace, "Zorblax"), [])
    assert listed(workspace) == [("Wound depth", 1, False), ("Zorblax", 2, True)]


def test_a_term_leaves_the_list_when_its_record_is_corrected(workspace, bring):
    bring("p1", fhir.prescription("Zorblax", id="rx", meta=fhir.updated(2)))
    bring("p1", fhir.prescription("lisinopril", id="rx", meta=fhir.updated(1)))
    assert listed(workspace) == []


def test_a_mapping_is_reviewed_at_once_and_holds_for_later_imports(workspace, bring):
    bring("p1", fhir.observation(QUEST, 6.8, "mmol/L"))
    assert reviewing.funnel(workspace).today == 0
    terms.map_term(workspace, key(workspace, QUEST), ["potassium"])
    assert reviewing.funnel(workspace).today == 1
    bring("p2", fhir.observation(QUEST.lower(), 6.9, "mmol/L", of="p2"))
    assert reviewing.funnel(workspace).today == 2


def test_a_mapping_can_be_replaced_and_withdrawn_but_not_erased(workspace, bring, clock):
    bring("p1", fhir.prescription("Zorblax"), fhir.observation("egfr", 22))
    before, zorblax = charts.states(workspace.db), key(workspace, "Zorblax")
    assert status(workspace, METFORMIN_RULE) is Status.UNKNOWN
    terms.map_term(workspace, zorblax, ["Glucophage", "glipizide"])
    assert status(workspace, METFORMIN_RULE) is Status.FIRED
    terms.map_term(workspace, zorblax, [])
    assert status(workspace, METFORMIN_RULE) is Status.CLEAR
    mapping = terms.entries(workspace)[0].mapping
    assert (mapping.by, mapping.at) == ("Dr. Test", clock.now)
    terms.unmap_term(workspace, zorblax)
    assert charts.states(workspace.db) == before
    audited = [row[0] for row in workspace.db.execute("SELECT action FROM audit ORDER BY id")]
    assert audited[-3:] == ["mapped a term", "mapped a term", "withdrew a mapping"]
    with pytest.raises(StoreError, match="only be added to"), workspace.writing() as db:
        db.execute("DELETE FROM mappings")


def test_a_mapping_reaches_charts_where_the_drug_was_stopped(workspace, bring):
    bring("p1", fhir.prescription("Zorblax"))
    bring("p2", fhir.prescription("Zorblax", of="p2", status="stopped"))
    assert terms.map_term(workspace, key(workspace, "Zorblax"), ["warfarin"]).patients == 2


def test_a_unit_can_be_assumed(workspace, bring):
    bring("p1", fhir.prescription("metformin"), fhir.observation("RENAL-X", 22))
    terms.map_term(workspace, key(workspace, "RENAL-X"), ["eGFR"])
    assert status(workspace, METFORMIN_RULE) is Status.UNKNOWN
    terms.map_term(workspace, key(workspace, "RENAL-X"), ["eGFR"], "mL/min")
    assert status(workspace, METFORMIN_RULE) is Status.FIRED


@pytest.mark.parametrize(
    "names, unit, says",
    [
        (["potasium"], "", "Did you mean potassium"),
        (["warfarin"], "", "no result that Praxis knows"),
        (["potassium", "sodium"], "", "Only a drug"),
        (["potassium"], "cm", "cannot read potassium"),
        ([], "mmol/L", "Only a measurement"),
    ],
)
def test_a_mapping_that_makes_no_sense_is_refused(workspace, bring, names, unit, says):
    bring("p1", fhir.observation(QUEST, 4, "mmol/L"))
    with pytest.raises(Refused, match=says):
        terms.map_term(workspace, key(workspace, QUEST), names, unit)


def test_a_cancelled_mapping_leaves_nothing(workspace, bring):
    def cancel(stage, share):
        if stage == "Reviewing patients":
            raise Cancelled

    bring("p1", fhir.prescription("Zorblax"))
    before = charts.states(workspace.db)
    with pytest.raises(Cancelled):
        terms.map_term(workspace, key(workspace, "Zorblax"), ["warfarin"], progress=cancel)
    assert (listed(workspace), charts.states(workspace.db)) == ([("Zorblax", 1, False)], before)


def test_rxterms_names_bare_codes(workspace, bring, tmp_path):
    drugs = [fhir.prescription(f"rxnorm:{code}") for code in rxterms.CURRENT]
    bring("p1", *drugs, fhir.allergy("rxnorm:90000003"), fhir.observation("egfr", 22))
    assert status(workspace, METFORMIN_RULE) is Status.UNKNOWN
    loaded = terms.load_rxterms(workspace, rxterms.release(tmp_path))
    assert loaded == terms.Loaded("RxTerms202611", 3, 2)
    assert status(workspace, METFORMIN_RULE) is Status.FIRED
    assert listed(workspace) == [(rxterms.CURRENT["90000002"], 1, False)]
    terms.load_rxterms(workspace, rxterms.release(tmp_path, {"1": "other"}, "202612"))
    assert status(workspace, METFORMIN_RULE) is Status.UNKNOWN


def test_a_mapping_outranks_rxterms(workspace, bring, tmp_path):
    bring("p1", fhir.prescription("rxnorm:90000001"), fhir.observation("egfr", 22))
    terms.map_term(workspace, key(workspace, "code 90000001"), ["lisinopril"])
    terms.load_rxterms(workspace, rxterms.release(tmp_path))
    assert status(workspace, METFORMIN_RULE) is Status.CLEAR


def test_a_broken_release_leaves_the_last_one(workspace, bring, tmp_path):
    terms.load_rxterms(workspace, rxterms.release(tmp_path))
    (tmp_path / "cut.txt").write_text(rxterms.text({"1": "a", "2": "b"})[:-9])
    with pytest.raises(Refused, match="not a whole row"):
        terms.load_rxterms(workspace, tmp_path / "cut.txt")
    bring("p1", fhir.prescription("rxnorm:90000001"))
    assert (terms.rxterms_release(workspace), listed(workspace)) == ("RxTerms202611", [])
