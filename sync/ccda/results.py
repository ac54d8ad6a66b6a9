"""Results, vital signs and social history."""

from collections.abc import Iterator
from math import isfinite

from engine.dates import Moment
from engine.facts import NOTHING, Concept, Report, Result
from sync.ccda.document import Document, acts_in, follows, related, status_of, took_place
from sync.ccda.entries import Statement
from sync.ccda.nodes import ABSENT, Node
from sync.ccda.people import BIRTH_SEX
from sync.fhir.elements import named
from sync.results import amount_in, flags_of, split_pressure, with_specimen
from sync.values import parse_range

_SMOKING_STATUS = Concept(("loinc:72166-2",), ("Tobacco smoking status",))
_UNITS, _COMMENT = "246514001", "48767-8"
_LONGEST_ANSWER = 300


def results(document: Document, act: Node) -> Iterator[Statement]:
    """A panel is also a report, which is how a mammogram or a stool test is known to be done."""
    parts = [*observations(document, act)]
    yield from parts
    if act.name != "organizer" or not (what := document.concept(act / "code")):
        return
    done = [each for each in parts if each.holds]
    values = (each.act / "value" for each in done)
    prose = "\n".join(document.narrative(each).prose for each in values if each.type == "ED")
    when = done[0].facts[0].when if done else document.moment(act / "effectiveTime")
    if done or not took_place(act) or (not parts and status_of(act) == "completed"):
        yield Statement(act, (Report("", when, what, named(prose)),), took_place(act), prose)


def observations(document: Document, act: Node, panel: Node = ABSENT) -> Iterator[Statement]:
    if act.name == "organizer":
        for each in acts_in(act, *act.all("component")):
            yield from observations(document, each, act)
    elif act.name == "observation" and (act / "code")["code"] != BIRTH_SEX:
        time = act / "effectiveTime"
        when = document.moment(
            time, time / "high", panel / "effectiveTime", panel / "effectiveTime" / "high"
        )
        result = _result(document, act, panel, when)
        is_pending = status_of(act) == "active" and result.value is None and not result.answer
        holds = took_place(act) and (not panel or took_place(panel)) and not is_pending
        if result.what or result.value is not None:
            yield Statement(act, split_pressure(result) or (result,), holds)
        for each in related(act, "COMP"):  # Such as the questions of a questionnaire.
            if follows(each, "4.86", "4.2", "4.27"):
                yield from observations(document, each, act)


def _result(document: Document, act: Node, panel: Node, when: Moment) -> Result:
    comparator, value, unit, flag, answer = _value(document, act / "value")
    remarks = {(each / "code")["code"]: each for each in related(act)}
    if not unit and (stated := remarks.get(_UNITS, ABSENT) / "value"):
        unit = stated["code"] or stated.words
    # Before version 2, a smoking status was an assertion with no code of its own.
    what = _SMOKING_STATUS if follows(act, "4.78") else document.concept(act / "code")
    specimens = (
        each / "specimen" / "specimenRole" / "specimenPlayingEntity" for each in (act, panel)
    )
    specimen = " ".join(
        (each / "code")["displayName"] or (each / "name").words for each in specimens
    )
    flags = (each["code"] or document.concept(each).name for each in act.all("interpretationCode"))
    low, high = _normal_limits(document, act, unit)
    return Result(
        "",
        when,
        with_specimen(what, specimen, document.concept(panel / "code").name),
        value,
        unit,
        comparator,
        answer,
        flags=flags_of((flag, *flags)),
        low=low,
        high=high,
        note=document.words(remarks.get(_COMMENT, ABSENT) / "text"),
        preliminary=status_of(act) == "active",
    )


def _value(document: Document, value: Node) -> tuple[str, float | None, str, str, Concept]:
    """The comparator, number, unit, flag and answer, whichever type they came as."""
    (low, low_unit), (high, high_unit) = quantity(value / "low"), quantity(value / "high")
    if low is not None or high is not None:
        if low == high:
            return "", low, low_unit, "", NOTHING
        if low and high is not None:
            return "", None, "", "", named(f"{low:g} - {high:g} {high_unit}")
        sign, end = (">", value / "low") if high is None else ("<", value / "high")
        sign += "" if end["inclusive"] == "false" else "="
        return sign, low if high is None else high, high_unit or low_unit, "", NOTHING
    if value.type == "BL" and value["value"]:
        return "", None, "", "", named("Yes" if value["value"] == "true" else "No")
    if value.type in ("TS", "IVL_TS"):
        return "", None, "", "", named(document.moment(value).iso)
    number, unit = quantity(value)
    if number is not None:
        return "", number, unit, "", NOTHING
    answer = document.concept(value) or named(
        (value["value"] or document.words(value))[:_LONGEST_ANSWER]
    )
    amount = amount_in(answer.name, unit)
    says_more = amount.value is None or amount.remark or answer.codes
    return *amount[:4], answer if says_more else NOTHING


def quantity(node: Node) -> tuple[float | None, str]:
    """A unit that is not UCUM comes in a translation. The unit "1" is no unit."""
    for each in (node, *node.all("translation")):
        try:
            number = float(each["value"])
        except ValueError:
            continue
        own = each["unit"] if each["unit"] != "1" else ""
        other = node / "translation"
        is_same = other["value"] in ("", each["value"])
        unit = own or ((other["code"] or (other / "originalText").words) if is_same else "")
        if isfinite(number):
            return number, unit
    return None, node["unit"]


def _normal_limits(document: Document, act: Node, unit: str) -> tuple[float | None, float | None]:
    ranges = (each / "observationRange" for each in act.all("referenceRange"))
    normal = next((r for r in ranges if (r / "interpretationCode")["code"] in ("", "N")), ABSENT)
    value = normal / "value"
    (low, low_unit), (high, high_unit) = quantity(value / "low"), quantity(value / "high")
    if low is None and high is None:
        return parse_range(value.words or document.words(normal / "text"))
    is_comparable = {low_unit.lower(), high_unit.lower()} <= {unit.lower(), ""}
    return (low, high) if is_comparable else (None, None)
