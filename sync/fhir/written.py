"""Questions about the content of a write that has been approved."""

import msgspec

from engine.cards.sharing import Shared
from engine.cards.writes import Route, Write
from sync.fhir.abilities import Abilities


def shared_in(write: Write) -> Shared | None:
    match msgspec.json.decode(write.content or b"{}"):
        case {"extension": [{"valueString": str(text)}]}:
            return Shared.decode(text)
    return None


def encounter_of(write: Write) -> str:
    match msgspec.json.decode(write.content):
        case {"context": {"encounter": [{"reference": str(address)}]}}:
            return address
    return ""


def slot_of(write: Write) -> str:
    match msgspec.json.decode(write.content):
        case {"slot": [{"reference": str(address)}]}:
            return address
    return ""


def fits(write: Write, abilities: Abilities) -> bool:
    """Whether this EHR takes it just as it was approved."""
    if write.resource_type not in abilities.creates:
        return False
    form, note = abilities.note, msgspec.json.decode(write.content)
    return write.route is not Route.NOTE or (
        note["docStatus"] == form.status
        and (bool(encounter_of(write)) or not form.needs_encounter)
        and ("period" in note.get("context", {}) or not form.needs_period)
        and ("reference" in note["author"][0] or not form.needs_practitioner)
    )
