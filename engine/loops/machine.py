"""The only thing that moves a loop. The first rule that applies says where it stands.

It is a function of the evidence as it is now, so a loop reopens when its evidence is withdrawn.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from engine.cards.writes import Delivery
from engine.dates import spell
from engine.findings.verdicts import Tier
from engine.loops import acts, ladder
from engine.loops.acts import Did
from engine.loops.dossier import Dossier, Shows, Sign
from engine.loops.goals import Kind
from engine.loops.states import Next, Party, Standing, State

# The kinds of fact that can close each kind of loop. No order, claim or note is among them.
_PROOF = {
    Kind.TEST: ("Result", "Report", "Procedure"),
    Kind.REFERRAL: ("Result", "Report", "Procedure", "Visit"),
    Kind.VISIT: ("Visit",),
    Kind.FILL: ("Dispense",),
    Kind.DISCHARGE: ("Visit", "Task"),
    Kind.RESTART: (),
}
_WORD_OF_STAFF = (Did.SEEN, Did.PICKED_UP, Did.RESTARTED, Did.DISCONTINUED)
_FOR_THE_CLINICIAN = (Did.DECLINED, Did.NOT_COVERED, Did.NO_PRESCRIPTION)


def settle(dossier: Dossier, signs: Sequence[Sign], waits: Sequence[timedelta]) -> Standing:
    for rule in (_died, _emergency, _withdrawn, _closed, _question, _held, _elsewhere, _booked):
        if standing := rule(dossier, signs):
            return standing
    setback = _first(signs, Shows.LAPSED)
    if missed := _first(signs, Shows.BOOKED):
        setback = Sign(Shows.LAPSED, f"No record of the visit on {spell(_day(missed, dossier))}")
    return ladder.climb(dossier, {s.shows for s in signs}, waits, setback.says if setback else "")


def _first(signs: Sequence[Sign], shows: Shows) -> Sign | None:
    return next((each for each in signs if each.shows is shows), None)


def _day(sign: Sign, dossier: Dossier) -> date:
    return sign.day or dossier.today


def _report_takes(dossier: Dossier) -> timedelta:
    is_prompt = dossier.loop.kind is Kind.VISIT or dossier.loop.tier >= Tier.URGENT
    return timedelta(2 if is_prompt else 7)


def _died(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    died = dossier.chart.patient.died
    if died is None or died.day > dossier.today:
        return None
    day = died.day if died else dossier.today
    return _closed(dossier, signs) or Standing(State.ENDED, "The patient has died", day)


def _emergency(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    """No result and no undoing of the approval ends this: only a person does."""
    alarm = acts.last(acts.since(dossier.acts, Did.GAVE_WORDING), Did.EMERGENCY)
    if alarm is None:
        return None
    says = f"The patient reported: {alarm.note}" if alarm.note else alarm.did.words
    return Standing(State.EMERGENCY, says, alarm.at.date(), Party.STAFF, Next.GIVE_WORDING)


def _withdrawn(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    if dropped := acts.last(dossier.acts, Did.DROPPED):
        return Standing(State.ENDED, f"No longer wanted: {dropped.note}", dropped.at.date())
    return Standing(State.ENDED, dossier.withdrawn, dossier.today) if dossier.withdrawn else None


def _closed(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    kind = dossier.loop.kind
    for sign in signs:
        if sign.shows is Shows.DONE and sign.basis in _PROOF[kind]:
            return Standing(State.CLOSED, sign.says, _day(sign, dossier))
    spoke = (Did.REACHED,) if kind is Kind.DISCHARGE else ()
    if said := acts.last(dossier.acts, *_WORD_OF_STAFF, *spoke):
        return Standing(State.CLOSED, f"{said}, as recorded by {said.by}", said.at.date())
    return None


def _question(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    settled = {key for act in dossier.acts for key in act.settles}
    conflicts = (*(s for s in signs if s.shows is Shows.CONFLICT), *_too_late(dossier, signs))
    doubts = [each for each in conflicts if each.source not in settled]
    raised = [(each.says, each.day) for each in doubts]
    for act in acts.since(dossier.acts, Did.CARRY_ON, Did.POSTPONED):
        if act.did in _FOR_THE_CLINICIAN:
            raised.append((f"{act}: {act.note}" if act.note else str(act), act.at.date()))
    is_held = dossier.loop.kind is Kind.RESTART
    if is_held and dossier.today >= dossier.due:
        raised.append((f"On hold since {spell(dossier.loop.opened.date())}", dossier.due))
    if not raised:
        return None
    says = ". ".join(dict.fromkeys(text.removesuffix(".") for text, _ in raised))
    asks = "Restart it, keep holding it, or stop it?" if is_held else "Is it still wanted?"
    return Standing(
        State.QUESTION,
        says,
        min(day or dossier.today for _, day in raised),
        Party.CLINICIAN,
        Next.ANSWER,
        question=f"{says}. {asks}",
        about=tuple(each.source for each in doubts),
    )


def _too_late(dossier: Dossier, signs: Sequence[Sign]) -> Iterator[Sign]:
    """Staff cannot let something urgent slip by booking it."""
    booking, latest = _first(signs, Shows.BOOKED), max(dossier.due, dossier.today + timedelta(1))
    if dossier.loop.tier >= Tier.URGENT and booking and booking.day and booking.day > latest:
        says = f"Booked for {spell(booking.day)}, but due by {spell(dossier.due)}"
        yield Sign(Shows.CONFLICT, says, source=f"Booked for {booking.day}")


def _held(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    if dossier.loop.kind is not Kind.RESTART:
        return None
    says, opened = f"To be reviewed on {spell(dossier.due)}", dossier.loop.opened.date()
    return Standing(State.WAITING, says, opened, Party.CLINICIAN, until=dossier.due)


def _elsewhere(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    """Reasons not to chase the patient."""
    loop = dossier.loop
    # Entering a result is a clinician's work.
    reader = Party.CLINICIAN if loop.kind is Kind.TEST else Party.STAFF
    if stay := _first(signs, Shows.IN_HOSPITAL):
        return Standing(State.WAITING, stay.says, _day(stay, dossier), Party.HOSPITAL)
    if early := _first(signs, Shows.PRELIMINARY):
        says, since = "Only a preliminary result has come", _day(early, dossier)
        if dossier.today < (until := since + _report_takes(dossier)):
            return Standing(State.WAITING, says, since, Party.PROVIDER, until=until)
        return Standing(State.TO_DO, says, until, reader, Next.CONFIRM)
    state = dossier.delivery(loop.action)
    if loop.order and state and state.needs_a_person:
        says = "The order may not have reached the EHR"
        return Standing(State.TO_DO, says, loop.opened.date(), Party.STAFF, Next.SEND)
    if loop.order and state is Delivery.TO_FILE:
        says = "The order has yet to be entered in the EHR"
        return Standing(State.TO_DO, says, loop.opened.date(), Party.STAFF, Next.SEND)
    if loop.order and (paper := _first(signs, Shows.PAPER)):
        answered = acts.last(dossier.acts, Did.CARRY_ON, Did.POSTPONED, *acts.BOOKINGS)
        if not (answered and answered.at.date() >= _day(paper, dossier)):
            says = "A document has come, but no result"
            return Standing(State.TO_DO, says, _day(paper, dossier), reader, Next.CONFIRM)
    if (unread := _first(signs, Shows.UNREAD)) and dossier.today >= max(loop.starts, dossier.due):
        return Standing(State.TO_DO, unread.says, dossier.due, reader, Next.CONFIRM)
    return None


def _booked(dossier: Dossier, signs: Sequence[Sign]) -> Standing | None:
    if (booking := _first(signs, Shows.BOOKED)) is None:
        return None
    day, act = _day(booking, dossier), acts.last(dossier.acts, *acts.BOOKINGS)
    since = (act.at if act else dossier.loop.opened).date()
    if booking.basis == "Write":
        return Standing(State.TO_DO, booking.says, since, Party.STAFF, Next.SEND)
    until = day + _report_takes(dossier)
    if dossier.today <= day:
        return Standing(State.BOOKED, booking.says, since, Party.PATIENT, until=until)
    if dossier.today < until:
        says = f"The visit was booked for {spell(day)}"
        return Standing(State.WAITING, says, day, Party.PROVIDER, until=until)
    return None
