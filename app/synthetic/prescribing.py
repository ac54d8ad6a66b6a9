"""The words for writing what a patient takes."""

from app.synthetic.drugs import Drug
from app.synthetic.elements import PHYSICIAN, Json, quantity
from app.synthetic.record import Record, reference

_PHARMACY = [{"actor": {"display": "Canal Street Pharmacy"}}]
# To keep the panel small, only recent orders show their fill.
_FILLS_KEPT_FOR = 30


class Prescribing(Record):
    def takes(self, *drugs: Drug, since: int, renewed: int) -> None:
        """Long-term drugs. Of their yearly orders, the first and the current one are kept."""
        for drug in drugs:
            self.body.responds_to(drug, since)
            first = self._order(drug, since)
            if renewed < since:
                self._end(first, "completed", renewed)
                self._order(drug, renewed)["priorPrescription"] = reference(first)

    def took(self, drug: Drug, since: int, until: int) -> None:
        self.body.responds_to(drug, since, until)
        self._end(self._order(drug, since), "stopped", until)

    def starts(self, drug: Drug, ago: int) -> None:
        self.takes(drug, since=ago, renewed=ago)

    def course(self, drug: Drug, ago: int, days: int) -> None:
        order = self._order(drug, ago, supply=days, refills=0)
        sig = f"{drug.dosage['text']} for {days} days"
        timing = {"repeat": {**drug.dosage["timing"]["repeat"], "boundsDuration": _days(days)}}
        order["dosageInstruction"] = [{**drug.dosage, "text": sig, "timing": timing}]

    def buys(self, drug: Drug, since: int, confirmed: int) -> None:
        """A drug bought over the counter, known only because the patient says so."""
        self.add(
            "MedicationStatement",
            {
                "status": "active",
                "medicationCodeableConcept": drug.code,
                "subject": self.subject,
                "effectivePeriod": {"start": self.day(since)},
                "dateAsserted": self.day(confirmed),
                "informationSource": self.subject,
                "dosage": [drug.dosage],
            },
        )

    def _order(self, drug: Drug, ago: int, supply: int = 90, refills: int = 3) -> Json:
        dispense: Json = {
            "numberOfRepeatsAllowed": refills,
            "expectedSupplyDuration": _days(supply),
        }
        if drug.form:
            product = self.add("Medication", {"code": drug.code, "form": {"text": drug.form}})
            named = {"medicationReference": {**reference(product), "display": drug.code["text"]}}
        else:
            named = {"medicationCodeableConcept": drug.code}
            dispense["quantity"] = {"value": supply * drug.pills_a_day}
        order = self.add(
            "MedicationRequest",
            {
                "status": "active",
                "intent": "order",
                **named,
                **self.about(ago),
                "authoredOn": self.time(ago, 5),
                "requester": PHYSICIAN,
                "dosageInstruction": [drug.dosage],
                "dispenseRequest": dispense,
            },
        )
        if ago <= _FILLS_KEPT_FOR:
            self._fill(order, drug, ago, supply)
        return order

    def _fill(self, order: Json, drug: Drug, ago: int, supply: int) -> None:
        # Its id is the order's, so that no other record's id depends on there being a fill.
        self.fills.append(
            {
                "resourceType": "MedicationDispense",
                "id": f"{order['id']}-fill",
                "meta": order["meta"],
                "status": "completed",
                "medicationCodeableConcept": drug.code,
                "subject": self.subject,
                "performer": _PHARMACY,
                "authorizingPrescription": [reference(order)],
                "daysSupply": _days(supply),
                "whenHandedOver": self.time(ago, 90),
            }
        )

    def _end(self, order: Json, status: str, ago: int) -> None:
        order["status"] = status
        period = {"start": order["authoredOn"], "end": self.time(ago, 5)}
        order["dispenseRequest"]["validityPeriod"] = period


def _days(number: int) -> Json:
    return quantity(number, "days", "d")
