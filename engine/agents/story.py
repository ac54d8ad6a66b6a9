"""How a card was decided, told in order and in plain words."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from engine.agents.context import ContextPacket
from engine.agents.contracts import Contribution, Ending, Stance
from engine.agents.control import Action, Control
from engine.agents.manifests import Role
from engine.agents.roster import Roster
from engine.agents.router import Referral
from engine.agents.runs import DecisionRecord, RunInputs
from engine.cards.outcomes import DecisionCandidate, Outcome
from engine.dates import spell
from engine.text import count, listed

_ACTIONS = {
    Action.ALLOW: "Added to the card",
    Action.FINALIZE: "Nothing to add",
    Action.PAUSE: "Paused",
    Action.REQUIRE_HUMAN_REVIEW: "Held for a person to review",
    Action.BLOCK: "Blocked",
    Action.RETRY: "Not published, and run again",
}


class Chapter(Struct, frozen=True):
    title: str
    lines: tuple[str, ...]
    at: datetime | None = None
    is_trouble: bool = False


NO_AGENT = Chapter(
    "No agent has run",
    ("Specialists read the top of Today, or any card on request. The rules do not need them.",),
)


def of_gate(outcome: Outcome) -> Chapter:
    title = f"Rules checked the chart as of {spell(outcome.created_at)}"
    if not isinstance(outcome, DecisionCandidate):
        return Chapter(title, (outcome.reason,))
    return Chapter(
        title, tuple(f"{str(f.tier).capitalize()}: {f.headline}" for f in outcome.findings)
    )


def of_start(inputs: RunInputs, at: datetime) -> Chapter:
    outsiders = inputs.roster.with_role(Role.EXTERNAL)
    cause = f"{outsiders[0].name}, an outside agent" if outsiders else inputs.trigger
    return Chapter(
        "Inputs frozen",
        (f"Started by {cause}. Every agent sees this one version of the chart.",),
        at,
    )


def of_record(roster: Roster, record: DecisionRecord) -> Iterator[Chapter]:
    """Shadow versions are counted, but what they said is never told."""
    heard = record.heard
    if heard.referrals:
        yield Chapter("Routed", tuple(_referral(roster, each) for each in heard.referrals))
    packets = {each.context_id: each for each in heard.packets}
    for each in heard.contributions:
        yield _turn(roster, each, packets.get(each.context_id))
    if claims := sum(len(each.assessment.every_claim) for each in heard.contributions):
        problems = [problem.why for each in heard.contributions for problem in each.problems]
        failed = len(problems) or "none"
        checked = f"Checked {count(claims, 'claim')} against their sources; {failed} failed."
        yield Chapter("Grounding Reviewer", (checked, *problems), is_trouble=bool(problems))
    if heard.shadows:
        yield Chapter(
            "On trial", (f"{count(len(heard.shadows), 'new version')} ran in shadow, unseen.",)
        )
    if record.control:
        yield _control(record.control, record.ended_at)
    else:
        yield Chapter(
            f"The run {record.status.words}", (record.why,), record.ended_at, is_trouble=True
        )


def _referral(roster: Roster, referral: Referral) -> str:
    known = referral.agent in roster.by_ref
    name = roster.by_ref[referral.agent].name if known else "an unknown specialist"
    # An agent's reason for asking has not been grounded, so it is not repeated.
    if referral.asked_by:
        asked = f"{roster.by_ref[referral.asked_by].name} asked for {name}"
        return (
            f"{asked}; declined, as {referral.refused}."
            if referral.refused
            else f"{asked}; granted."
        )
    if referral.refused:
        return f"Not {name}: {referral.refused}."
    return f"{name}, for: {referral.why}"


def _turn(roster: Roster, said: Contribution, packet: ContextPacket | None) -> Chapter:
    agent, assessment = roster.by_ref[said.agent], said.assessment
    tools = [call.tool.replace("_", " ") for call in said.calls if not call.refused]
    doubts = sum(each.stance is Stance.DOUBTS for each in assessment.positions)
    claims = len(assessment.every_claim)
    answer = f"Made {count(claims, 'claim')}" if claims else "Had nothing to add"
    if assessment.positions:
        answer += f"; {f'doubts {doubts} of' if doubts else 'supports'} the findings it was given"
    if agent.role is Role.COORDINATOR:
        answer = "Chose which specialists take the case"
    lines = [
        packet and f"Given {count(len(packet.relevant_change), 'finding')}, with their context.",
        packet and packet.left_out and f"Left out for length: {listed(packet.left_out)}.",
        said.reused
        and "Its earlier answer was kept, because nothing that it rests on had changed.",
        tools and f"Used {listed(tools)}, in {count(len(said.calls), 'call')}.",
        said.passed_over and f"The model {said.passed_over} could not answer.",
        said.model and f"Asked the model {said.model}, with the prompt {said.prompt_version}.",
        said.repaired and "Its first answer had the wrong form, and was repaired.",
        said.revised and "Its first answer was not grounded, and was sent back once.",
        said.fallback and f"{roster.by_ref[said.fallback].name} answered in its place.",
        f"{answer}." if said.ending is Ending.ANSWERED else f"It {said.ending}.",
    ]
    return Chapter(
        f"{agent.name} (version {agent.version}, {agent.kind})",
        tuple(each for each in lines if isinstance(each, str) and each),
        is_trouble=said.ending is not Ending.ANSWERED,
    )


def _control(control: Control, at: datetime) -> Chapter:
    flags = (
        f"Noted: {each.title.lower()}"
        for each in control.policies
        if each.title not in control.reasons
    )
    lines = (
        *control.reasons,
        *flags,
        f"Risk {control.risk} of 100, which is {control.risk_level}.",
    )
    return Chapter(_ACTIONS[control.action], lines, at, is_trouble=bool(control.reasons))
