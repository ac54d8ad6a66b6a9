"""How a patient is found by what someone types."""

import unicodedata

from engine.dates import Moment

_MOST_WORDS = 8


def plain(text: str) -> str:
    """Without case, accents or apostrophes."""
    letters = text.casefold().replace("'", "").replace("’", "")
    if letters.isascii():
        return letters
    return "".join(
        c for c in unicodedata.normalize("NFKD", letters) if not unicodedata.combining(c)
    )


def searchable(name: str, mrn: str, id: str, born: Moment) -> str:
    day = born.day
    return plain(f" {name} {mrn} {id} {day} {day.month:02}/{day.day:02}/{day.year} {born}")


def search_words(text: str) -> list[str]:
    return plain(text.replace(",", " ")).split()[:_MOST_WORDS]
