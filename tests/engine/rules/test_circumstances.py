import pytest

from engine.facts import Result
from engine.rules.circumstances import pregnancy, weeks_pregnant
from engine.snapshot import Snapshot
from tests.support.charts import AS_OF, chart, concept, diagnosis, person, when


def gestation(value, unit, ago, name="loinc:18185-9"):
    return Result("", when(ago), concept(name), value, unit)


@pytest.mark.parametrize(
    "items, weeks",
    [
        ([gestation(20, "wk", ago=14)], (22, 22)),
        ([gestation(140, "d", ago=14)], (22, 22)),
        ([gestation(38, "wk", ago=60)], None),
        ([gestation(20, "wk", ago=14), diagnosis("icd10:O03.9", ago=5)], None),
        ([gestation(38, "wk", ago=2, name="Gestational age at birth")], None),
    ],
)
def test_a_gestational_age_shows_a_pregnancy_until_it_ends(items, weeks):
    snapshot = Snapshot(chart(person(31, "female"), items), AS_OF)
    record = pregnancy(snapshot)
    assert (record and weeks_pregnant(snapshot, record)) == weeks
