"""What entries need from the document around them: its narrative, its zone and its keeper."""

import re
from functools import cached_property

from engine.dates import UNDATED, Moment
from engine.facts import Concept
from engine.terminology.analytes import is_loinc
from sync.ccda.nodes import Node
from sync.fhir.systems import short_name
from sync.values import parse_timestamp, zone_of

FORMAT = "C-CDA"

_ACTS = ("act", "observation", "organizer", "substanceAdministration", "procedure", "encounter")
_NULL_FLAVORS = "2.16.840.1.113883.5.1008"
_TEMPLATES = "2.16.840.1.113883.10.20.22."
_LONGEST_NAME = 300
_SAYS_NOTHING = re.compile(
    r"(?:no|not|none|unk|unknown|n/?a|ni|null|other|asked|masked)\b", re.IGNORECASE
)


class Document:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.bad_dates: list[Node] = []
        try:
            self._zone = zone_of((root / "effectiveTime")["value"])
        except ValueError, OverflowError:
            self._zone = ""
        self.when = self.moment(root / "effectiveTime", root / "author" / "time")
        self.title = (root / "title").words or (root / "code")["displayName"] or "Clinical document"
        keeper = root / "custodian" / "assignedCustodian" / "representedCustodianOrganization"
        self.keeper_name = (keeper / "name").words
        own = keeper / "id"
        authority = (root / "recordTarget" / "patientRole" / "id")["root"]
        self.keeper = (
            (own["root"], own["extension"] or self.keeper_name)
            if own["root"]
            else (authority, self.keeper_name)
        )

    @cached_property
    def _narrative(self) -> dict[str, Node]:
        marked = () if self.root.element is None else self.root.element.iterfind(".//*[@ID]")
        return {element.get("ID", ""): Node(element) for element in marked}

    def narrative(self, text: Node) -> Node:
        """The passage that a text refers to, or else the text itself."""
        link = (text / "reference")["value"].removeprefix("#")
        return self._narrative.get(link, text) if link else text

    def words(self, text: Node) -> str:
        return text.words or self.narrative(text).words

    def concept(self, code: Node) -> Concept:
        """With its translations, which are where vendors put the standard code as often as not."""
        codings = [
            each
            for each in (code, *code.all("translation"))
            if not each["nullFlavor"] and each["codeSystem"] != _NULL_FLAVORS
        ]
        codes = (f"{_system(each)}:{each['code']}" for each in codings if each["code"])
        written = self.words(code / "originalText")[:_LONGEST_NAME]
        shown = [each["displayName"] for each in (*codings, code)[: len(codings) + 1]]
        if code["nullFlavor"] not in ("", "OTH") and not codings:
            shown = [name for name in shown if not _SAYS_NOTHING.match(name)]
        # The narrative may point at a whole row, so a code's own name comes first.
        names = (*shown[:1], written, *shown[1:]) if code["code"] else (written, *shown)
        tidy = (" ".join(name.replace("\u200b", "").split()) for name in names)
        return Concept((*dict.fromkeys(codes),), (*dict.fromkeys(filter(None, tidy)),))

    def moment(self, *times: Node) -> Moment:
        """The first of these that is given. Of a period, that is its start."""
        for time in times:
            for point in (time, time / "low", time / "center"):
                if text := point["value"]:
                    try:
                        if moment := parse_timestamp(text, self._zone):
                            return moment
                    except ValueError, OverflowError:
                        self.bad_dates.append(point)
                        return UNDATED
        return UNDATED


def _system(code: Node) -> str:
    oid = code["codeSystem"].removeprefix("urn:oid:")
    if not (oid or code["codeSystemName"]) and is_loinc(f"loinc:{code['code']}"):
        return "loinc"
    return short_name(f"urn:oid:{oid}" if oid[:1].isdigit() else oid or code["codeSystemName"])


def acts_in(*holders: Node) -> list[Node]:
    """The schema allows an entry or a component one statement, but a second must not be lost."""
    return [act for each in holders for name in (*_ACTS, "supply") for act in each.all(name)]


def related(act: Node, *types: str) -> list[Node]:
    links = act.all("entryRelationship")
    return acts_in(*(each for each in links if not types or each["typeCode"] in types))


def follows(act: Node, *templates: str) -> bool:
    """Whether it claims one of these C-CDA templates, given by the end of their OIDs."""
    claimed = {each["root"].removeprefix(_TEMPLATES) for each in act.all("templateId")}
    return not claimed.isdisjoint(templates)


def status_of(act: Node) -> str:
    return (act / "statusCode")["code"].lower()


def is_denied(act: Node) -> bool:
    """It says that this is not so, or it was entered in error."""
    negations = (act["negationInd"].lower(), act["valueNegationInd"].lower())
    return "true" in negations or "1" in negations or status_of(act) in ("nullified", "obsolete")


def took_place(act: Node) -> bool:
    is_event = act["moodCode"].upper() in ("EVN", "")
    return is_event and not is_denied(act) and status_of(act) not in _NOT_DONE


_NOT_DONE = ("aborted", "cancelled", "canceled", "new", "held")


def stated_status(act: Node) -> str:
    """The word in its status observation, which older documents trust over its statusCode."""
    for each in related(act):
        if (each / "code")["code"] == "33999-4":
            value = each / "value"
            return _STATUS_WORDS.get(value["code"], value["displayName"].lower())
    return ""


_STATUS_WORDS = {"55561003": "active", "73425007": "inactive", "413322009": "resolved"}
