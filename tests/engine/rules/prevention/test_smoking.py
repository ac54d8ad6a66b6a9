import pytest

from engine.rules.prevention.smoking import smoking
from engine.snapshot import Snapshot
from tests.support.charts import AS_OF, YEAR, answer, chart, diagnosis

CURRENT, FORMER, NEVER = (True, True), (False, True), (False, False)


def status(reply, ago=30):
    return answer("loinc:72166-2", reply, ago)


@pytest.mark.parametrize(
    "items, expected",
    [
        ([], None),
        ([status("snomed:266927001")], None),
        ([status("Unknown if ever smoked")], None),
        ([status("snomed:449868002")], CURRENT),
        ([status("Current every day smoker")], CURRENT),
        ([status("snomed:8517006")], FORMER),
        ([status("Former smoker")], FORMER),
        ([status("Ex-smoker")], FORMER),
        ([status("snomed:266919005")], NEVER),
        ([status("Never smoker")], NEVER),
        ([status("Non-smoker")], NEVER),
        ([diagnosis("icd10:F17.210")], CURRENT),
        ([diagnosis("icd10:F17.210", active=False)], FORMER),
        ([diagnosis("icd10:F17.210", confirmed=False)], None),
        ([diagnosis("icd10:F17.220")], None),
        ([diagnosis("icd10:Z87.891")], FORMER),
        ([diagnosis("Passive smoker")], None),
        ([diagnosis("icd10:F17.210"), status("Former smoker")], FORMER),
        ([diagnosis("icd10:F17.210", ago=10), status("Former smoker")], CURRENT),
        ([diagnosis("icd10:F17.210", ago=30), status("Former smoker")], FORMER),
        ([status("Smoker", 3 * YEAR), status("Never smoker")], FORMER),
        ([status("Smoker", 3 * YEAR), status("Unknown if ever smoked")], CURRENT),
    ],
)
def test_smoking(items, expected):
    found = smoking(Snapshot(chart(*items), AS_OF))
    assert (found and (found.current, found.ever)) == expected
