"""Where patients live, how they like to be reached, and who helps them."""

from app.synthetic.chart import Chart
from app.synthetic.dice import Dice
from app.synthetic.elements import Json, hl7
from app.synthetic.people import speaks_spanish
from app.synthetic.record import YEAR, reference

_STREETS = ("Alder", "Birchfield", "Canal", "Dunmore", "Foxglove", "Larkspur", "Quarry", "Tamarack")
_WAYS = ("Street", "Avenue", "Road", "Lane", "Court")
# No such town or ZIP code exists.
_TOWN = {"city": "Praxis Falls", "state": "OH", "postalCode": "00043"}
_HELPERS = (("Nora", "DAUC", "daughter"), ("Paul", "SONC", "son"), ("Renee", "NIECE", "niece"))
_LANGUAGES = {
    code: [{"language": {"coding": [{"system": "urn:ietf:bcp:47", "code": code}], "text": name}}]
    for code, name in (("en", "English"), ("es", "Spanish"))
}
_PRIVACY = {
    "status": "active",
    "scope": hl7("consentscope", "patient-privacy"),
    "policyRule": hl7("v3-ActCode", "OPTIN"),
}


def settle(chart: Chart, number: int, *, may_opt_out: bool) -> None:
    dice, person, patient = Dice(f"household/{number}"), chart.person, chart.patient
    street = f"{dice.whole(2, 980)} {dice.pick(_STREETS)} {dice.pick(_WAYS)}"
    if dice.chance(0.98):
        patient["address"] = [{"use": "home", "line": [street], **_TOWN}]
    if person.age >= 18 and dice.chance(0.7):
        patient["telecom"].append({"system": "email", "value": f"demo{number}@example.org"})
    is_spanish = speaks_spanish(person) and dice.chance(0.35)
    patient["communication"] = _LANGUAGES["es" if is_spanish else "en"]
    if person.age < 18:
        _relative(chart, number, "Dana", "GUARD", "guardian")
    elif person.age >= 74 and dice.chance(0.6):
        helper = _relative(chart, number, *dice.pick(_HELPERS))
        actor = {"role": hl7("v3-ParticipationType", "IRCP"), "reference": reference(helper)}
        if dice.chance(0.8):
            _consent(chart, "Sharing with a caregiver", {"type": "permit", "actor": [actor]})
    elif may_opt_out and dice.chance(0.03):
        _consent(chart, "Reminders and outreach", {"type": "deny"})


def _relative(chart: Chart, number: int, given: str, code: str, relationship: str) -> Json:
    return chart.add(
        "RelatedPerson",
        {
            "patient": chart.subject,
            "relationship": [hl7("v3-RoleCode", code) | {"text": relationship}],
            "name": [{"family": chart.person.family, "given": [given]}],
            "telecom": [{"system": "phone", "value": f"380-555-01{number % 100:02}"}],
        },
    )


def _consent(chart: Chart, about: str, provision: Json) -> None:
    fields = {"category": [{"text": about}], "patient": chart.subject, "provision": provision}
    chart.add("Consent", {**_PRIVACY, **fields, "dateTime": chart.time(YEAR)})
