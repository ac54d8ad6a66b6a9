"""The agents that need no model. They read through the gateway like any other."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from engine.agents.context import ContextPacket, drugs_of
from engine.agents.contracts import (
    Assessment,
    Claim,
    Passage,
    Position,
    SpecialistRequest,
    Stance,
)
from engine.agents.gateway import Gateway, ToolRefused
from engine.agents.manifests import Manifest, Role
from engine.agents.statements import Statement, drugs_in
from engine.agents.tools import Lead
from engine.inference import Writer
from engine.terminology import DRUG
from engine.text import listed

_REDUCED_CLEARANCE = 60
_DOSED_BY_CLEARANCE = frozenset(
    {"apixaban", "dabigatran", "edoxaban", "rivaroxaban", "enoxaparin", "digoxin", "dofetilide"}
    | {"sotalol", "gabapentin", "pregabalin", "lithium", "methotrexate", "colchicine"}
    | {"nitrofurantoin", "trimethoprim", "ciprofloxacin", "levofloxacin", "valacyclovir"}
)


@dataclass(frozen=True)
class Brief:
    """All that an agent is handed."""

    manifest: Manifest
    packet: ContextPacket
    gateway: Gateway
    # For the coordinator, the specialists to choose from; for the reconciler, what they said.
    candidates: Sequence[str] = ()
    assessments: Sequence[Assessment] = ()
    # Why its last answer was not accepted.
    feedback: str = ""
    writer: Writer | None = None

    def read(self, tool: str, **parameters: object) -> list[Passage]:
        """Nothing, if the tool refuses or the chart cannot answer."""
        try:
            passages: list[Passage] = self.gateway.call(tool, parameters)
        except ToolRefused:
            return []
        return passages

    def search(self, tool: str, query: str) -> list[Lead]:
        try:
            leads: list[Lead] = self.gateway.call(tool, {"query": query[:400]})
        except ToolRefused:
            return []
        return leads


# An agent returns an Assessment, or anything that can be read as one.
Agent = Callable[[Brief], Any]


def specialist(brief: Brief) -> Assessment:
    """Says what else in its field bears on the findings, and whether they can be trusted."""
    needs, packet = brief.manifest.context, brief.packet
    if not packet.relevant_change:
        return Assessment()
    card = Statement(". ".join(each.text for each in brief.read("findings")))
    trends = [p for key in needs.analytes for p in brief.read("trend", analyte=key, last_days=90)]
    measures = [p for name in needs.measures for p in brief.read("measure", name=name)]
    changes = [each for each in brief.read("drug_changes") if _is_mine(brief.manifest, each)]
    # The parts of a combination are one prescription, so naming one tells of them all.
    told = {each.sources for each in changes if each.text.lower().split(" on ")[0] in card.text}
    news = [
        *(each for each in trends if not _is_on(card, each)),
        *(each for each in measures if _bears_on(packet, card, each)),
        *(each for each in changes if each.sources not in told),
    ]
    return Assessment(
        claims=(*map(_quoted, news[:30]), *_therapy(brief, changes)),
        # The card already gives the caveat, which is the reason for the doubt.
        positions=tuple(
            Position(each.finding, Stance.DOUBTS if each.caveats else Stance.SUPPORTS)
            for each in packet.relevant_change
        ),
        requests=tuple(_requests(brief, trends, changes)),
    )


def _quoted(passage: Passage) -> Claim:
    return Claim(passage.text, (passage.locator,))


def _is_on(card: Statement, trend: Passage) -> bool:
    """A creatinine adds nothing to the eGFR that was worked out from it."""
    key = trend.locator.removeprefix("trend:")
    given = {name for quantity in card.quantities for name in quantity.of}
    return key in given or (key == "creatinine" and "egfr" in given)


def _bears_on(packet: ContextPacket, card: Statement, measure: Passage) -> bool:
    """A clearance matters when it is low, and a finding is about a drug that is dosed by it."""
    if measure.locator == "measure:kidney_failure_risk":
        return "risk of kidney failure" not in card.text
    about = " ".join(each.headline for each in packet.relevant_change)
    is_low = Statement(measure.text).quantities[0].value < _REDUCED_CLEARANCE
    return is_low and "clearance" not in card.text and bool(drugs_in(about) & _DOSED_BY_CLEARANCE)


def _drugs(passage: Passage) -> frozenset[str]:
    return drugs_in(passage.text.partition(":")[0])


def _is_mine(agent: Manifest, passage: Passage) -> bool:
    drugs = drugs_of(agent)
    return drugs is None or not _drugs(passage).isdisjoint(drugs.ingredients)


def _therapy(brief: Brief, changes: Sequence[Passage]) -> Iterator[Claim]:
    """The drugs in its field that neither its findings nor a recent change has named."""
    if drugs_of(brief.manifest) is None:
        return  # The card lists them all already.
    about = " ".join(each.headline for each in brief.packet.relevant_change)
    named = drugs_in(about).union(*map(_drugs, changes))
    needless = named if "LDL" in about else named | DRUG.lipid_lowering.ingredients
    mine = [each for each in brief.read("medications") if _is_mine(brief.manifest, each)]
    if taken := [each for each in mine if not _drugs(each) <= needless][:12]:
        names = listed(each.text.partition(":")[0].lower() for each in taken)
        verb = "Also takes" if any(_drugs(each) & named for each in mine) else "Takes"
        yield Claim(f"{verb} {names}", tuple(each.locator for each in taken))


def _requests(
    brief: Brief, trends: Sequence[Passage], changes: Sequence[Passage]
) -> Iterator[SpecialistRequest]:
    clues = {"medication": changes, "kidney": [t for t in trends if t.locator == "trend:egfr"]}
    for colleague in brief.manifest.may_request:
        if found := clues.get(colleague):
            yield SpecialistRequest(colleague, found[-1].text)


def coordinator(brief: Brief) -> Assessment:
    """Keeps the router's order, but a case this complex always gets a look at its drugs."""
    ordered = sorted(brief.candidates[1:], key=lambda id: id != "medication")
    chosen = [*brief.candidates[:1], *ordered][:3]
    return Assessment(requests=tuple(SpecialistRequest(id, "A complex case") for id in chosen))


def reconciler(brief: Brief) -> Assessment:
    """Says each thing once. Where one doubts what another supports, both positions are kept."""
    whole = Assessment.joining(brief.assessments)
    kept = (c for c in whole.claims if not any(_is_within(c, other) for other in whole.claims))
    return replace(whole, claims=tuple(kept))


def _is_within(claim: Claim, other: Claim) -> bool:
    words, others = (
        set(re.findall(r"[\w.]+", each.text.lower())) - {"and", "also"} for each in (claim, other)
    )
    return set(claim.cites) < set(other.cites) and words <= others


IMPLEMENTATIONS: dict[str, tuple[Role, Agent]] = {
    "specialist": (Role.SPECIALIST, specialist),
    "coordinator": (Role.COORDINATOR, coordinator),
    "reconciler": (Role.RECONCILER, reconciler),
}
