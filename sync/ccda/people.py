"""The patient whom a document is about."""

from engine.dates import UNDATED
from engine.facts import NOTHING, Patient, Sex
from sync.ccda.document import Document
from sync.ccda.nodes import ABSENT, Node
from sync.fhir.contacts import Address
from sync.sources import identified
from sync.values import SEXES

_SEXES = SEXES | {"248152002": Sex.FEMALE, "248153007": Sex.MALE}
# Social Security, driving licenses, Medicare and the like are numbered under this OID.
_GOVERNMENT = "urn:oid:2.16.840.1.113883.4."
BIRTH_SEX = "76689-9"


def patient_of(document: Document) -> Patient:
    root = document.root
    if len(root.all("recordTarget")) > 1:
        raise ValueError("It is about more than one patient")
    role = root / "recordTarget" / "patientRole"
    person = role / "patient"
    identifiers = [*filter(None, map(_identifier, role.all("id")))]
    local = (each for each in identifiers if not each.startswith(_GOVERNMENT))
    name = min(person.all("name"), key=_is_former, default=ABSENT)
    if not (identifiers or name.words):
        raise ValueError("It names no patient")
    born = document.moment(person / "birthTime").without_time
    died = document.moment(person / "deceasedTime")
    is_dead = (person / "deceasedInd")["value"].lower() in ("true", "1")
    contacts = [each["value"] for each in role.all("telecom") if each["use"] not in ("BAD", "OLD")]
    patient = Patient(
        "",
        born,
        NOTHING,
        id="",
        name=_spell(name),
        sex=_sex(root, person),
        died=died if died and died.last_day >= born.day else UNDATED if is_dead else None,
        mrn=next(local, "").rpartition("|")[2],
        phone=_contact(contacts, "tel:"),
        email=_contact(contacts, "mailto:"),
        race=NOTHING.merged(*map(document.concept, person.all("raceCode"))),
        identifiers=(*identifiers,),
        address=_address(role),
    )
    return identified(patient)


def _identifier(id: Node) -> str:
    root, extension = id["root"], id["extension"]
    if id["nullFlavor"] or not (extension or "-" in root):
        return ""  # An OID alone names the authority, which all its patients share.
    if not extension:
        return f"|{root}"
    return f"{'urn:uuid:' if '-' in root else 'urn:oid:' if root else ''}{root}|{extension}"


def _is_former(name: Node) -> tuple[bool, bool]:
    return (name / "validTime" / "high")["value"] != "", "L" not in name["use"].split()


def _spell(name: Node) -> str:
    """Without nicknames ("CL"), and without a birth name ("BR") where there is another."""
    given = [each.words for each in name.all("given") if each["qualifier"] != "CL"]
    families = name.all("family")
    family = [each.words for each in families if each["qualifier"] != "BR" or len(families) == 1]
    return " ".join(filter(None, (*given, *family))) or name.words


def _sex(root: Node, person: Node) -> Sex:
    """Formulas and screening follow sex at birth, where the record gives it."""
    codes = () if root.element is None else root.element.iter("{*}code")
    at_birth = (Node(each.getparent()) / "value" for each in codes if each.get("code") == BIRTH_SEX)
    stated = (each["code"].lower() for each in (*at_birth, person / "administrativeGenderCode"))
    return next((_SEXES[code] for code in stated if code in _SEXES), Sex.UNKNOWN)


def _contact(contacts: list[str], scheme: str) -> str:
    return next(
        (each[len(scheme) :].strip() for each in contacts if each.lower().startswith(scheme)), ""
    )


def _address(role: Node) -> tuple[str, ...]:
    current = (each for each in role.all("addr") if each["use"] not in ("BAD", "OLD"))
    home = min(current, key=lambda each: not each["use"].startswith("H"), default=ABSENT)
    return Address(
        line=(*filter(None, (each.words for each in home.all("streetAddressLine"))),),
        city=(home / "city").words,
        state=(home / "state").words,
        postal_code=(home / "postalCode").words,
    ).lines
