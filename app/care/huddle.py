"""One day's huddle, and one patient's pre-visit brief."""

from collections.abc import Iterator
from datetime import date

from app.cards import preferences, reviewing
from app.errors import Refused
from app.loops import overview as loops
from app.workspace import Workspace
from engine.facts import Appointment
from engine.findings.rulebook import not_our_patient
from engine.huddle import brief as briefs
from engine.huddle.agenda import Booking, agenda
from engine.huddle.brief import Brief
from engine.huddle.sheet import Huddle
from engine.workflows.workflow import Request
from store.cards import outcomes
from store.intake import charts


def huddle(workspace: Workspace, day: date | None = None, clinician: str = "") -> Huddle:
    """`clinician` is a name, or enough of one."""
    workspace.viewed("the huddle")
    with workspace.reading() as db:
        today = workspace.as_of.day
        day = day or today
        # A day either side, because a time that was written in UTC may fall on another date here.
        near = (
            each.id
            for each in outcomes.summaries(db)
            if any(abs((booked - day).days) <= 1 for booked in each.appointment_days)
        )
        booked = (id for id in near if _is_booked(workspace, id, day))
        bookings = [each for id in booked for each in _bookings(workspace, id, day)]
        is_stale = reviewing.is_stale(workspace, reviewing.rulebook(workspace).settings)
    bookings.sort(key=lambda each: (each.time, each.clinician, each.patient.name))
    clinicians = sorted({each.clinician for each in bookings})
    chosen = _named(clinician, clinicians) if clinician else ""
    theirs = tuple(each for each in bookings if chosen in ("", each.clinician))
    stale = "No data has been imported recently, so visits and findings may be missing."
    return Huddle(day, chosen, theirs, tuple(clinicians), today, (stale,) * is_stale)


def _is_booked(workspace: Workspace, patient: str, day: date) -> bool:
    """Far quicker than assessing them."""
    db, here = workspace.db, workspace.now().tzinfo
    facts = charts.load(db, charts.states(db, patient)[0].state_version).facts
    visits = (each for each in facts if isinstance(each, Appointment) and each.when)
    return any((at.date() if (at := v.starts(here)) else v.when.day) == day for v in visits)


def _bookings(workspace: Workspace, patient: str, day: date) -> Iterator[Booking]:
    inputs, found = reviewing.assessment(workspace, patient)
    chart, here = found.snapshot, workspace.now().tzinfo
    plan = agenda(found, inputs.rulings, preferences.current(workspace))
    for each in chart.every(Appointment):
        booking = Booking(chart.patient, chart.known_age, each, each.starts(here), plan)
        if booking.day == day:
            yield booking


def _named(words: str, clinicians: list[str]) -> str:
    """Someone with no visits that day keeps the name that they were asked for by."""
    matching = [each for each in clinicians if words.casefold() in each.casefold()]
    if words in clinicians or not matching:
        return words
    if len(matching) > 1:
        raise Refused(f"“{words}” could be {' or '.join(matching)}")
    return matching[0]


def brief(workspace: Workspace, patient: str) -> Brief:
    workspace.viewed("the pre-visit brief", patient)
    with workspace.reading():
        found = reviewing.assessment(workspace, patient, explain=True)[1]
        if found.snapshot.has_died:
            raise Refused(f"{not_our_patient(found.snapshot)}, so there is no brief")
        rows = loops.of_patient(workspace, patient)
        waiting = [loops.in_a_line(each) for each in rows if not each.standing.question]
        questions = [loops.in_a_line(each) for each in rows if each.standing.question]
        book, held = reviewing.rulebook(workspace), loops.on_hold(rows, found.snapshot)
        return briefs.brief(Request(found, book, held=held), waiting, questions)
