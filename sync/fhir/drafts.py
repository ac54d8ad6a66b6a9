"""An approval as FHIR: a resource for each step and one note, each with its Provenance."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from uuid import uuid4

import msgspec
from msgspec.structs import replace

from engine.cards.chart_notes import signed
from engine.cards.outcomes import DecisionCandidate, Outcome
from engine.cards.sharing import Shared
from engine.cards.writes import Claim, Route, Write
from engine.dates import spell
from engine.facts import Patient, Slot, Visit
from engine.findings.steps import DRUG_VERBS, Step, Verb
from engine.findings.verdicts import Tier
from sync.fhir.abilities import NOTE
from sync.fhir.systems import ACTION_SYSTEM, ADDRESSES, DECISION_EXTENSION, SYNTHETIC_TAG
from sync.profiles import NoteForm

Json = dict[str, Any]

_PRIORITIES = {Tier.CRITICAL: "stat", Tier.URGENT: "urgent"}
_PROGRESS_NOTE = {"system": ADDRESSES["loinc"], "code": "11506-3", "display": "Progress note"}
_AUTHOR = {
    "system": "http://terminology.hl7.org/CodeSystem/provenance-participant-type",
    "code": "author",
}


@dataclass(frozen=True)
class Drafter:
    card: Outcome | None
    patient: Patient
    approver: str
    at: datetime

    def for_step(
        self, step: Step, tier: Tier, due_in_days: int, reason: str, about: str = ""
    ) -> Write:
        """Without a card, `about` names the action so that only one workstation can send it."""
        opens = self.at.date() + timedelta(step.after_days)
        due = opens + timedelta(step.days_allowed(due_in_days))
        priority = _PRIORITIES.get(tier, "routine")
        if step.verb is Verb.TELL:
            write = self._message(step)
        else:
            draft = self._order if step.verb in (Verb.TEST, Verb.REFER) else self._task
            write = draft(step, priority, opens, due, reason)
            # With a card, the findings stand above the list and give the reasons.
            terms = f"{step.owner}; {self._timing(priority, opens, due)}"
            write = replace(write, entry=f"{step} ({terms}){'' if self.card else f'. {reason}'}")
        if isinstance(self.card, DecisionCandidate) and not about:
            what = " ".join(sorted(step.targets)) or step.proposed_as or str(step)
            action = f"{step.verb} {what} {step.after_days}"
            return replace(write, claims=(Claim(self.card.finding_behind(step).key, action),))
        return replace(write, claims=(Claim("", about),) if about else ())

    def _order(self, step: Step, priority: str, opens: date, due: date, reason: str) -> Write:
        system, _, code = step.code.partition(":")
        name = step.text.removeprefix("Order ")
        coding = {"coding": [{"system": ADDRESSES[system], "code": code}]} if code else {}
        order = {
            "resourceType": "ServiceRequest",
            "status": "active",
            "intent": "order",
            "priority": priority,
            "code": coding | {"text": name},
            "subject": self._subject,
            "authoredOn": self._now,
            "occurrencePeriod": {"start": opens.isoformat(), "end": due.isoformat()},
            "requester": self._author,
            "reasonCode": [{"text": reason}],
            **({"note": [{"text": step.detail}]} if step.detail else {}),
        }
        title = "Referral" if step.verb is Verb.REFER else "Order"
        return self._write(order, title, f"{step}\n{self._terms(priority, opens, due, reason)}")

    def _task(self, step: Step, priority: str, opens: date, due: date, reason: str) -> Write:
        text = str(step)
        if step.verb in DRUG_VERBS:
            text = f"{text.removesuffix('.')}. This task does not itself change the prescription."
        task = {
            "resourceType": "Task",
            "status": "requested",
            "intent": "order",
            "priority": priority,
            "description": text,
            "for": self._subject,
            "authoredOn": self._now,
            "requester": self._author,
            "performerType": [{"text": str(step.owner)}],
            "reasonCode": {"text": reason},
            "restriction": {"period": {"start": opens.isoformat(), "end": due.isoformat()}},
        }
        title = f"Task for the {step.owner}"
        return self._write(task, title, f"{text}\n{self._terms(priority, opens, due, reason)}")

    def _terms(self, priority: str, opens: date, due: date, reason: str) -> str:
        return f"{self._timing(priority.capitalize(), opens, due)}. Reason: {reason}"

    def _timing(self, priority: str, opens: date, due: date) -> str:
        wait = f", not before {spell(opens)}" if opens > self.at.date() else ""
        return f"{priority}{wait}, due {spell(due)}"

    def reply(self, step: Step, sources: Iterable[str]) -> Write:
        """It rests on `sources` rather than on the card, which the patient need not have."""
        write = self._message(step, named := tuple(sources))
        answered = sorted({each for each in named if each.startswith("Communication/")})
        claim = Claim("", f"{answered} {step.detail}")
        return replace(write, claims=(claim,) if answered else ())

    def _message(self, step: Step, sources: Sequence[str] = ()) -> Write:
        message = {
            "resourceType": "Communication",
            "status": "preparation",
            "subject": self._subject,
            "recipient": [self._subject],
            "sender": self._author,
            "payload": [{"contentString": step.detail}],
        }
        title = "Message to the patient, for staff to send"
        write = self._write(message, title, step.detail, sources=sources)
        return replace(write, entry=f"Message the patient: “{' '.join(step.detail.split())}”")

    def booking(self, slot: Slot, reason: str, about: str = "") -> Write:
        starts = slot.starts(self.at.tzinfo)
        if starts is None or slot.minutes <= 0:
            raise ValueError("A slot needs a time and a length")
        start = slot.when.on_the_wall(self.at.tzinfo)
        people = [self._subject, *([{"display": slot.clinician}] if slot.clinician else [])]
        visit = {
            "resourceType": "Appointment",
            "status": "booked",
            "description": reason,
            "start": start.isoformat(timespec="seconds"),
            "end": (start + timedelta(minutes=slot.minutes)).isoformat(timespec="seconds"),
            "slot": [{"reference": slot.source}],
            "created": self._now,
            "participant": [{"actor": each, "status": "accepted"} for each in people],
        }
        whom = f" with {slot.clinician}" if slot.clinician else ""
        when, what = f"{spell(starts.date())} at {starts:%H:%M}{whom}", f"{slot.minutes} minutes"
        write = self._write(visit, "Appointment", f"{when}\n{what}. {reason}")
        claims = (Claim("", about),) if about else ()
        return replace(write, entry=f"Book {when} ({what}). {reason}", claims=claims)

    def note(
        self, body: str, form: NoteForm, visit: Visit | None, author: str, shared: Shared | None
    ) -> Write:
        """`author` is the approver's Practitioner in the EHR, if that is known."""
        id = shared.id if shared else str(uuid4())
        text = self._signed(body, id)
        attachment = {
            "contentType": "text/plain; charset=utf-8",
            "data": base64.b64encode(text.encode()).decode(),
        }
        context: Json = {"encounter": [{"reference": visit.source}]} if visit else {}
        if form.needs_period:
            context["period"] = {"start": self._now, "end": self._now}
        note = {
            "resourceType": NOTE,
            **_telling(shared),
            "status": "current",
            "docStatus": form.status,
            "type": {"coding": [_PROGRESS_NOTE], "text": "Panel review note"},
            "subject": self._subject,
            "date": self._now,
            "author": [self._author | ({"reference": author} if author else {})],
            "content": [{"attachment": attachment}],
            **({"context": context} if context else {}),
        }
        kind = "Note" if form.status == "final" else "Unsigned note"
        title = f"{kind} on the visit of {visit.when}" if visit else f"{kind} in the chart"
        claims = tuple(map(Claim, sorted(shared.keys))) if shared else ()
        return replace(self._write(note, title, text, id), route=Route.NOTE, claims=claims)

    def sheet(self, title: str, body: str, covers: Iterable[Write]) -> Write:
        id, covered = str(uuid4()), tuple(each.id for each in covers)
        return Write(
            id, Route.BY_HAND, title, self._signed(body, id), self.approver, covers=covered
        )

    def status(self, text: str, shared: Shared) -> Write:
        task = {
            "resourceType": "Task",
            **_telling(shared),
            # Finished from the start, so that it is on nobody's list.
            "status": "completed",
            "intent": "plan",
            "code": {"text": "Decision made in Praxis"},
            "description": text,
            "for": self._subject,
            "authoredOn": self._now,
            "requester": self._author,
        }
        write = self._write(task, "Status for other workstations", text, shared.id)
        return replace(write, route=Route.STATUS)

    def _signed(self, body: str, id: str) -> str:
        return signed(body, self.patient, self.approver, self.at.date(), id)

    def _write(
        self, resource: Json, title: str, text: str, id: str = "", sources: Sequence[str] = ()
    ) -> Write:
        id = id or str(uuid4())
        tags = [SYNTHETIC_TAG] if self.patient.synthetic else []
        resource["identifier"] = [{"system": ACTION_SYSTEM, "value": id}]
        if tags:
            resource["meta"] = {"tag": tags}
        evidence = self.card.evidence if isinstance(self.card, DecisionCandidate) else ()
        # Sources are named, not linked: a server may refuse a link to a record it does not hold.
        named = dict.fromkeys(sources or (each.source for each in evidence))
        entities = [{"role": "source", "what": {"display": source}} for source in named]
        why = f"Approval of Praxis card {self.card.id}" if self.card else "Approval in Praxis"
        provenance = {
            "resourceType": "Provenance",
            # Provenance has no identifier, so a tag is what keeps it from being created twice.
            "meta": {"tag": [*tags, {"system": ACTION_SYSTEM, "code": id}]},
            "target": [{"reference": f"urn:uuid:{id}"}],
            "recorded": self._now,
            "reason": [{"text": why}],
            "agent": [{"type": {"coding": [_AUTHOR]}, "who": self._author}],
            **({"entity": entities} if entities else {}),
        }
        content, origin = msgspec.json.encode(resource), msgspec.json.encode(provenance)
        kind = resource["resourceType"]
        return Write(id, Route.RESOURCE, title, text, self.approver, kind, content, origin)

    @property
    def _subject(self) -> Json:
        return {"reference": self.patient.source, "display": self.patient.name}

    @property
    def _author(self) -> Json:
        return {"display": self.approver}

    @property
    def _now(self) -> str:
        return self.at.isoformat(timespec="seconds")


def _telling(shared: Shared | None) -> Json:
    extension = shared and {"url": DECISION_EXTENSION, "valueString": shared.encode()}
    return {"extension": [extension]} if extension else {}
