"""Which records are joined, which wait for a person, and which are plainly two people."""

import random

import pytest

from engine.dates import UNDATED
from engine.facts import NOTHING, Patient, Sex
from engine.intake.identity import Ruling, group
from sync.values import parse_moment

URL, OID, INSURER = "http://clinic.example/mrn", "urn:oid:1.2.3", "http://insurer.example"


def person(id, *identifiers, name="Ann Marie Roe", born="1960-05-04", sex=Sex.FEMALE):
    mrn = next((each.partition("|")[2] for each in identifiers if INSURER not in each), "")
    when = parse_moment(born) if born else UNDATED
    return Patient(f"Patient/{id}", when, NOTHING, id, name, sex, mrn=mrn, identifiers=identifiers)


ANN = person("ann", f"{URL}|004417", f"{INSURER}|W55")
NUMBER_ONLY = {"name": "", "born": "", "sex": Sex.UNKNOWN}


@pytest.mark.parametrize(
    "identifiers, differences, outcome",
    [
        ([f"{URL}|004417"], {}, "one"),
        ([f"{OID}|4417"], {"name": "ANN M. ROE"}, "one"),
        (["|4417"], {"name": "Ánn Roe-Díaz"}, "one"),
        (["|4417"], NUMBER_ONLY, "one"),
        (["|ann"], NUMBER_ONLY, "one"),
        (["|4417"], {"born": ""}, "one"),
        ([f"{URL}|004417"], {"name": "Ann Married"}, "one"),
        ([f"{INSURER}|W55"], {}, "one"),
        ([], {}, "ask"),
        ([], {"name": "Roe Ann"}, "ask"),
        ([f"{OID}|9"], {}, "ask"),
        ([f"{URL}|9", f"{INSURER}|W55"], {}, "ask"),
        ([f"{URL}|4417"], {"name": "Annie Roe"}, "ask"),
        ([f"{URL}|4417"], {"born": "1960-04-05"}, "ask"),
        ([f"{URL}|4417"], {"sex": Sex.MALE}, "ask"),
        ([f"{OID}|4417"], NUMBER_ONLY, "ask"),
        (["|W55"], NUMBER_ONLY, "ask"),
        (["|4417"], {"name": "Bob Poe", "born": ""}, "ask"),
        ([f"{INSURER}|W55"], {"name": "Eve Roe"}, "ask"),
        ([f"{URL}|9", f"{INSURER}|W55"], {"name": "Eve Roe"}, "two"),
        ([f"{URL}|4417"], {"name": "Bob Poe", "born": "1971-01-01"}, "two"),
        ([f"{INSURER}|W55"], {"name": "Eve Roe", "born": "1990-01-01"}, "two"),
        ([], {"born": "1961-05-04"}, "two"),
    ],
)
def test_a_record_from_a_file_beside_the_ehrs(identifiers, differences, outcome):
    found = group([ANN, person("a~1", *identifiers, **differences)], [])
    assert (
        "one" if found.leads["a~1"] == "ann" else "ask" if found.questions else "two"
    ) == outcome


def test_a_placeholder_is_no_identifier():
    found = group([person(id, "ssn|000-00-0000", "x|999999999") for id in ("a", "b~1")], [])
    assert found.leads["b~1"] == "b~1"


def test_two_charts_in_the_ehr_are_never_joined_unasked():
    people = [ANN, person("copy", f"{URL}|004417"), person("f~1", "|4417")]
    found = group(people, [])
    assert len(set(found.leads.values())) == len(found.questions) == 3
    assert set(group(people, [Ruling("ann", "copy", True)]).leads.values()) == {"copy"}


def test_a_bare_number_that_two_people_have_joins_neither():
    bob = person("b~1", f"{OID}|4417", name="Bob Poe", born="1971-01-01")
    found = group([ANN, bob, person("n~1", "|4417", **NUMBER_ONLY)], [])
    assert found.leads["n~1"] == "n~1" and len(found.questions) == 2


def test_a_vague_name_does_not_make_twins_one():
    names = {"a~": "Baby Girl A Roe", "b~": "Baby Girl B Roe", "c~": "Baby Girl Roe"}
    found = group([person(id, f"{INSURER}|W55", name=name) for id, name in names.items()], [])
    assert found.leads["a~"] != found.leads["b~"]


def test_order_changes_nothing_and_those_kept_apart_stay_so():
    chance = random.Random(6)
    for _ in range(200):
        people = [
            person(
                f"{n}{chance.choice(['', '~', '~'])}",
                *chance.sample([f"{URL}|1", f"{URL}|2", "|1", f"{OID}|2", f"{INSURER}|3"], 2),
                name=chance.choice(["Ann Roe", "Ann Poe", "Eve Roe", ""]),
                born=chance.choice(["1960-05-04", "1971-01-01", ""]),
            )
            for n in range(6)
        ]
        a, b = people[0].id, people[1].id
        found = group(people, [Ruling(a, b, False)])
        assert found == group(chance.sample(people, 6), [Ruling(a, b, False)])
        assert found.leads[a] != found.leads[b]
        assert all(lead == id for id, lead in found.leads.items() if "~" not in id)
