"""Problems, allergies, procedures, encounters, the plan and notes."""

from collections.abc import Iterator
from zlib import crc32

from msgspec.structs import replace

from engine import facts
from engine.dates import UNDATED, Moment
from engine.facts import (
    Allergy,
    Appointment,
    Concept,
    Order,
    Problem,
    Procedure,
    Setting,
    Visit,
)
from sync.ccda.document import (
    Document,
    follows,
    is_denied,
    related,
    stated_status,
    status_of,
    took_place,
)
from sync.ccda.entries import Statement, says_none
from sync.ccda.nodes import Node
from sync.fhir.elements import named
from sync.fhir.visits import setting_of

_OVER = ("completed", "aborted", "suspended", "inactive", "resolved", "no longer active")
# Status, severity, criticality, priority and age at onset, which some put beside what they qualify.
_QUALIFYING = {"33999-4", "SEV", "82606-5", "225773000", "445518008"}
_SEVERE = {"24484000", "399166001", "442452003", "CRITH"}  # Severe, fatal, life-threatening.
_SUSPECTED = {"415684004", "410590009", "2931005"}  # Suspected, known possible, probable.
# The ranges of CPT's codes for evaluation and management.
_PLACES = {range(99217, 99240): Setting.INPATIENT, range(99281, 99289): Setting.EMERGENCY}
_PLACES |= {range(99341, 99351): Setting.HOME, range(99441, 99444): Setting.REMOTE}


def _concerns(act: Node) -> list[Node]:
    """The observations that a concern tracks. Some documents leave out the concern."""
    if act.name == "observation":
        return [act]
    inside = [each for each in related(act, "SUBJ", "") if each.name == "observation"]
    return [each for each in inside if (each / "code")["code"] not in _QUALIFYING]


def _ending(document: Document, concern: Node, act: Node) -> tuple[bool, Moment]:
    """Whether it is over, and when it ended if that is given."""
    stated, high = stated_status(act) or stated_status(concern), act / "effectiveTime" / "high"
    if stated == "active":
        return False, UNDATED
    is_closed = concern is not act and status_of(concern) in _OVER
    ended = document.moment(high, *[concern / "effectiveTime" / "high"] * is_closed)
    return bool(ended) or is_closed or stated in _OVER, ended


def problems(document: Document, concern: Node) -> Iterator[Statement]:
    for act in _concerns(concern):
        value = act / "value"
        what = document.concept(value) or named(value.words or document.words(act / "text")[:300])
        is_over, ended = _ending(document, concern, act)
        onset = document.moment(
            act / "effectiveTime", concern / "effectiveTime", act / "author" / "time"
        )
        qualifiers = {(each / "value")["code"] for each in value.all("qualifier")}
        problem = Problem("", onset, what, not is_over, ended, qualifiers.isdisjoint(_SUSPECTED))
        # An observation with a subject of its own is about a relative.
        is_untrue = is_denied(act) or is_denied(concern) or says_none(what) or bool(act / "subject")
        yield Statement(concern, (problem,), not is_untrue)


def past_problems(document: Document, concern: Node) -> Iterator[Statement]:
    """History stays history, unless its status says that it is active."""
    for each in problems(document, concern):
        if isinstance(problem := each.facts[0], Problem) and stated_status(concern) != "active":
            each.facts = (replace(problem, active=False),)
        yield each


def allergies(document: Document, concern: Node) -> Iterator[Statement]:
    for act in _concerns(concern):
        agent = act / "participant" / "participantRole" / "playingEntity"
        kind = document.concept(act / "value")
        what = document.concept(agent / "code").merged(named((agent / "name").words))
        if not what and not is_denied(act):
            # With no agent, the value may name it, as "Allergy to penicillin" does.
            what = (
                kind if says_none(kind) or not agent else named(document.words(act / "text")[:300])
            )
        reactions = (
            document.concept(each / "value") or named(document.words(each / "text"))
            for each in related(act, "MFST")
        )
        allergy = Allergy(
            "",
            document.moment(act / "effectiveTime", concern / "effectiveTime"),
            what,
            (*filter(None, reactions),),
            any(each["code"] in _SEVERE for each in act.inside("value")),
        )
        # Dropping an allergy takes both an end and a closed concern: EHRs misuse each alone.
        has_ended = _ending(document, concern, act)[1] and status_of(concern) != "active"
        is_over = has_ended or stated_status(act) in _OVER
        is_untrue = is_denied(act) or is_denied(concern) or says_none(what)
        yield Statement(concern, (allergy,), not (is_over or is_untrue))


def procedures(document: Document, act: Node) -> Iterator[Statement]:
    time = act / "effectiveTime"
    procedure = Procedure(
        "",
        document.moment(time, time / "high"),
        document.concept(act / "code"),
        document.moment(time / "high"),
        document.concept(act / "value"),
    )
    yield Statement(act, (procedure,), took_place(act) and not says_none(procedure.what))


def visits(document: Document, act: Node) -> Iterator[Statement]:
    if act["moodCode"] not in ("EVN", ""):
        yield from plans(document, act)
        return
    time, what = act / "effectiveTime", document.concept(act / "code")
    diagnoses = [
        each for one in related(act) if one.name == "act" for each in problems(document, one)
    ]
    reasons = [document.concept(each / "value") for each in related(act, "RSON")]
    reasons += (each.facts[0].what for each in diagnoses if each.holds)
    visit = Visit(
        "",
        document.moment(time, time / "high"),
        what,
        _setting(act / "code", what),
        document.moment(time / "high"),
        reasons=(*dict.fromkeys(filter(None, reasons)),),
        disposition=document.concept(act / "dischargeDispositionCode"),
    )
    yield Statement(act, (visit,), took_place(act))
    for each in diagnoses:
        if not (problem := each.facts[0]).when:
            each.facts = (replace(problem, when=visit.when),)
        yield each


def _setting(code: Node, what: Concept) -> Setting:
    numbers = [
        int(each[4:]) for each in what.codes if each.startswith("cpt:") and each[4:].isdecimal()
    ]
    billed = (place for span, place in _PLACES.items() for number in numbers if number in span)
    codings = (code, *code.all("translation"))
    said = (setting_of(each["code"], each["displayName"]) for each in codings)
    return next((each for each in (*billed, *said) if each is not Setting.OFFICE), Setting.OFFICE)


def plans(document: Document, act: Node) -> Iterator[Statement]:
    """Tests and referrals that were asked for, and visits that are booked."""
    mood, what = act["moodCode"], document.concept(act / "code")
    due = document.moment(act / "effectiveTime")
    asked = document.moment(act / "author" / "time")
    stands = not is_denied(act) and status_of(act) not in ("aborted", "cancelled")
    if act.name == "encounter":
        if due and mood in ("APT", "INT", "PRMS"):
            yield Statement(act, (Appointment("", due, what, asked),), stands)
    elif (
        act.name != "substanceAdministration"
        and mood in ("RQO", "INT", "ARQ", "APT", "PRMS")
        and not follows(act, "4.20", "4.121")
    ):
        is_urgent = (act / "priorityCode")["code"] in ("A", "EM", "S", "UR")
        order = Order(
            "",
            asked or min(due or document.when, document.when or due),
            what,
            open=status_of(act) != "completed",
            due=due,
            priority="urgent" if is_urgent else "routine",
        )
        yield Statement(act, (order,), stands)


def note(document: Document, act: Node, what: Concept, when: Moment, text: Node) -> Statement:
    """Narrative, or a file inside the document."""
    if text["representation"] == "B64":
        attached = [(text["mediaType"] or "text/plain", text.words)]
        digest = f"{crc32(attached[0][1].encode()):08x}"
        return Statement(act, (facts.Document("", when, what, digest),), attachments=attached)
    return written(act, what, when, document.narrative(text).prose)


def written(act: Node, what: Concept, when: Moment, prose: str) -> Statement:
    return Statement(
        act, (facts.Document("", when, what, f"{crc32(prose.encode()):08x}"),), prose=prose
    )


def notes(document: Document, act: Node) -> Iterator[Statement]:
    what = document.concept(act / "code" / "translation") or document.concept(act / "code")
    when = document.moment(act / "effectiveTime", act / "author" / "time") or document.when
    yield note(document, act, what or named("Note"), when, act / "text")
