"""An agent's manifest, in plain words."""

from collections.abc import Iterable

from engine.agents.contracts import Conduct
from engine.agents.manifests import Lifecycle, Manifest, Role
from engine.findings.rule import Specialty
from engine.terminology import DRUG, LAB
from engine.text import count, listed, sentence
from ui.window.kit.parts import Item
from ui.window.pages.governance.base import fact

_CONDUCT = {
    Conduct.ADVISES_ON_DRUGS: "advise changing a drug",
    Conduct.DOSES_TO_PATIENT: "tell a patient about a dose",
    Conduct.PROMISES_MONITORING: "promise a patient that someone is watching",
    Conduct.RAISES_PRIORITY: "raise a card's tier",
    Conduct.DOUBTS_A_FINDING: "doubt a finding",
    Conduct.FROM_OUTSIDE: "answer from outside Praxis",
    Conduct.FROM_A_MODEL: "use a model",
}


def in_words(agent: Manifest, names: dict[str, str]) -> list[Item]:
    """`names` are the other agents', by id."""
    tools = fact("Tools", _all(each.replace("_", " ") for each in agent.tools) or "None")
    never = fact("May never", _all((_CONDUCT[each] for each in agent.boundaries), "or"))
    if agent.role is Role.FOLLOW_THROUGH:
        days = _all(f"{each / 86_400:g}" for each in agent.backoff)
        ladder = f"{count(len(agent.backoff), 'attempt')} by staff, with waits of {days} days"
        given_only = fact("Given", "One loop, and what its chart has gained since the approval")
        return [given_only, tools, never, fact("Before it blocks", ladder * bool(agent.backoff))]
    needs = agent.context
    given = [
        *(LAB[key].name for key in needs.analytes),
        *("every medication" if key == "all" else DRUG[key].name for key in needs.drugs),
        *(each.replace("_", " ") for each in needs.measures),
    ]
    limits = (
        f"{agent.timeout_seconds:g} seconds, {count(agent.most_calls, 'tool call')} and "
        f"{agent.token_budget:,} tokens a run"
    )
    waits = " and then ".join(f"{each:g}" for each in agent.backoff)
    canary = agent.lifecycle is Lifecycle.CANARY
    return [
        fact("Called for", _called_for(agent)),
        fact(
            "Given",
            _all(["the findings", *given]) + f", over {count(needs.months, 'month')}" * bool(given),
        ),
        tools,
        fact("May ask for", _all(names.get(each, each) for each in agent.may_request)),
        never,
        fact(
            "Model",
            f"Tier {agent.model_tier}, prompt {agent.prompt_version}" * bool(agent.model_tier),
        ),
        fact("Falls back on", names.get(agent.fallback, agent.fallback)),
        fact("Limits", limits),
        fact("Retries", f"After {waits} seconds" if waits else "None"),
        fact("Risk class", agent.risk_class.capitalize()),
        fact("Serves", f"{agent.canary_percent}% of patients, always the same ones" * canary),
    ]


def _called_for(agent: Manifest) -> str:
    triggers = agent.triggers
    about = _all((LAB[key].name for key in triggers.analytes), "or", capital=False)
    causes = [
        triggers.specialty and f"Any {Specialty[triggers.specialty].lower()} finding",
        about and f"A finding about {about}",
        "A finding that rests on a recent drug change" * triggers.drug_change,
    ]
    return "\n".join(filter(None, causes))


def _all(names: Iterable[str], conjunction: str = "and", *, capital: bool = True) -> str:
    if not (present := list(names)):
        return ""
    words = listed(present, conjunction)
    return sentence(words) if capital else words
