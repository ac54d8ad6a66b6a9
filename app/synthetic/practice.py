"""The whole panel, one patient at a time."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

from app.synthetic.care import write_ordinary
from app.synthetic.chart import Chart
from app.synthetic.diary import Diary
from app.synthetic.dice import Dice
from app.synthetic.households import settle
from app.synthetic.inbox import WRITERS, correspond
from app.synthetic.people import someone
from app.synthetic.record import patient_id
from app.synthetic.stories import SCRIPTS
from app.synthetic.stories.followed import FIRST, FOLLOWED
from app.synthetic.stories.script import Script

DEFAULT_PATIENTS = 1200


class Story(NamedTuple):
    patient_id: str
    title: str


STORIES = tuple(Story(patient_id(n), script.title) for n, script in enumerate(SCRIPTS, 1))
_SCRIPTED = dict(enumerate(SCRIPTS, 1)) | dict(enumerate(FOLLOWED, FIRST))


def generate(
    patients: int, seed: int, today: date, stories: Mapping[int, Script] = _SCRIPTED
) -> Iterator[dict[str, Any]]:
    """FHIR R4 resources, each patient's together. They share parts, so copy one to change it.

    Each patient has dice of their own, so the size of the panel changes nobody.
    The stories are the same whatever the seed.
    """
    diary = Diary(today)
    for number in range(1, patients + 1):
        if script := stories.get(number):
            chart = Chart(number, script.person, today, Dice(script.person.family))
            script.write(chart)
        else:
            dice = Dice(f"{seed}/{number}")
            chart = Chart(number, WRITERS.get(number) or someone(dice), today, dice)
            if write_ordinary(chart):
                diary.offer(chart)
                correspond(chart, number)
        settle(chart, number, may_opt_out=script is None)
        yield from chart.resources
        yield from chart.fills
