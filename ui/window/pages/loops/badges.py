"""The word and icon for each state of a loop."""

from engine.loops.states import State
from ui.window.kit.icons import Badge

STATES = {
    State.EMERGENCY: Badge("Emergency", "siren", "critical"),
    State.QUESTION: Badge("Question", "circle-question-mark", "urgent"),
    State.TO_DO: Badge("To do", "circle-arrow-right", "accent"),
    State.BLOCKED: Badge("Blocked", "circle-slash", "urgent"),
    State.WAITING: Badge("Waiting", "clock", "muted"),
    State.BOOKED: Badge("Booked", "calendar-check", "good"),
    State.CLOSED: Badge("Closed", "circle-check", "good"),
    State.ENDED: Badge("Ended", "circle-minus", "muted"),
}
