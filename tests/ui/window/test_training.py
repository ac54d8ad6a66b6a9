"""The tour, and training's own pages and bar."""

import pytest

from tests.ui.window.hands import outbox, push
from ui.window.training.tour import STOPS, Tour


def touring(person):
    return next((each for each in person.shell.findChildren(Tour) if each.isVisible()), None)


def test_the_tour_lights_real_parts_and_decides_nothing(morning):
    morning.press("Ctrl+k", *"tour", "Enter")
    for stop in STOPS:
        assert stop.title in morning.reads() and not touring(morning).lit.isEmpty()
        morning.press("a", "Enter")
    assert not touring(morning) and not morning.dialog and not outbox(morning)
    morning.press("F4", "Enter", "Esc", "j")
    assert not touring(morning) and morning.today.list.current.patient.id == "w"


@pytest.mark.slow
def test_the_demo_offers_the_tour_once(person):
    for is_offered in (True, False):
        person.shell.start()
        person.shell.open_demo(patients=3)
        person.wait()
        assert ("New to Praxis?" in person.reads()) is is_offered


@pytest.mark.slow
def test_a_scenario_from_briefing_to_debrief_to_reset(person, training_folder):
    person.shell.open_training()
    person.wait()
    assert "TRAINING" in person.reads() and "training" in person.shell.windowTitle()
    assert "As the physician (you)" in person.reads() and "monitors nobody" not in person.reads()
    person.press("Enter", "a", "Enter")
    person.press("F6", "F6", pause=False)
    person.wait()
    person.press("F2")
    assert "Day 2," in person.reads() and "Potassium 4.9" in person.reads()
    assert "monitors nobody" in person.reads()
    person.press("e")
    assert "From Praxis" in person.reads() and "Hold spironolactone" in person.reads()
    person.press("d")
    assert "The EHR is down" in person.reads()
    push(person, "Reset")
    person.wait()
    assert "Day 1," in person.reads() and "0 of 18 started" in person.reads()
    push(person, "Leave")
    assert "Try the demo" in person.reads()
