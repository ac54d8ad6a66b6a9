from datetime import timedelta

import pytest

from app import knowledge
from app.cards import reviewing
from app.errors import Refused

RULE = "med-metformin-egfr-30"


def cited(workspace):
    return [(each.id, each.version) for each in knowledge.for_rules(workspace, [RULE])]


@pytest.fixture
def policy(workspace):
    return knowledge.add_policy(workspace, "Metformin", "Call the pharmacist.", [RULE])


def test_policies_come_first_and_each_section_once(workspace, policy):
    found = knowledge.for_rules(workspace, ["crit-inr", RULE, "med-metformin-egfr-45"])
    assert [each.id for each in found] == [policy.id, "critical-drug-levels", "metformin-kidneys"]


def test_a_revision_takes_over_on_its_day_and_the_old_version_stays(workspace, policy, clock):
    next_week = policy.effective + timedelta(7)
    knowledge.revise_policy(workspace, policy.id, text="Call the patient.", effective=next_week)
    assert cited(workspace)[0] == (policy.id, 1)
    clock.advance(days=7)
    assert cited(workspace)[0] == (policy.id, 2)
    assert knowledge.section(workspace, policy.id, 1) == policy
    reviewing.review(workspace, policy.effective - timedelta(1))
    assert cited(workspace) == [("metformin-kidneys", 1)]


def test_a_retired_policy_is_not_cited_until_it_is_revised(workspace, policy):
    knowledge.retire_policy(workspace, policy.id)
    assert cited(workspace) == [("metformin-kidneys", 1)]
    with pytest.raises(Refused, match="already retired"):
        knowledge.retire_policy(workspace, policy.id)
    knowledge.revise_policy(workspace, policy.id)
    assert cited(workspace)[0] == (policy.id, 3)
    actions = [row["action"] for row in workspace.db["audit"].rows][-3:]
    assert actions == ["added a policy", "retired a policy", "revised a policy"]


@pytest.mark.parametrize(
    ("id", "changes", "message"),
    [
        ("policy-1", {"title": " "}, "needs a title"),
        ("policy-1", {"text": "x" * 4001}, "needs a text"),
        ("policy-1", {"rules": ["nothing"]}, "no rule called nothing"),
        ("policy-1", {}, "changes nothing"),
        ("policy-2", {"text": "x"}, "no guidance or policy"),
        ("digoxin", {"text": "x"}, "cannot be changed"),
    ],
)
def test_a_bad_revision_is_refused(workspace, policy, id, changes, message):
    with pytest.raises(Refused, match=message):
        knowledge.revise_policy(workspace, id, **changes)
    assert knowledge.library(workspace)[0].versions == (policy,)
