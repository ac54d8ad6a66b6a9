"""How a patient is found by what someone types."""

from engine.dates import Moment
from engine.text import plain

_MOST_WORDS = 8


def searchable(name: str, mrn: str, id: str, born: Moment) -> str:
    day = born.day
    return plain(f" {name} {mrn} {id} {day} {day.month:02}/{day.day:02}/{day.year} {born}")


def search_words(text: str) -> list[str]:
    return plain(text.replace(",", " ")).split()[:_MOST_WORDS]
