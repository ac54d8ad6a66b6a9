"""Code systems, under the addresses that FHIR gives them and the short names that facts use."""

ADDRESSES = {
    "loinc": "http://loinc.org",
    "snomed": "http://snomed.info/sct",
    "rxnorm": "http://www.nlm.nih.gov/research/umls/rxnorm",
    "ndc": "http://hl7.org/fhir/sid/ndc",
    "icd10": "http://hl7.org/fhir/sid/icd-10-cm",
    "icd9": "http://hl7.org/fhir/sid/icd-9-cm",
    "cvx": "http://hl7.org/fhir/sid/cvx",
    "cpt": "http://www.ama-assn.org/go/cpt",
    "hcpcs": "http://www.cms.gov/Medicare/Coding/HCPCSReleaseCodeSets",
}

_OTHER_ADDRESSES = {
    "LOINC": "loinc",
    "http://www.loinc.org": "loinc",
    "RxNorm": "rxnorm",
    "urn:oid:2.16.840.1.113883.6.1": "loinc",
    "urn:oid:2.16.840.1.113883.6.96": "snomed",
    "http://snomed.info/sct/731000124108": "snomed",
    "urn:oid:2.16.840.1.113883.6.88": "rxnorm",
    "urn:oid:2.16.840.1.113883.6.69": "ndc",
    "urn:oid:2.16.840.1.113883.6.90": "icd10",
    "http://hl7.org/fhir/sid/icd-10": "icd10",
    "urn:oid:2.16.840.1.113883.6.103": "icd9",
    "http://hl7.org/fhir/sid/icd-9": "icd9",
    "http://hl7.org/fhir/sid/icd-9-cm/diagnosis": "icd9",
    "urn:oid:2.16.840.1.113883.12.292": "cvx",
    "urn:oid:2.16.840.1.113883.6.12": "cpt",
    "urn:oid:2.16.840.1.113883.6.285": "hcpcs",
    "http://bluebutton.cms.gov/resources/codesystem/hcpcs": "hcpcs",
}

SYNTHETIC_TAG = {"system": "urn:praxis:tag", "code": "synthetic", "display": "Synthetic data"}

# The identifier system on everything Praxis writes, by which it knows its own work again.
ACTION_SYSTEM = "urn:praxis:action"
# The identifier system for names that every workstation gives to the same action.
CLAIM_SYSTEM = "urn:praxis:claim"
# The extension that tells other workstations what was decided.
DECISION_EXTENSION = "urn:praxis:decision"


def _plain(address: str) -> str:
    return address.strip().lower().replace("https://", "http://").rstrip("/")


_SHORT_NAMES = {
    _plain(address): name
    for address, name in (_OTHER_ADDRESSES | {v: k for k, v in ADDRESSES.items()}).items()
}


def short_name(address: str) -> str:
    """The short name of a standard code system; any other system keeps its address."""
    return _SHORT_NAMES.get(_plain(address), address)
