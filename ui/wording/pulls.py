"""How fresh and complete the data is, as the window and the command line both say it."""

from datetime import date, datetime

from app.pulling import Freshness, Line, Tally, Verdict
from engine.dates import spell
from engine.intake.pulls import Gap, Plan
from engine.text import count

SIGN_INS = {
    "smart": "Sign in with a browser",
    "backend": "Backend Services, with a key",
    "token": "A fixed token",
    "none": "No sign-in",
}
_ESSENTIAL = ("Observation", "Condition", "MedicationRequest", "AllergyIntolerance")


def moment(time: datetime) -> str:
    return f"{spell(time.date())}, {time:%H:%M}"


def in_brief(
    state: Freshness | None, arrived: datetime | None, today: date, is_pulling: bool
) -> str:
    """A file that came today does not make what was pulled last week any fresher."""
    arrived = (state and state.as_of) or arrived
    age = "No data yet"
    if arrived:  # There is room for the time or the year, and not for both.
        day, _, year = spell(arrived.date()).rpartition(" ")
        age = (
            f"Data of {day}, {arrived:%H:%M}"
            if arrived.year == today.year
            else f"Data of {day} {year}"
        )
    if is_pulling:
        return f"{age}\nA pull is under way"
    if state is None or state.verdict is Verdict.NEVER:
        return age
    short = {Verdict.FAILED: "Last pull failed", Verdict.UNFINISHED: "Pull not finished"}
    return f"{age}\n{short.get(state.verdict, headline(state))}"


def headline(state: Freshness) -> str:
    return {
        Verdict.NEVER: "Nothing pulled yet",
        Verdict.FAILED: "The last pull did not finish",
        Verdict.UNFINISHED: "A pull has not finished yet",
        Verdict.OLD: "The data is old",
        Verdict.INCOMPLETE: "Pulled, but incomplete",
        Verdict.CURRENT: "Up to date",
    }[state.verdict]


def account(state: Freshness) -> str:
    """What follows the headline."""
    failure = state.latest.failure if state.latest else ""
    parts = [
        failure.removesuffix("."),
        f"{count(state.patients, 'patient')} read as of {moment(state.as_of)}"
        if state.as_of
        else "",
        "The EHR listed no patients"
        if state.verdict is Verdict.INCOMPLETE and not state.patients
        else "",
        _missing(state),
        state.left
        and f"{count(state.left, 'patient')} no longer pulled, whose data is getting old",
    ]
    return " ".join(f"{each}." for each in parts if each)


def warning(state: Freshness | None) -> str:
    """Empty when there is nothing that a person must know before trusting the queue."""
    if state is None or state.verdict in (Verdict.NEVER, Verdict.CURRENT):
        return ""
    if state.verdict is Verdict.INCOMPLETE and state.patients:
        return f"{_missing(state)}." if any(map(_is_alarming, state.blinding)) else ""
    failure = state.latest.failure.removesuffix(".") if state.latest else ""
    age = f"Data of {moment(state.as_of)}" if state.as_of else "No patient has been read"
    return " ".join(f"{each}." for each in (headline(state), failure, age) if each)


def _is_alarming(line: Line) -> bool:
    """Many EHRs never share messages or orders, and a warning that never goes is never read."""
    return line.gap in (Gap.REFUSED, Gap.PARTIAL) or line.type in _ESSENTIAL


def _missing(state: Freshness) -> str:
    names = list(dict.fromkeys(line.name.lower() for line in state.blinding))
    more = [f"{len(names) - 3} more"] if len(names) > 4 else []
    listed = ", ".join([*names[:3], *more] if more else names)
    return listed and f"Not all read from the EHR: {listed}. Checks that need them cannot tell"


def standing(line: Line, patients: int) -> str:
    if line.gap is None:
        return "Read" if line.records else "None for any patient"
    whose = "" if line.patients >= patients else f" for {count(line.patients, 'patient')}"
    why = "" if line.gap is Gap.NOT_OFFERED or not line.why else f". {line.why}"
    return f"{line.gap.capitalize()}{whose}{why}"


def planned(plan: Plan) -> str:
    whom = "All patients"
    if plan.group:
        whom = f"The Group {plan.group}"
    elif plan.practitioner:
        whom = f"The patients of practitioner {plan.practitioner}"
    how = "Bulk export" if plan.method == "export" else "search"
    return f"{whom}, by {how}, {often(plan.every_minutes).lower()}"


def often(minutes: int) -> str:
    if not minutes:
        return "Only when asked"
    hours, rest = divmod(minutes, 60)
    return f"Every {count(minutes, 'minute') if rest else count(hours, 'hour')}".replace(" 1 ", " ")


def pulled(tally: Tally) -> str:
    return (
        f"Read {count(tally.patients, 'patient')}. "
        f"Records: {tally.added:,} new, {tally.changed:,} changed, {tally.deleted:,} deleted."
    )
