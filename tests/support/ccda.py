"""C-CDA documents for tests, about the same Sam Tester-p1 as `fhir.patient()`."""

from tests.support.fhir import ago

OIDS = {"loinc": "6.1", "snomed": "6.96", "rxnorm": "6.88", "cvx": "12.292", "icd10": "6.90"}
OIDS |= {"cpt": "6.12"}
CLINIC = "1.2.3.4"
SECTIONS = {
    "problems": "11450-4",
    "medications": "10160-0",
    "allergies": "48765-2",
    "results": "30954-2",
    "vitals": "8716-3",
    "vaccines": "11369-6",
    "procedures": "47519-4",
    "encounters": "46240-8",
    "social": "29762-2",
    "plan": "18776-5",
    "notes": "11506-3",
}


def day(days):
    return ago(days).replace("-", "")


def code(what, tag="code", type=""):
    """From such as "loinc:2823-3 Potassium", from words, or as it is."""
    if what.startswith("<"):
        return what
    system, _, rest = what.partition(":")
    typed = f' xsi:type="{type}"' * bool(type)
    if system not in OIDS:
        return f'<{tag}{typed} nullFlavor="OTH"><originalText>{what}</originalText></{tag}>'
    number, _, name = rest.partition(" ")
    oid = f"2.16.840.1.113883.{OIDS[system]}"
    return f'<{tag}{typed} code="{number}" codeSystem="{oid}" displayName="{name}"/>'


def act(tag, *inside, status="completed", mood="EVN", more=""):
    return f'<{tag} moodCode="{mood}" {more}><statusCode code="{status}"/>{"".join(inside)}</{tag}>'


def at(days):
    return f'<effectiveTime value="{days if isinstance(days, str) else day(days)}"/>'


def period(start, end=None):
    high = f'<high value="{day(end)}"/>' if end is not None else '<high nullFlavor="UNK"/>'
    return f'<effectiveTime xsi:type="IVL_TS"><low value="{day(start)}"/>{high}</effectiveTime>'


def related(type, inside):
    return f'<entryRelationship typeCode="{type}">{inside}</entryRelationship>'


def result(what, value, unit="", when=1, inside="", **how):
    value = (
        value if isinstance(value, str) else f'<value xsi:type="PQ" value="{value}" unit="{unit}"/>'
    )
    return act("observation", code(what), at(when), value, inside, **how)


def panel(*results, what="loinc:51990-0 Basic metabolic panel"):
    return act("organizer", code(what), *(f"<component>{each}</component>" for each in results))


def problem(what, days=1000, ended=None, concern="active", inside="", **how):
    said = act("observation", period(days, ended), code(what, "value", "CD"), inside, **how)
    return act("act", related("SUBJ", said), status=concern)


def allergy(what, ended=None, concern="active", inside="", **how):
    agent = f"<participant><participantRole><playingEntity>{code(what)}"
    agent += "</playingEntity></participantRole></participant>"
    said = act("observation", period(2000, ended), agent, inside, **how)
    return act("act", related("SUBJ", said), status=concern)


def _product(what):
    material = f"<manufacturedMaterial>{code(what)}</manufacturedMaterial>"
    return f"<consumable><manufacturedProduct>{material}</manufacturedProduct></consumable>"


def medication(what, days=10, ended=None, status="active", inside="", **how):
    parts = period(days, ended), _product(what), inside
    return act("substanceAdministration", *parts, status=status, **how)


def vaccine(what, days=30, **how):
    return act("substanceAdministration", at(days), _product(what), **how)


def event(tag, what, days=30, inside="", **how):
    return act(tag, code(what), at(days), inside, **how)


def document(
    days=0,
    *,
    mrn="4417",
    given="Sam",
    family="Tester-p1",
    born="19860314",
    sex="M",
    kind="34133-9",
    keeper=CLINIC,
    narrative="",
    header="",
    **sections,
):
    """Each section is a list of entries, or the words of one that has only narrative."""
    body = "".join(
        f'<component><section><code code="{SECTIONS[name]}"/><title>{name.title()}</title>'
        + (
            f"<text>{entries}</text>"
            if isinstance(entries, str)
            else f"<text>{narrative}</text>" + "".join(f"<entry>{e}</entry>\n" for e in entries)
        )
        + "</section></component>"
        for name, entries in sections.items()
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<ClinicalDocument xmlns="urn:hl7-org:v3" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<code code="{kind}"/><title>Summary</title><effectiveTime value="{day(days)}080000-1000"/>
<recordTarget><patientRole><id root="{CLINIC}" extension="{mrn}"/><patient>
<name><given>{given}</given><family>{family}</family></name>
<administrativeGenderCode code="{sex}"/><birthTime value="{born}"/>
</patient></patientRole></recordTarget>
<custodian><assignedCustodian><representedCustodianOrganization><id root="{keeper}"/>
</representedCustodianOrganization></assignedCustodian></custodian>{header}
<component><structuredBody>{body}</structuredBody></component></ClinicalDocument>"""
