"""The six agents. Each gathers signs through its own tools, and none can move a loop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

from msgspec.structs import replace

from engine.agents.gateway import Gateway
from engine.agents.manifests import Manifest
from engine.dates import spell
from engine.facts import Appointment, Order, Result, Setting, Slot, Task, Visit
from engine.loops import acts, matching, wording
from engine.loops.acts import Did
from engine.loops.dossier import NEVER_SENT, Dossier, Shows, Sign
from engine.loops.goals import Kind


@dataclass(frozen=True)
class Errand:
    dossier: Dossier
    agent: Manifest
    gateway: Gateway
    # What this agent said in the run before.
    earlier: Sequence[Sign]

    def call(self, tool: str) -> Any:
        return self.gateway.call(tool, {})


def outcome(errand: Errand) -> Iterator[Sign]:
    dossier, loop = errand.dossier, errand.dossier.loop
    if loop.order:
        answer = errand.call("match_result")
    else:
        wants_a_visit = loop.kind in (Kind.VISIT, Kind.DISCHARGE)
        answer = next(iter(errand.call("match_visits")), None) if wants_a_visit else None
    if answer:
        yield Sign.of(Shows.DONE, answer)
        return
    yield from map(_stay, errand.call("match_admissions"))
    for copy in errand.call("order_status"):
        yield from _copy(copy, loop.kind)
    if dossier.circumstance:
        yield Sign(Shows.CONFLICT, dossier.circumstance, source=dossier.circumstance)
    if loop.kind is Kind.RESTART:
        yield from (Sign.of(Shows.PROGRESS, each) for each in errand.call("results_since"))
    if loop.kind is Kind.TEST:
        for result in errand.call("early_results")[-1:]:
            yield _early(result)
        if dossier.chart.is_missing_some(Result):
            yield Sign(Shows.UNREAD, "Results could not all be read, so it may have been done")
    if dossier.is_stale:
        yield Sign(Shows.CAUTION, "No data has arrived for days, so this may be out of date")
    if loop.order and dossier.today > dossier.due:
        for claim in errand.call("match_claims"):
            billed = f"It was billed on {claim.when}, but no result has come"
            yield Sign.of(Shows.CONFLICT, claim, billed)


def _early(result: Result) -> Sign:
    sign = Sign.of(Shows.PRELIMINARY if result.preliminary else Shows.PROGRESS, result)
    why = "preliminary" if result.preliminary else "which does not answer the order"
    return replace(sign, says=f"{sign.says}, {why}")


def _stay(stay: Visit) -> Sign:
    if stay.setting is Setting.EMERGENCY:
        return Sign.of(Shows.CONFLICT, stay, f"Went to the emergency department on {stay.when}")
    if stay.ongoing:
        return Sign.of(Shows.IN_HOSPITAL, stay, f"In hospital since {stay.when}")
    left = f", and discharged on {stay.ended}" if stay.ended else ""
    return Sign.of(Shows.CONFLICT, stay, f"Admitted on {stay.when}{left}")


def _copy(copy: Order | Task, kind: Kind) -> Iterator[Sign]:
    if isinstance(copy, Order):
        if not copy.open:
            ended = "The order is no longer open in the EHR, but no result has come"
            yield Sign(Shows.CONFLICT, ended, source=copy.source)
    elif copy.status in ("cancelled", "rejected", "failed"):
        yield Sign(Shows.CONFLICT, "Its task was given up in the EHR", source=copy.source)
    elif copy.status == "completed":
        shows = Shows.DONE if kind is Kind.DISCHARGE else Shows.PROGRESS
        day = copy.when.day if copy.when else None
        yield Sign(shows, "Its task was completed in the EHR", day, copy.source, "Task")


def records(errand: Errand) -> Iterator[Sign]:
    dossier, loop = errand.dossier, errand.dossier.loop
    held = errand.call("list_documents")
    for each in held:
        if loop.kind is Kind.DISCHARGE or matching.is_about(loop, each):
            yield Sign.of(Shows.PAPER, each)
    if loop.kind is Kind.DISCHARGE or dossier.today > dossier.due:
        for paper in errand.call("fetch_documents"):
            if all(paper.source != each.source for each in held):
                says = f"{paper.what}, {paper.when}"
                yield Sign(Shows.PAPER, says, paper.when.day, paper.source, text=paper.text)


def appointment(errand: Errand) -> Iterator[Sign]:
    dossier, loop = errand.dossier, errand.dossier.loop
    ours = {act.write for act in dossier.acts if act.write}
    visits: list[Appointment] = [
        each
        for each in errand.call("list_appointments")
        if each.action in ours or matching.is_for_visit(loop, each)
    ]
    # A checkup months away is no answer to "see this week".
    visits = [v for v in visits if loop.order or v.action or v.when.day <= dossier.due]
    signs = [Sign.of(Shows.BOOKED, each, f"Booked for {each.when}") for each in visits[-1:]]
    signs = signs or list(_own_booking(errand))
    yield from signs
    is_booked = any(s.shows is Shows.BOOKED and s.day and s.day >= dossier.today for s in signs)
    if not is_booked and loop.kind is not Kind.TEST:
        for slot in errand.call("search_slots"):
            says = when_and_who(slot, dossier.now.tzinfo)
            yield Sign(Shows.OFFER, says, slot.when.day, slot.source, "Slot", slot)


def _own_booking(errand: Errand) -> Iterator[Sign]:
    """One that staff recorded, until the EHR is seen to have it and then to drop it."""
    dossier = errand.dossier
    act = acts.last(dossier.acts, *acts.BOOKINGS)
    day = act.day_booked if act else None
    mark = str(act and act.at)  # A lapse is remembered until staff book again.

    def was_in_the_ehr(sign: Sign) -> bool:
        if sign.shows is Shows.LAPSED:
            return sign.source == mark
        return day is None or day == sign.day or day < dossier.today

    dropped = [s for s in errand.earlier if s.basis == "Appointment" and was_in_the_ehr(s)]
    state, detail = dossier.deliveries.get(act.write if act else "", (None, ""))
    if gone := next((each.day for each in dropped), None):
        says = f"The visit on {spell(gone)} is no longer booked in the EHR"
        yield Sign(Shows.LAPSED, says, gone, mark, "Appointment")
    elif act and state in NEVER_SENT:
        yield Sign(Shows.LAPSED, f"The time could not be booked. {detail}".strip(), day)
    elif act and day:
        when = when_and_who(act.slot, dossier.now.tzinfo) if act.slot else spell(day)
        is_sure = state is None or not state.is_open
        said = f"Booked for {when}" if is_sure else f"Agreed for {when}, but not yet in the EHR"
        yield Sign(Shows.BOOKED, said, day, basis="" if is_sure else "Write")


def when_and_who(slot: Slot, here: tzinfo | None) -> str:
    start = slot.starts(here)
    time = f"{start:%a} {spell(start.date())} at {start:%H:%M}" if start else str(slot.when)
    return f"{time} with {slot.clinician}" if slot.clinician else time


def med_access(errand: Errand) -> Iterator[Sign]:
    loop = errand.dossier.loop
    written, fills = errand.call("check_prescriptions"), errand.call("check_dispenses")
    if loop.kind is Kind.RESTART:
        # An automatic renewal looks just like a decision to restart.
        for verb, facts in (("prescribed", written), ("dispensed", fills)):
            for each in facts:
                yield Sign.of(Shows.CONFLICT, each, f"It was {verb} on {each.when}, while on hold")
        return
    yield from (Sign.of(Shows.DONE if f.handed_over else Shows.PROGRESS, f) for f in fills)
    for each in written[-1:]:
        yield Sign.of(Shows.PRESCRIBED, each, f"{each.what} was prescribed on {each.when}")
    yield Sign(Shows.SCRIPT, errand.call("pharmacy_script"))


def engagement(errand: Errand) -> Iterator[Sign]:
    dossier = errand.dossier
    if dossier.circumstance:
        return
    if prompt := errand.call("prepare_caregiver_prompt"):
        yield Sign(Shows.CAREGIVER_PROMPT, prompt)
    reminded = acts.last(dossier.acts, Did.REMINDED)
    if not (reminded and reminded.at.date() == dossier.today):
        text = errand.call("prepare_reminder")
        why = wording.objection(text, errand.agent)
        yield Sign(Shows.CAUTION, f"No reminder. {why}") if why else Sign(Shows.REMINDER, text)


def brief(errand: Errand) -> Iterator[Sign]:
    """Finds the visit whose brief will carry this loop and its question."""
    today = errand.dossier.today
    visit = next((v for v in errand.call("list_appointments") if v.when.day >= today), None)
    if visit:
        yield Sign.of(Shows.BRIEF, visit, f"It is on the brief for the visit on {visit.when}")
    else:
        yield Sign(Shows.BRIEF, "No visit is booked, so no brief will bring this up")


# In the order in which they run, each with the kinds of loop that it works on.
AGENTS: dict[str, tuple[Callable[[Errand], Iterator[Sign]], Sequence[Kind]]] = {
    "outcome": (outcome, tuple(Kind)),
    "med-access": (med_access, (Kind.FILL, Kind.RESTART)),
    "records": (records, (Kind.TEST, Kind.REFERRAL, Kind.DISCHARGE)),
    "appointment": (appointment, (Kind.TEST, Kind.REFERRAL, Kind.VISIT)),
    "engagement": (engagement, tuple(set(Kind) - {Kind.RESTART})),
    "brief": (brief, tuple(Kind)),
}
