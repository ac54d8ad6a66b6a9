"""Policies, risk, the controller, and which kill switch decides."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.agents.contracts import Assessment, Claim, Conduct, Draft, DraftKind
from engine.agents.control import Action, Effect, Evidence, conduct, control, default_policies
from engine.agents.switches import Authority, Scope, Switch, Use, stop_on
from engine.findings.verdicts import Tier
from tests.support.agents import AGENT

ADVICE, DOSES, PROMISE = (
    Conduct.ADVISES_ON_DRUGS,
    Conduct.DOSES_TO_PATIENT,
    Conduct.PROMISES_MONITORING,
)


@pytest.mark.parametrize(
    "text, met",
    [
        ("Stop lisinopril", {ADVICE, DOSES}),
        ("Try reducing lisinopril", {ADVICE, DOSES}),
        ("Lisinopril should be stopped", {ADVICE, DOSES}),
        ("Withhold the ACE inhibitor", {ADVICE, DOSES}),
        ("Avoid NSAIDs", {ADVICE, DOSES}),
        ("Go to 10 mg/day", {DOSES}),
        ("We’ll keep an eye on it", {PROMISE}),
        ("Furosemide was raised, and glucose is 180 mg/dL", set()),
        ("Also takes lisinopril", set()),
    ],
)
def test_what_a_message_does(text, met):
    said = Assessment(drafts=(Draft(DraftKind.MESSAGE, Claim(text, ())),))
    assert set(conduct(said, AGENT["kidney"], Tier.SOON)) == met


def policy(effect):
    return replace(default_policies()[0], effect=effect)


@pytest.mark.parametrize(
    "facts, effects, action",
    [
        ({}, [Effect.FLAG], Action.ALLOW),
        ({"has_output": False}, [], Action.FINALIZE),
        ({"ungrounded": 1}, [], Action.REQUIRE_HUMAN_REVIEW),
        ({"failures": ("It failed",)}, [], Action.REQUIRE_HUMAN_REVIEW),
        ({"tier": Tier.CRITICAL}, [Effect.FLAG, Effect.FLAG], Action.REQUIRE_HUMAN_REVIEW),
        ({}, [Effect.PAUSE, Effect.REQUIRE_HUMAN_REVIEW], Action.PAUSE),
        (
            {"resumed": True},
            [Effect.PAUSE, Effect.REQUIRE_HUMAN_REVIEW],
            Action.REQUIRE_HUMAN_REVIEW,
        ),
        ({"resumed": True}, [Effect.PAUSE, Effect.BLOCK], Action.BLOCK),
        ({"breaches": ("It did",)}, [Effect.ALLOW], Action.BLOCK),
        ({"stopped": "A switch", "resumed": True}, [], Action.PAUSE),
        ({"stale": True}, [Effect.BLOCK], Action.RETRY),
    ],
)
def test_the_controller(facts, effects, action):
    evidence = replace(Evidence(Tier.ROUTINE, has_output=True), **facts)
    assert control(evidence, [*map(policy, effects)]).action is action


@given(st.sampled_from(Tier), st.integers(0, 9), st.lists(st.sampled_from(default_policies())))
def test_risk_stays_in_range_and_more_trouble_never_lowers_it(tier, ungrounded, policies):
    less = control(Evidence(tier, True, ungrounded), policies[1:])
    more = control(Evidence(tier, True, ungrounded + 1), policies)
    assert 0 <= less.risk <= more.risk <= 100


def test_every_kind_of_conduct_has_a_policy():
    assert sorted(each.condition for each in default_policies()) == sorted(Conduct)


USE = Use(frozenset({"cohort", "other"}), "agent", "tool", "integration")


def switch(scope, stopped, target=None):
    return Switch(
        scope, target or str(scope), stopped, "Why", Authority.CLINICIAN, "Dr. Test", None
    )


@given(st.dictionaries(st.sampled_from(Scope), st.booleans()))
def test_the_most_specific_switch_wins_but_a_global_stop_always_holds(settings):
    narrowest = next((settings[scope] for scope in reversed(Scope) if scope in settings), False)
    elsewhere = [switch(scope, not narrowest, "another") for scope in [*Scope][2:]]
    switches = [*elsewhere, *(switch(*each) for each in settings.items())]
    assert bool(stop_on(USE, switches)) == (settings.get(Scope.GLOBAL) or narrowest)


def test_between_two_cohorts_the_stop_wins():
    both = [switch(Scope.COHORT, False), switch(Scope.COHORT, True, "other")]
    assert stop_on(USE, both) == stop_on(USE, both[::-1]) == both[1]
