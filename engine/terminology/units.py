"""One spelling for each unit, however a laboratory wrote it."""

import re
from functools import lru_cache

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^\{(.*)\}$|\{(1\.73_?m2)\}", r"\1\2"),  # An annotation that is the unit itself.
        (r"\{[^{}]{0,40}\}|[\[\]()\s_]", ""),
        (r"[µμ]|mc(?=[gl]|mol|iu)|micro", "u"),
        (r"²|\^2|\*2$", "2"),
        (r"³", "*3"),
        (r"⁹", "*9"),
        (r"^[x×*]?10(?:[\^e*+]|\*\*)(?=\d)", "10*"),
        (r"^(?:k|th|thou|thous|thousand|x?1000)/", "10*3/"),
        (r"^cells/", "/"),
        (r"/(?:mm\*?3|cumm|cmm)$", "/ul"),
        (r"(?:creat(?:inine)?|cr)$", ""),
        (r"[/*.]?1[.,]73.*$", ""),  # Every reported eGFR is indexed to body surface.
        (r"^([munp]mol|meq|[munp]g)([dm]?l)$", r"\1/\2"),
        (r"^pct$", "%"),
        (r"^giga(?:\.l-1|/l)$", "10*9/l"),
        (r"^gm(?=/|$)", "g"),
    ]
]


@lru_cache(maxsize=1024)
def plain_unit(unit: str) -> str:
    unit = unit.strip().lower()
    for pattern, replacement in _REWRITES:
        unit = pattern.sub(replacement, unit)
    return unit
