"""Combinations that cause bleeding."""

from datetime import date

from engine.facts import Fact
from engine.findings.evidence import Citable
from engine.findings.steps import Step, call, order, start, stop
from engine.medicines import Medicine
from engine.rules import CLEAR, SOON, URGENT, Aim, Answer, Concern, Excluded, Snapshot, fired, rule
from engine.rules.history import turned
from engine.rules.medication.sources import PINCER
from engine.rules.medication.therapy import among, began, for_each, stop_nsaid
from engine.terminology import CODE, DRUG, LAB
from engine.terminology.codes import sets_of
from engine.text import listed

_HARD_ON_THE_STOMACH = DRUG.nsaid | DRUG.antiplatelet


@rule(
    "med-anticoagulant-nsaid",
    "NSAID with an anticoagulant",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=PINCER,
    severity=0.7,
    version=2,
)
def nsaid_with_anticoagulant(chart: Snapshot) -> Answer:
    """An NSAID on top of an anticoagulant about doubles the risk of serious bleeding.

    Fires when both are active. Gels, eye drops and finished courses do not count.
    """
    anticoagulant = chart.taking(DRUG.anticoagulant)
    if not anticoagulant:
        return CLEAR
    return [
        fired(
            f"Taking {nsaid} with {anticoagulant}",
            evidence=[nsaid, anticoagulant, chart.latest(LAB.hemoglobin)],
            steps=[
                call(f"no more {nsaid}; ask about black stools, bruising and other bleeding"),
                stop_nsaid(nsaid),
                order(CODE.blood_count),
            ],
            part=f"{anticoagulant}+{nsaid}",
            since=began(chart, nsaid, anticoagulant),
        )
        for nsaid in chart.all_taking(DRUG.nsaid)
    ]


@rule("med-gi-protection", "No stomach protection", tier=SOON, aim=Aim.SAFETY, source=PINCER)
def no_stomach_protection(chart: Snapshot, *, from_age: float = 65) -> Answer:
    """This patient is at high risk of a bleeding ulcer, which a PPI makes much less likely.

    Fires with no PPI or other ulcer-healing drug, on: an NSAID from age {from_age}; an NSAID or
    antiplatelet after an ulcer or bleed; an antiplatelet with an anticoagulant; or aspirin with a
    second antiplatelet. Bleeds from the colon or varices do not count: a PPI does not prevent them.
    """
    causes = chart.all_taking(_HARD_ON_THE_STOMACH)
    if not causes or chart.taking(DRUG.ppi):
        return CLEAR
    history = chart.had(CODE.upper_gi_bleed) or chart.had(CODE.peptic_ulcer)
    nsaids, antiplatelets = among(causes, DRUG.nsaid), among(causes, DRUG.antiplatelet)
    concerns = [
        *for_each(chart, nsaids, lambda nsaid: _nsaid_risk(chart, nsaid, history, from_age)),
        *([_antiplatelet_risk(chart, antiplatelets, history)] if antiplatelets else ()),
    ]
    found = [concern for concern in concerns if concern]
    if found and (other := chart.taking(DRUG.ulcer_healing)):
        raise Excluded(f"On {other}")
    for concern in found:  # Any unrecognized drug could be the PPI.
        concern.certain = False
    return found


def _nsaid_risk(
    chart: Snapshot, nsaid: Medicine, history: Fact | None, from_age: float
) -> Concern | None:
    if history:
        risk, since = f"after {_named(history)}", history.when.day
    elif chart.age >= from_age:
        risk, since = f"at {from_age:g} or older", turned(chart, from_age)
    else:
        return CLEAR
    return _unprotected(
        f"On {nsaid} {risk}",
        [nsaid, history or chart.patient],
        [stop(nsaid, "acetaminophen and topicals are safer; if it must continue, add a PPI")],
        part=str(nsaid),
        since=max(began(chart, nsaid), since),
    )


def _antiplatelet_risk(
    chart: Snapshot, antiplatelets: list[Medicine], history: Fact | None
) -> Concern | None:
    anticoagulants = chart.all_taking(DRUG.anticoagulant)
    aspirins = among(antiplatelets, DRUG.aspirin)
    names = {name for each in antiplatelets for name in each.drug.ingredients}
    is_dual = aspirins and len(names & DRUG.antiplatelet.ingredients) > 1
    if not (anticoagulants or is_dual or history):
        return CLEAR
    drugs = [*antiplatelets, *anticoagulants]
    needless = aspirins if anticoagulants else []
    return _unprotected(
        f"On {listed(drugs)}{f' after {_named(history)}' if history else ''}",
        [*drugs, history],
        [*(stop(aspirin, "confirm with cardiology") for aspirin in needless), _start_ppi(chart)],
        part="antiplatelet",
        since=max(began(chart, *drugs), history.when.day if history else date.min),
    )


def _named(history: Fact) -> str:
    return "a GI bleed" if CODE.upper_gi_bleed in sets_of(history.what) else "a peptic ulcer"


def _start_ppi(chart: Snapshot) -> Step:
    """Omeprazole and esomeprazole weaken clopidogrel."""
    return start(DRUG.pantoprazole if chart.taking(DRUG.clopidogrel) else DRUG.ppi)


def _unprotected(
    risk: str, evidence: list[Citable | None], steps: list[Step], *, part: str, since: date
) -> Concern:
    searched = "Looked for an active PPI or other ulcer-healing drug"
    return fired(f"{risk}, with no PPI", evidence, steps, part, since=since, searched=searched)
