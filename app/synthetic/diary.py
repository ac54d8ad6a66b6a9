"""The appointment book: a full day today, thinner weeks ahead, and some slots kept free."""

from collections.abc import Iterator
from datetime import date

from app.synthetic import codes
from app.synthetic.chart import VISIT_MINUTES, Chart
from app.synthetic.elements import CLINICIANS, META, NURSE, Json, time_before

_SLOTS = (*range(8 * 60 + 20, 12 * 60, VISIT_MINUTES), *range(13 * 60, 16 * 60, VISIT_MINUTES))
_KEPT_FREE = (9 * 60 + 40, 11 * 60 + 20, 14 * 60 + 20, 15 * 60 + 40)
_BOOKABLE = [minute for minute in _SLOTS if minute not in _KEPT_FREE]
_NURSE_SLOTS = (8 * 60 + 40, 10 * 60, 13 * 60 + 20, 15 * 60)
_PRESSURE_CHECK = {"text": "Blood pressure check"}
_DAYS_AHEAD = 28
_NOT_SEEN_FOR = 75


def _open_days(today: date) -> list[int]:
    return [day for day in range(1, _DAYS_AHEAD) if (today.weekday() + day) % 7 < 5]


class Diary:
    """Slots are given out in panel order, so a larger panel never moves an earlier booking."""

    def __init__(self, today: date) -> None:
        days = _open_days(today)
        # For each clinician: today, the next three working days, and the weeks after.
        self._free = {
            clinician["display"]: [
                [(day, minute) for day in stretch for minute in _BOOKABLE]
                for stretch in ([0], days[:3], days[3:])
            ]
            for clinician in CLINICIANS
        }
        self._nurse = [(0, minute) for minute in _NURSE_SLOTS]

    def offer(self, chart: Chart) -> None:
        """Books some of the patients who are about due."""
        if min(chart.during) < _NOT_SEEN_FOR:
            return
        dice, (clinician,) = chart.dice, chart.patient["generalPractitioner"]
        problems = [each["code"] for each in chart.resources if each["resourceType"] == "Condition"]
        is_follow_up = problems and len(chart.during) > 2
        chances = (0.5 if is_follow_up else 0.15, 0.12, 0.08)
        for free, chance in zip(self._free[clinician["display"]], chances, strict=True):
            if free and dice.chance(chance):
                slot = free.pop(dice.whole(0, len(free) - 1))
                if is_follow_up:
                    chart.booked(*slot, codes.FOLLOW_UP, clinician, problems[0])
                else:
                    chart.booked(*slot, codes.CHECKUP, clinician)
                return
        if self._nurse and codes.HYPERTENSION in problems:
            chart.booked(*self._nurse.pop(0), _PRESSURE_CHECK, NURSE, codes.HYPERTENSION)


def free_slots(today: date) -> Iterator[Json]:
    """Each clinician's Schedule and its free Slots, which belong to no patient."""
    for number, clinician in enumerate(CLINICIANS, 1):
        id = f"schedule-{number}"
        yield {"resourceType": "Schedule", "id": id, "meta": META, "actor": [clinician]}
        for day in _open_days(today):
            for minute in _KEPT_FREE[(day + number) % 2 :: 2]:
                start = time_before(today, -day, minute)
                yield {
                    "resourceType": "Slot",
                    "id": f"slot-{number}-{start[:10]}-{minute}",
                    "meta": META,
                    "schedule": {"reference": f"Schedule/{id}", **clinician},
                    "status": "free",
                    "start": start,
                    "end": time_before(today, -day, minute + VISIT_MINUTES),
                }
