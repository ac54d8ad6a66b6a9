"""Who may be contacted about a patient, from the records that say so."""

from collections.abc import Sequence

from msgspec.structs import replace

from engine.facts import AnyFact, Consent, Patient, Proxy, Relative

MAY_HAVE_OPTED_OUT = "A record that could not be read may be an opt-out"


def with_wishes(patient: Patient, facts: Sequence[AnyFact], *, unread: bool) -> Patient:
    """The patient with their opt-out and their best proxy. `facts` run from oldest to newest."""
    wishes = [fact for fact in facts if type(fact) is Consent]
    relatives = [fact for fact in facts if type(fact) is Relative]
    unread = unread or patient.wishes_unread
    if not (wishes or relatives or unread):
        return patient
    people = [_asked(each.person, each.source, wishes) for each in relatives]
    if patient.proxy:
        people.append(_asked(patient.proxy, "", wishes))
    return replace(
        patient,
        # An opt-out stands until its own record is withdrawn.
        opted_out=patient.opted_out or any(not (each.permits or each.people) for each in wishes),
        wishes_unread=unread,
        proxy=max(people, key=lambda p: (p.acts_for, p.consented, bool(p.phone)), default=None),
    )


def _asked(person: Proxy, source: str, wishes: Sequence[Consent]) -> Proxy:
    """A refusal outweighs any consent."""
    names = {source, person.name.casefold()} - {""}
    about = [each for each in wishes if names.intersection(each.people)]
    if not about:
        return person
    consented = all(each.permits for each in about)
    # It ends with the relationship, if that ends first.
    ends = min(about[-1].ends, person.consent_ends, key=lambda end: end.last_day)
    return replace(person, consented=consented, consent_ends=ends)
