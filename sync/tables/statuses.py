"""What a row's status column, or its yes-or-no columns, say of it."""

import re
from enum import Enum, auto
from functools import lru_cache

from sync.tables.layout import Field, ListOf
from sync.tables.rows import Row

YES = {"y", "yes", "true", "t", "1", "x"}
NO = {"n", "no", "false", "f", "0"}


class Status(Enum):
    UNSTATED = auto()
    CURRENT = auto()
    DONE = auto()
    OVER = auto()
    HELD = auto()
    # Entered in error, or it never took place.
    VOID = auto()
    TENTATIVE = auto()
    CORRECTED = auto()
    DEAD = auto()


_FIELDS = {Field.STATUS, Field.ACTIVE, Field.STOPPED}
_EVENTS = (ListOf.VACCINES, ListOf.PROCEDURES, ListOf.VISITS, ListOf.APPOINTMENTS)
_STATES = (ListOf.DRUGS, ListOf.PROBLEMS, ListOf.ALLERGIES)
_ERROR = r".*\b(?:error|erroneous)|void\w*|deleted|duplicate"
_CANCELED = r"cancel\w*|canc|refused|declined|deferred|not (?:done|given|performed|administered)"
_NOT_YET = r"planned|scheduled|ordered|pending|due|overdue|recommended|draft"
_DONE = r"completed?|done|given|administered|performed|historical|finished|final|valid|y|yes"
_CURRENT = r"active|current|ongoing|a|y|yes|true|1"
_OVER = r"inactive|not active|past|historical|history|ended|removed|i|n|no|false|0"
_STATE = {
    Status.VOID: rf"{_ERROR}|refuted|ruled out",
    Status.OVER: rf"{_OVER}|resolved|(?:in )?remission|closed",
    Status.TENTATIVE: r"provisional|differential|suspected|rule out|r o|possible|probable",
    Status.CURRENT: rf"{_CURRENT}|chronic|acute|recurr\w+|relapsed?|(?:un|well )?controlled|stable"
    r"|open|(?:un)?confirmed|improving|worsening",
}
_EVENT = {
    Status.VOID: rf"{_ERROR}|{_CANCELED}|{_NOT_YET}|no show|contraindicated|invalid|n|no",
    Status.DONE: rf"{_DONE}|active|in progress|arrived|closed|signed|open",
}
# The first pattern that matches the start of the cell decides.
_WORDS = {
    ListOf.PATIENTS: {
        Status.DEAD: r"deceased|dead|died|expired",
        Status.OVER: rf"{_OVER}|{_ERROR}|transferred|moved|discharged|dismissed|archived|former",
        Status.CURRENT: rf"{_CURRENT}|new|established|alive|living",
    },
    ListOf.RESULTS: {
        Status.VOID: rf"{_ERROR}|{_CANCELED}|retracted|[xwd]$",
        Status.CORRECTED: r"corrected|amended|edited|revised|c$",
        Status.TENTATIVE: rf"prelim\w*|partial|in pro\w+|registered|{_NOT_YET}|[pi]$",
        Status.DONE: rf"{_DONE}|f$|resulted|reviewed|verified|signed|active|(?:ab)?normal|high|low"
        r"|critical|panic",
    },
    ListOf.DRUGS: {
        Status.VOID: rf"{_ERROR}|cancel\w*|draft|never|not started",
        Status.OVER: rf"{_OVER}|stop\w*|discontinued?|d ?c ?d?|d|completed?|finished|expired"
        r"|not taking",
        Status.HELD: r"(?:on )?hold|held|suspended|paused",
        Status.CURRENT: rf"{_CURRENT}|taking|continued?|new|sent|prescribed|ordered|refill\w*"
        r"|renewed|filled|dispensed|prn|long term|chronic",
    },
    ListOf.PROBLEMS: _STATE,
    ListOf.ALLERGIES: _STATE,
    ListOf.VACCINES: _EVENT,
    ListOf.PROCEDURES: _EVENT,
    ListOf.VISITS: _EVENT,
    ListOf.APPOINTMENTS: {
        Status.VOID: rf"{_ERROR}|.*\bcancel\w*|no ?show\w*|missed|rescheduled|bumped|wait ?list\w*"
        r"|cxl\w*|canc",
        Status.DONE: r"arrived|check(?:ed)? (?:in|out)|completed?|fulfilled|seen|kept|roomed",
        Status.CURRENT: r"scheduled|booked|(?:un|not )?confirmed|pending|active|filled",
    },
}

_NEVER = r"ruled out|refuted|entered.in.error|family h(?:x|istory)"
_ENDED = r"discontinued|stopped|d/?c['’]?d|no longer taking|resolved|ruled out"
_ENDED_IN_NAME = re.compile(rf"(?:^|[(\[,*] ?|[-–:] )(?:{_ENDED})\b", re.IGNORECASE)
# What a column that is not used might say against a row of each status.
_ASIDES = {
    Status.UNSTATED: re.compile(rf"(?:{_ENDED}|{_NEVER})\b", re.IGNORECASE),
    Status.CURRENT: re.compile(rf"(?:{_NEVER})\b", re.IGNORECASE),
}


@lru_cache(maxsize=1024)
def _meaning(kind: ListOf, word: str) -> Status | None:
    found = (status for status, words in _WORDS[kind].items() if re.match(rf"(?:{words})\b", word))
    return next(found, None) if word not in ("", "unknown") else Status.UNSTATED


@lru_cache(maxsize=4096)
def _did_not_happen(name: str) -> bool:
    """A list with no column for it says so in the name, as in "Flu shot - declined"."""
    return bool(re.search(rf"\b(?:{_CANCELED}|no ?show\w*|missed (?:visit|app\w+))\b", name))


def of(row: Row, kind: ListOf, name: str = "") -> Status:
    """A word that is not known leaves a doubt, and the row counts: to overlook it is worse."""
    if kind in _EVENTS and _did_not_happen(f"{row.word(Field.NAME)} {row.word(Field.SETTING)}"):
        return Status.VOID
    status = _stated(row, kind)
    if kind not in _STATES or status not in _ASIDES:
        return status
    is_said_over = row.columns.table.is_of_the_past or _ENDED_IN_NAME.search(name)
    if is_said_over and status is Status.UNSTATED:
        return Status.OVER
    for at in () if row[Field.END] else row.columns.unmapped:
        if _ASIDES[status].match(text := row.cells[at]):
            cited = row.columns.cite(at, text)
            row.doubts.append(f"{cited} is in a column that is not used, so the row still counts")
    return status


def _stated(row: Row, kind: ListOf) -> Status:
    if _FIELDS.isdisjoint(row.index):
        return Status.UNSTATED
    over = Status.VOID if kind in (ListOf.VACCINES, ListOf.APPOINTMENTS) else Status.OVER
    if stopped := row.word(Field.STOPPED):
        # It may hold the day on which it stopped, or why.
        is_why = "reason" in row.header(Field.STOPPED).lower() and stopped not in {*NO, "none"}
        if stopped in YES or is_why or (stopped[0].isdigit() and len(stopped) > 3):
            return over
        if stopped not in NO and (said := _meaning(kind, stopped)):
            return said
        if stopped not in NO:
            row.doubts.append(f"{row.cite(Field.STOPPED)} is neither yes nor no")
    for field in (Field.STATUS, Field.ACTIVE):
        status = _meaning(kind, row.word(field))
        if status is None:
            row.doubts.append(f"{row.cite(field)} is not a known status, so the row was kept")
        elif status is not Status.UNSTATED:
            return status
    return Status.UNSTATED
