"""The router, a turn, and the reconciler."""

import msgspec
import pytest
from msgspec.structs import replace

from engine.agents import builtin, conclusion
from engine.agents.contracts import (
    Assessment,
    Claim,
    Ending,
    Position,
    Raise,
    SpecialistRequest,
    Stance,
)
from engine.agents.control import Action, default_policies
from engine.agents.deliberation import deliberate
from engine.agents.manifests import Lifecycle, RiskClass
from engine.agents.roster import Roster, in_canary
from engine.agents.router import objection
from engine.findings.verdicts import Tier
from tests.support.agents import (
    AGENT,
    HYPERKALEMIA,
    about_potassium,
    case,
    cast,
    in_turn,
    roster,
    saying,
)
from tests.support.charts import diagnosis, drug, lab, pressure

ONE_CONDITION = (lab("potassium", 6.6, ago=1), drug("lisinopril 20 mg"), lab("a1c", 5.2))
EVERYTHING = (*HYPERKALEMIA, *pressure(200, 125), lab("glucose", 520), lab("hemoglobin", 6.1))


def heard(items=(), team=None):
    return deliberate(case(*items), team or roster(), in_turn)


def shown(deliberation):
    reasoning = conclusion.reasoning(deliberation, roster())
    return [claim.text for claim in reasoning.assessment.every_claim]


def action(deliberation):
    return conclusion.judge(case(), deliberation, roster(), default_policies()).action


def asking(*ids):
    return lambda brief: Assessment(requests=tuple(SpecialistRequest(id, "Why") for id in ids))


def test_one_condition_takes_one_specialist(monkeypatch):
    asked = cast(monkeypatch)
    heard([lab("potassium", 6.6, ago=1)])
    assert asked == ["kidney"]


def test_specialists_share_one_round_and_one_state_version():
    rounds = []
    found = deliberate(case(), roster(), lambda turns: rounds.append(turns) or in_turn(turns))
    assert [[t.agent.id for t in turns] for turns in rounds] == [
        ["kidney", "medication"],
        ["reconciler"],
    ]
    assert {each.state_version for each in found.packets} == {"state"}


def test_a_complex_case_gets_the_coordinator_and_only_three_specialists(monkeypatch):
    asked = cast(
        monkeypatch, coordinator=asking("prevention", "diabetes", "nobody", "kidney", "medication")
    )
    found = heard(EVERYTHING)
    assert asked == ["coordinator", "prevention", "diabetes", "kidney", "reconciler"]
    left_out = {r.agent for r in found.referrals if "at most 3" in r.refused and not r.asked_by}
    assert left_out == {"medication@1", "cardiovascular@1"}


def test_delegation_is_one_deep(monkeypatch):
    asked = cast(monkeypatch, kidney=asking("medication"), medication=asking("diabetes"))
    team = roster(
        medication={"may_request": ("diabetes",), "triggers": AGENT["grounding"].triggers}
    )
    found = heard(ONE_CONDITION, team)
    assert asked == ["kidney", "medication", "reconciler"]
    assert "only the first" in found.referrals[-1].refused


@pytest.mark.parametrize(
    "items, wanted, seated, why",
    [
        (ONE_CONDITION, AGENT["medication"], [], ""),
        (ONE_CONDITION, AGENT["diabetes"], [], "may ask for"),
        (ONE_CONDITION, AGENT["medication"], ["medication"], "already"),
        ([lab("potassium", 6.6)], AGENT["medication"], [], "nothing for it"),
        (
            [drug("levothyroxine")],
            replace(AGENT["medication"], risk_class=RiskClass.HIGH),
            [],
            "high-risk",
        ),
        (ONE_CONDITION, AGENT["medication"], ["diabetes", "prevention"], "at most 3"),
        (ONE_CONDITION, replace(AGENT["medication"], token_budget=21_000), [], "budget"),
    ],
)
def test_a_request_is_checked(items, wanted, seated, why):
    team = [AGENT[id] for id in ("kidney", *seated)]
    said = objection(case(*items), SpecialistRequest(wanted.id, "Why"), team[0], wanted, team)
    assert why in said and bool(why) == bool(said)


@pytest.mark.parametrize(
    "junk",
    [
        "{",
        None,
        {"approve": True},
        Assessment(claims=(Claim("", ()),)),
        Assessment(positions=(Position("no-such-rule", Stance.SUPPORTS),)),
    ],
)
def test_invalid_output_gets_one_repair(monkeypatch, junk):
    asked = cast(
        monkeypatch,
        kidney=lambda brief: junk,
        medication=lambda brief: "{}" if brief.feedback else junk,
    )
    kidney, medication = heard().contributions
    assert asked == ["kidney", "kidney", "medication", "medication"]
    assert (kidney.ending, medication.ending, medication.repaired) == (
        Ending.INVALID,
        Ending.ANSWERED,
        True,
    )


@pytest.mark.parametrize("tier, fallback", [(0, "diabetes@1"), (2, "")])
def test_then_only_a_fallback_of_the_same_tier_answers(monkeypatch, tier, fallback):
    cast(monkeypatch, kidney=lambda brief: brief.read("findings"), diabetes=saying("K 6.2"))
    said = heard(team=roster(kidney={"fallback": "diabetes", "model_tier": tier})).contributions[0]
    assert (said.fallback, said.ending is Ending.ANSWERED) == (fallback, bool(fallback))
    assert [call.tool for call in said.calls] == [
        "findings",
        "findings",
        *["labs"] * bool(fallback),
    ]


def test_a_revision_that_mends_the_claim_is_allowed(monkeypatch):
    cast(
        monkeypatch,
        kidney=lambda brief: saying("K 6.2" if "6.9" in brief.feedback else "K 6.9")(brief),
    )
    found = heard()
    assert (found.contributions[0].revised, shown(found), action(found)) == (
        True,
        ["K 6.2"],
        Action.ALLOW,
    )


def test_unsupported_synthesis_goes_to_a_person_with_what_the_specialists_said(monkeypatch):
    def invent(brief):
        return Assessment(
            claims=(Claim("Warfarin explains it", brief.assessments[0].claims[0].cites),)
        )

    cast(monkeypatch, kidney=saying("K 6.2"), reconciler=invent)
    found = heard()
    assert (shown(found), action(found)) == (["K 6.2"], Action.REQUIRE_HUMAN_REVIEW)


def test_a_reconciler_cannot_drop_a_doubt_or_a_raise(monkeypatch):
    def worried(brief):
        doubt = Position(
            brief.packet.relevant_change[0].finding,
            Stance.DOUBTS,
            about_potassium(brief, "Hemolyzed?"),
        )
        return Assessment(
            positions=(doubt,), priority=Raise(Tier.CRITICAL, about_potassium(brief, "Rising"))
        )

    def smooth(brief):
        return Assessment(claims=(Claim("All agree", brief.assessments[0].priority.because.cites),))

    cast(monkeypatch, kidney=worried, reconciler=smooth)
    assert shown(heard([*HYPERKALEMIA[:3], lab("potassium", 5.7)])) == [
        "All agree",
        "Hemolyzed?",
        "Rising",
    ]


def test_the_reconciler_drops_only_what_another_claim_says():
    claims = [
        Claim("Takes a", ("a",)),
        Claim("It is new", ("a",)),
        Claim("Takes a and b", ("a", "b")),
    ]
    said = [Assessment(claims=(each,)) for each in claims]
    assert builtin.reconciler(builtin.Brief(None, None, None, assessments=said)).claims == (
        *claims[1:],
    )


def test_a_lower_tier_is_not_a_raise(monkeypatch):
    cast(
        monkeypatch,
        kidney=lambda b: Assessment(priority=Raise(Tier.ROUTINE, about_potassium(b, "Fine"))),
    )
    assert shown(heard()) == []


def test_the_joined_reasoning_of_wordy_agents_can_be_read_back(monkeypatch):
    def wordy(brief):
        claim = about_potassium(brief, brief.manifest.name)
        return Assessment(
            claims=tuple(replace(claim, text=claim.text + "!" * n) for n in range(40))
        )

    cast(monkeypatch, kidney=wordy, medication=wordy)
    team = roster(reconciler={"lifecycle": Lifecycle.SUSPENDED})
    reasoning = conclusion.reasoning(heard(team=team), team)
    assert (
        msgspec.json.decode(msgspec.json.encode(reasoning), type=conclusion.Reasoning) == reasoning
    )


def test_a_canary_takes_a_stable_share_and_keeps_it_as_the_share_grows():
    canary = replace(AGENT["kidney"], version=2, lifecycle=Lifecycle.CANARY)
    patients = [f"p{n}" for n in range(1000)]
    served = [
        p
        for p in patients
        if Roster.for_patient([canary, AGENT["kidney"]], p, lambda id: "").serving == (canary,)
    ]
    assert 160 < len(served) < 240
    assert served == [p for p in patients if in_canary(canary, p)]
    assert all(in_canary(replace(canary, canary_percent=50), p) for p in served)


def low_clearance(*drugs):
    return [*map(drug, drugs), lab("creatinine", 1.7), lab("weight", 60), diagnosis("icd10:I48.91")]


@pytest.mark.parametrize(
    "items, says, never",
    [
        (HYPERKALEMIA, "Also takes lisinopril", "pironolactone"),
        (
            [*pressure(192, 118), *pressure(140, 80, 99), drug("amlodipine"), drug("atorvastatin")],
            "Takes amlodipine",
            "192",
        ),
        (
            [*HYPERKALEMIA, *(lab("sodium", *each) for each in ((143, 200), (143, 99), (130, 1)))],
            "130",
            "%",
        ),
        ([*HYPERKALEMIA, *low_clearance()], "Also takes", "clearance"),
        (low_clearance("apixaban 5 mg", "naproxen 500 mg"), "clearance 38", "pixaban"),
    ],
)
def test_specialists_add_to_the_card_and_do_not_repeat_it(items, says, never):
    said = " | ".join(shown(heard(items)))
    assert says in said and never not in said
