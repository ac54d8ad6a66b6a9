"""One patient's resources, with their ids and dates. Every time is given in days ago."""

from datetime import date, timedelta

from app.synthetic.body import Body
from app.synthetic.dice import Dice
from app.synthetic.elements import META, Json, day_before, time_before
from app.synthetic.people import Person, birth_date, demographics
from engine.dates import age_on

YEAR = 365


def patient_id(number: int) -> str:
    return f"p{number}"


def reference(resource: Json) -> Json:
    return {"reference": f"{resource['resourceType']}/{resource['id']}"}


class Record:
    def __init__(self, number: int, person: Person, today: date, dice: Dice) -> None:
        self.person = person
        self.today = today
        self.dice = dice
        self.born = birth_date(person, today, dice)
        self.body = Body(person, dice)
        self.patient: Json = {
            "resourceType": "Patient",
            "id": patient_id(number),
            "meta": META,
            **demographics(person, number, self.born),
        }
        self.subject = reference(self.patient)
        self.resources = [self.patient]
        self.fills: list[Json] = []
        # The encounter of each day that had one, as the field that points to it.
        self.during: dict[int, Json] = {}
        self._minute = 8 * 60 + 20 * dice.whole(0, 22)

    def add(self, kind: str, fields: Json) -> Json:
        own_id = f"{self.patient['id']}-{len(self.resources)}"
        resource = {"resourceType": kind, "id": own_id, "meta": META, **fields}
        self.resources.append(resource)
        return resource

    def about(self, ago: int) -> Json:
        """The fields that tie a resource to the patient, and to that day's visit if any."""
        return self.during.get(ago) or {"subject": self.subject}

    def day(self, ago: int) -> str:
        return day_before(self.today, ago)

    def time(self, ago: int, minutes_later: int = 0) -> str:
        """A time in office hours."""
        return time_before(self.today, ago, self._minute + minutes_later)

    def age(self, ago: int) -> int:
        return age_on(self.today - timedelta(ago), self.born)

    def weekday(self, ago: int) -> int:
        """That day, or the Friday before it when the office was closed."""
        return ago + max(0, (self.today.weekday() - ago) % 7 - 4)
