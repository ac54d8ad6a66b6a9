"""The vocabulary in which charts are written. Every time is given in days ago."""

from base64 import b64encode

from app.synthetic import codes
from app.synthetic.elements import HL7, NURSE, PHYSICIAN, US_CORE, Json, hl7, time_before
from app.synthetic.prescribing import Prescribing
from app.synthetic.record import reference
from app.synthetic.results import Results

VISIT_MINUTES = 20

OFFICE = {"system": HL7 + "v3-ActCode", "code": "AMB"}
_INPATIENT = {"system": HL7 + "v3-ActCode", "code": "IMP"}
_NOTE = {
    "system": US_CORE + "CodeSystem/us-core-documentreference-category",
    "code": "clinical-note",
}
_PORTAL = [hl7("v3-ParticipationMode", "ONLINEWRIT")]
_EVENING = 18 * 60 + 40


class Chart(Results, Prescribing):
    def has(self, *problems: Json, since: int) -> None:
        for problem in problems:
            self.add(
                "Condition",
                {
                    "clinicalStatus": hl7("condition-clinical", "active"),
                    "verificationStatus": hl7("condition-ver-status", "confirmed"),
                    "category": [hl7("condition-category", "problem-list-item")],
                    "code": problem,
                    "subject": self.subject,
                    "onsetDateTime": self.day(since),
                },
            )

    def diagnosed(self, *problems: Json) -> bool:
        """Whether any of these is on the problem list."""
        return any(
            r["resourceType"] == "Condition" and r["code"] in problems for r in self.resources
        )

    def allergic(self, substance: Json, category: str, reaction: Json) -> None:
        self.add(
            "AllergyIntolerance",
            {
                "clinicalStatus": hl7("allergyintolerance-clinical", "active"),
                "verificationStatus": hl7("allergyintolerance-verification", "confirmed"),
                "category": [category],
                "criticality": "low",
                "code": substance,
                "patient": self.subject,
                "recordedDate": self.day(self.person.age * 120),
                "reaction": [{"manifestation": [reaction], "severity": "mild"}],
            },
        )

    def visit(
        self,
        ago: int,
        kind: Json = codes.FOLLOW_UP,
        *,
        reason: Json | None = None,
        pressure: tuple[int, int] | None = None,
    ) -> None:
        """An office visit, at which an adult's blood pressure is taken."""
        self.attended(ago, kind, reason)
        if self.person.age >= 18:
            self.pressure(ago, pressure)

    def attended(self, ago: int, kind: Json, reason: Json | None = None) -> None:
        visit = self._encounter(OFFICE, kind, self.time(ago), self.time(ago, VISIT_MINUTES))
        if reason:
            visit["reasonCode"] = [reason]
        self.during[ago] = {"subject": self.subject, "encounter": reference(visit)}

    def hospital_stay(self, admitted: int, discharged: int, reason: Json) -> None:
        start, end = self.time(admitted), self.time(discharged)
        stay = self._encounter(_INPATIENT, codes.HOSPITAL_STAY, start, end)
        stay["reasonCode"] = [reason]
        stay["hospitalization"] = {"dischargeDisposition": hl7("discharge-disposition", "home")}
        self.during[discharged] = {"subject": self.subject, "encounter": reference(stay)}

    def vaccinated(self, vaccine: Json, *doses_ago: int) -> None:
        for ago in doses_ago:
            self.add(
                "Immunization",
                {
                    "status": "completed",
                    "vaccineCode": vaccine,
                    "patient": self.subject,
                    "occurrenceDateTime": self.day(ago),
                    "primarySource": ago in self.during,
                },
            )

    def underwent(self, ago: int, procedure: Json, status: str = "completed") -> None:
        fields = {"status": status, "code": procedure, **self.about(ago)}
        self.add("Procedure", {**fields, "performedDateTime": self.day(ago)})

    def enters_hospice(self, ago: int) -> None:
        self.has(codes.PALLIATIVE_CARE, since=ago)
        self.underwent(ago, codes.HOSPICE_CARE, "in-progress")

    def ordered(self, ago: int, test: Json, status: str = "active") -> None:
        self.add(
            "ServiceRequest",
            {
                "status": status,
                "intent": "order",
                "priority": "routine",
                "code": test,
                **self.about(ago),
                "authoredOn": self.time(ago, 5),
                "requester": PHYSICIAN,
            },
        )

    def writes(self, ago: int, text: str, *, reply: str = "") -> None:
        """An evening portal message from the patient, and any reply from the nurse the next day."""
        sent = time_before(self.today, ago, _EVENING)
        message = self._message(sent, self.subject, PHYSICIAN, text)
        if reply:
            answer = self._message(self.time(ago - 1), NURSE, self.subject, reply)
            answer["inResponseTo"] = [reference(message)]

    def note(self, ago: int, text: str, kind: Json = codes.PROGRESS_NOTE) -> None:
        data = b64encode(text.encode()).decode()
        note = self.add(
            "DocumentReference",
            {
                "status": "current",
                "type": kind,
                "category": [{"coding": [_NOTE]}],
                "subject": self.subject,
                "date": self.time(ago, VISIT_MINUTES),
                "content": [{"attachment": {"contentType": "text/plain", "data": data}}],
            },
        )
        if ago in self.during:
            note["context"] = {"encounter": [self.during[ago]["encounter"]]}

    def booked(
        self, days_ahead: int, minute_of_day: int, kind: Json, clinician: Json, *reasons: Json
    ) -> None:
        appointment = self.add(
            "Appointment",
            {
                "status": "booked",
                "serviceType": [kind],
                "description": kind["text"],
                "start": time_before(self.today, -days_ahead, minute_of_day),
                "end": time_before(self.today, -days_ahead, minute_of_day + VISIT_MINUTES),
                "created": self.day(self.weekday(self.dice.whole(5, 60))),
                "participant": [
                    {"actor": self.subject, "status": "accepted"},
                    {"actor": clinician, "status": "accepted"},
                ],
            },
        )
        if reasons:
            appointment["reasonCode"] = list(reasons)

    def _encounter(self, setting: Json, kind: Json, start: str, end: str) -> Json:
        return self.add(
            "Encounter",
            {
                "status": "finished",
                "class": setting,
                "type": [kind],
                "subject": self.subject,
                "period": {"start": start, "end": end},
            },
        )

    def _message(self, sent: str, sender: Json, recipient: Json, text: str) -> Json:
        return self.add(
            "Communication",
            {
                "status": "completed",
                "medium": _PORTAL,
                "subject": self.subject,
                "sent": sent,
                "sender": sender,
                "recipient": [recipient],
                "payload": [{"contentString": text}],
            },
        )
