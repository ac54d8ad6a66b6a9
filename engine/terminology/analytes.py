"""The things that are measured: how each is recognized, its unit, and what is believable."""

import re
from functools import lru_cache

import msgspec
from msgspec import Struct

from engine.facts import Concept
from engine.terminology.catalogue import Catalogue, read_tables
from engine.terminology.marks import MAPPED
from engine.terminology.units import plain_unit

_LOINC = re.compile(r"loinc:\d{1,7}-\d")
_QUALIFIERS = re.compile(
    r"\b(?:serum|plasma|blood(?! pressure)|whole|level|lvl|in|or|poc|ser|serpl)\b"
)


class Analyte(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    key: str
    name: str
    unit: str
    plausible: tuple[float, float]
    loinc: tuple[str, ...] = ()
    snomed: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    # Other units, each with the factor (or factor and offset) that gives `unit`.
    convert: dict[str, float | tuple[float, float]] = {}
    # True where every unit in use gives the same number, so a missing one does no harm.
    one_scale: bool = False
    normal: tuple[float, float] | None = None
    decimals: int = 0
    # The percent change that 19 in 20 stable patients stay within.
    variation: float = 25
    # The code set of the panel that includes it.
    panel: str = ""
    # A wider analyte that also counts these results: a fasting glucose is a glucose.
    part_of: str = ""
    # For questionnaires, the score of each answer's code or words.
    answers: dict[str, float] = {}

    def standardize(self, value: float, unit: str) -> float | None:
        """The value in this analyte's own unit, or None if `unit` does not say how."""
        if unit == self.unit:
            return value
        scale = _scale(self, unit)
        # Rounded, so that a conversion's last digits cannot carry a value across a limit.
        return None if scale is None else round(value * scale[0] + scale[1], self.decimals + 2)

    def spell(self, value: float) -> str:
        """The usual decimals, and one more where rounding would hide a digit that was reported."""
        return f"{value:,.{self.decimals + 1}f}".removesuffix("0").removesuffix(".")


@lru_cache(maxsize=2048)
def _scale(analyte: Analyte, unit: str) -> tuple[float, float] | None:
    written = plain_unit(unit)
    if written == plain_unit(analyte.unit) or (analyte.one_scale and not written):
        return 1, 0
    for other, scale in analyte.convert.items():
        if plain_unit(other) == written:
            return scale if isinstance(scale, tuple) else (scale, 0)
    return None


def _plain_name(name: str) -> str:
    without_property = re.sub(r"\[[^\[\]]*\]", "", name.lower())
    return re.sub(r"[^a-z0-9]", "", _QUALIFIERS.sub("", without_property))


LAB = Catalogue(
    {
        key: msgspec.convert(table | {"key": key}, Analyte)
        for key, table in read_tables("analytes").items()
    }
)
_BY_CODE = {f"loinc:{code}": analyte for analyte in LAB for code in analyte.loinc}
_BY_CODE |= {f"snomed:{code}": analyte for analyte in LAB for code in analyte.snomed}
_BY_NAME = {_plain_name(name): each for each in LAB for name in (each.name, *each.names)}


@lru_cache(maxsize=8192)
def analyte_of(what: Concept) -> Analyte | None:
    """By any of its codes; by an exact name only if it has no real LOINC code at all.

    A real code that is not ours says that it is something else, such as a urine potassium.
    """
    for code in what.codes:
        if code in _BY_CODE:
            return _BY_CODE[code]
    if MAPPED in what.codes or any(map(is_loinc, what.codes)):
        return None
    if exact := _BY_NAME.get(_plain_name(what.name)):
        return exact
    # "Potassium (K)" says it twice.
    name, _, again = what.name.partition("(")
    first, second = (_BY_NAME.get(_plain_name(each)) for each in (name, again))
    return first if first is second else None


def is_loinc(code: str) -> bool:
    """Whether the check digit holds. Some EHRs label their own local numbers as LOINC."""
    if not _LOINC.fullmatch(code):
        return False
    digits = [int(digit) for digit in reversed(code[6:].replace("-", ""))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0
