from datetime import timedelta
from statistics import mean

import pytest

from app.synthetic import STORIES
from app.synthetic.stories.followed import FIRST, FOLLOWED

CREATININE, EGFR, A1C, LDL = "2160-0", "98979-8", "4548-4", "13457-7"


@pytest.fixture(scope="module")
def ordinary(panel):
    return [*panel[len(STORIES) : FIRST - 1], *panel[FIRST - 1 + len(FOLLOWED) :]]


@pytest.mark.parametrize(
    ("icd10", "least", "most"),
    [
        ("I10", 20, 36),
        ("E11", 6, 13),
        ("E10", 0.1, 1.2),
        ("R73", 4, 10),
        ("N18", 2, 7),
        ("I48", 1, 4),
        ("I50", 0.7, 3),
        ("I25", 2, 7),
        ("E03", 3, 8),
        ("J45", 4, 10),
        ("F32", 6, 13),
        ("K21", 5, 12),
        ("E66", 18, 35),
    ],
)
def test_percent_of_adults_with_a_diagnosis(ordinary, icd10, least, most):
    assert least <= 100 * mean(record.has(icd10) for record in ordinary if record.age >= 18) <= most


def test_illness_grows_with_age(ordinary):
    young = mean(record.has("I10") for record in ordinary if 18 <= record.age < 40)
    old = mean(record.has("I10") for record in ordinary if record.age >= 65)
    assert young < 0.12 < 0.5 < old


def test_a_few_are_children(ordinary):
    assert 0.03 < mean(record.age < 18 for record in ordinary) < 0.1


def test_egfr_follows_from_creatinine(panel, today):
    checked = 0
    for record in panel:
        female = record.patient["gender"] == "female"
        kappa, alpha = (0.7, -0.241) if female else (0.9, -0.302)
        creatinines = dict(record.results(CREATININE))
        for ago, reported in record.results(EGFR):
            ratio, age = creatinines[ago] / kappa, record.age_on(today - timedelta(ago))
            expected = 142 * min(ratio, 1) ** alpha * max(ratio, 1) ** -1.2 * 0.9938**age
            assert reported == round(expected * (1.012 if female else 1))
            checked += 1
    assert checked > 500


def test_flags_agree_with_reference_ranges(resources):
    flagged = [resource for resource in resources if "interpretation" in resource]
    assert flagged
    for result in flagged:
        value, limits = result["valueQuantity"]["value"], result["referenceRange"][0]
        low, high = (limits.get(end, {"value": value})["value"] for end in ("low", "high"))
        expected = "L" if value < low else "H" if value > high else "N"
        assert result["interpretation"][0]["coding"][0]["code"] == expected


def test_a1c_falls_after_metformin_is_raised(ordinary):
    falls = []
    for record in ordinary:
        if any(status == "stopped" for _, status in record.orders("metformin")):
            raised = record.orders("metformin hydrochloride 1000")[0][0]
            results = record.results(A1C)
            falls.append(dict(results)[raised] - results[-1][1])
    assert len(falls) > 10
    assert min(falls) > 0


def test_ldl_is_lower_on_a_statin(ordinary):
    def latest_ldl(treated):
        group = [record for record in ordinary if record.takes("statin") == treated]
        return mean(results[-1][1] for record in group if (results := record.results(LDL)))

    assert latest_ldl(treated=True) < latest_ldl(treated=False) - 20


def test_active_orders_are_renewed_yearly_and_never_doubled(panel, today):
    year_ago = (today - timedelta(365)).isoformat()
    for record in panel:
        active = [order for order in record.of("MedicationRequest") if order["status"] == "active"]
        assert all(order["authoredOn"] > year_ago for order in active)
        for drug in ("statin", "metformin", "amlodipine", "empagliflozin", "metoprolol"):
            assert [status for _, status in record.orders(drug)].count("active") <= 1


def test_ordinary_treatment_is_sound(ordinary):
    for record in ordinary:
        assert record.takes("apixaban") == record.has("I48")
        assert record.takes("insulin") == record.has("E10") == record.takes("glucagon")
        assert record.takes("aspirin") == (record.has("I25") and not record.has("I48"))
        assert not (record.takes("lisinopril") and record.takes("losartan"))
        assert not (record.takes("naproxen") and (record.has("I48") or record.has("N18")))


@pytest.mark.parametrize(
    ("loinc", "least", "most"),
    [
        ("2823-3", 3.5, 5.1),
        ("2951-2", 135, 145),
        (EGFR, 45, 150),
        (A1C, 4.5, 9.9),
        ("718-7", 12, 17),
        ("3016-3", 0.4, 4.5),
        ("8480-6", 95, 159),
        ("8462-4", 55, 99),
    ],
)
def test_no_latest_result_is_alarming_by_accident(ordinary, loinc, least, most):
    latest = [results[-1][1] for record in ordinary if (results := record.results(loinc))]
    assert least <= min(latest) <= max(latest) <= most


def test_nobody_has_diabetes_or_kidney_disease_unawares(ordinary):
    for record in ordinary:
        assert record.has("E1") or all(value < 6.5 for _, value in record.results(A1C))
        assert record.has("N18") or all(value >= 60 for _, value in record.results(EGFR))
