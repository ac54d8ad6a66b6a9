"""Where training stands, as the window and the command line both say it."""

from app.training.course import Course, Part
from engine.dates import spell


def standing(now: Course, part: Part) -> str:
    down = "  ·  The EHR is down" * now.is_ehr_down
    return f"Day {now.day}, {now.today:%a} {spell(now.today)}  ·  You are the {part}{down}"
