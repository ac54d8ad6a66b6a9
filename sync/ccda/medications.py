"""Medications and vaccinations."""

from collections.abc import Iterator

from engine.dates import UNDATED
from engine.facts import Concept, Prescription, Vaccination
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
from sync.ccda.nodes import ABSENT, Node
from sync.ccda.results import quantity
from sync.fhir.elements import named
from sync.fhir.medications import in_days

_FREE_TEXT_SIG, _AS_NEEDED = "76662-6", "precondition"
_HELD = {"suspended", "held", "on hold"}
_FINISHED = {"aborted", "inactive", "resolved", "no longer active", "prior history"}
_FINISHED |= {"discontinued", "stopped"}


def medications(document: Document, act: Node) -> Iterator[Statement]:
    if act.name != "substanceAdministration":  # Discharge medications come wrapped in an act.
        for each in related(act):
            yield from medications(document, each)
        return
    what = _product(document, act)
    times = act.all("effectiveTime")
    rhythm = next((each for each in times if each / "period"), ABSENT)
    period = next((each for each in times if each.type not in ("PIVL_TS", "EIVL_TS")), ABSENT)
    order = next((each for each in related(act) if each.name == "supply"), ABSENT)
    written = document.moment(act / "author" / "time")
    ends = document.moment(period / "high")
    dose, dose_unit = quantity(act / "doseQuantity" / "high" or act / "doseQuantity")
    # Of "every 4 to 6 hours", the most that may be taken.
    every = in_days(*quantity(rhythm / "period" / "low" or rhythm / "period"))
    fills = quantity(order / "repeatNumber")[0]
    reasons = (document.concept(each / "value") for each in related(act, "RSON"))
    status = stated_status(act) or status_of(act)
    prescription = Prescription(
        "",
        document.moment(period) or written,
        what,
        active=_goes_on(document, act, status, period),
        on_hold=status in _HELD,
        ends=ends,
        sig=_sig(document, act),
        route=document.concept(act / "routeCode"),
        dose=dose,
        dose_unit=dose_unit.strip("{}") or (act / "administrationUnitCode")["displayName"].lower(),
        doses_per_day=round(1 / every, 6) if every else None,
        as_needed=any(_is_a_condition(each / "criterion") for each in act.all(_AS_NEEDED)),
        quantity=quantity(order / "quantity")[0],
        refills=int(fills) - 1
        if fills and 0 < fills < 1000
        else None,  # CDA counts the first fill.
        reasons=(*filter(None, reasons),),
        affirmed=written,
    )
    is_untaken = is_denied(act) or says_none(what) or status_of(act) in ("cancelled", "new")
    yield Statement(act, (prescription,), not is_untaken)


def _goes_on(document: Document, act: Node, status: str, period: Node) -> bool:
    if status != "completed":
        return status not in _FINISHED | _HELD
    if ends := document.moment(period / "high"):
        return ends.last_day > document.when.day > UNDATED.day
    cells = document.narrative(act / "text").all("td")
    if any(cell.words.lower() in _FINISHED for cell in cells):
        return False
    # Some EHRs call every entry "completed", meaning the writing of it. Overlooking a drug is the
    # worse mistake, so it is believed only in a list that also has active entries.
    return not period["value"] and not _has_active_entries(act.around("section"))


def _has_active_entries(section: Node) -> bool:
    return section.has("{*}entry/{*}substanceAdministration/{*}statusCode[@code='active']")


def _product(document: Document, act: Node) -> Concept:
    product = act / "consumable" / "manufacturedProduct"
    material = product / "manufacturedMaterial" or product / "manufacturedLabeledDrug"
    what = document.concept(material / "code")
    if not what.names:
        what = what.merged(named((material / "name").words))
    return what or _in_narrative(document, act)


def _in_narrative(document: Document, act: Node) -> Concept:
    words = document.words(act / "text")
    return Concept() if words.lower().startswith("no info") else named(words[:300])


def _sig(document: Document, act: Node) -> str:
    inside = related(act)
    sigs = [each for each in inside if (each / "code")["code"] == _FREE_TEXT_SIG]
    # The entry's own text is often its whole row in the table, so it comes last.
    said = (*sigs, *(each for each in inside if follows(each, "4.20")), act)
    texts = (document.narrative(each / "text") for each in said)
    return next((text.words for text in texts if text.name != "tr" and text.words), "")


def _is_a_condition(criterion: Node) -> bool:
    """Some EHRs send an empty precondition on every drug."""
    value = criterion / "value"
    is_named = value["code"] or value.words or (criterion / "text").words or value / "originalText"
    return bool(is_named) or value["nullFlavor"] in ("NI", "UNK")


def vaccinations(document: Document, act: Node) -> Iterator[Statement]:
    if act.name == "substanceAdministration":
        dose = Vaccination("", document.moment(act / "effectiveTime"), _product(document, act))
        yield Statement(act, (dose,), took_place(act) and not says_none(dose.what))
