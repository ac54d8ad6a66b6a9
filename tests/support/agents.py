"""Cases for the agents, and agents that misbehave."""

from msgspec.structs import replace

from engine.agents import builtin
from engine.agents.case import Case
from engine.agents.contracts import Assessment, Claim
from engine.agents.manifests import shipped
from engine.agents.roster import Roster
from engine.cards.preferences import Preferences
from tests.support import charts
from tests.support.charts import drug, lab

AGENT = {each.id: each for each in shipped()}
HYPERKALEMIA = (
    drug("lisinopril 20 mg"),
    drug("spironolactone 25 mg", ago=9),
    lab("potassium", 4.6, ago=10),
    lab("potassium", 6.2, ago=1),
)


def case(*items):
    found = charts.review(*(items or HYPERKALEMIA))
    return Case(found.snapshot, found.outcome, charts.BOOK, (), (), Preferences(), "review", "test")


def roster(**changes):
    """Everyone who ships, with changes to some: `kidney={"token_budget": 500}`."""
    agents = [replace(each, **changes.get(id, {})) for id, each in AGENT.items()]
    return Roster.for_patient(agents, "p", lambda agent: "")


def unguarded(agent, tool):
    return ""


def in_turn(turns):
    return [turn.take("run", unguarded) for turn in turns]


def cast(monkeypatch, **parts):
    """Gives some agents, by id, another function. Returns the ids of all who are then asked."""
    asked = []

    def act(brief):
        asked.append(brief.manifest.id)
        return parts.get(brief.manifest.id, getattr(builtin, brief.manifest.implementation))(brief)

    for name in ("specialist", "coordinator", "reconciler"):
        monkeypatch.setitem(builtin.IMPLEMENTATIONS, name, (builtin.IMPLEMENTATIONS[name][0], act))
    return asked


def about_potassium(brief, text):
    return Claim(text, (brief.read("labs", analyte="potassium")[-1].locator,))


def saying(text):
    return lambda brief: Assessment(claims=(about_potassium(brief, text),))


def raising(error):
    def agent(brief):
        brief.read("findings")
        raise error

    return agent
