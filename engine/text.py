"""Small things done to words: plurals, lists, capitals, excerpts and matching."""

import unicodedata
from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    *first, last = dict.fromkeys(map(str, items))
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def sentence(text: str) -> str:
    """With a capital first letter, unless the word has its own spelling, as "eGFR" does."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def mid_sentence(text: str) -> str:
    """With a small first letter, unless it begins with an abbreviation or an eponym."""
    is_common = text[1:2].islower() and not text.partition(" ")[0].endswith("'s")
    return text[:1].lower() + text[1:] if is_common else text


def excerpt(text: str, length: int = 240) -> str:
    words = " ".join(text[: 2 * length].split())
    return words if len(words) <= length else words[:length].rsplit(" ", 1)[0] + "…"


def plain(text: str) -> str:
    """Without case, accents or apostrophes."""
    letters = text.casefold().replace("'", "").replace("’", "")
    if letters.isascii():
        return letters
    return "".join(
        c for c in unicodedata.normalize("NFKD", letters) if not unicodedata.combining(c)
    )
