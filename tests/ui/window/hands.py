"""Finding and pressing what is on screen, by its words."""

from PySide6.QtWidgets import QAbstractButton

from app import pushing
from ui.window.kit.controls import Pressable


def buttons(person):
    found = (person.dialog or person.shell).findChildren(QAbstractButton)
    return {each.text(): each for each in found if each.isVisible()}


def push(person, text):
    buttons(person)[text].click()
    person.wait()


def open_line(person, words):
    lines = (person.dialog or person.shell).findChildren(Pressable)
    person.click(next(p for p in lines if words in p.accessibleName() and p.isVisible()))


def pick(box, words):
    assert box.findText(words) >= 0
    box.setCurrentText(words)


def outbox(person):
    return pushing.items(person.bench.session.workspace)
