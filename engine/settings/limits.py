"""How far a practice may move a rule's thresholds. These are judgment, not guidelines."""

from collections.abc import Collection, Iterator
from math import ceil, floor

_FACTOR = 4
_ADULT_AGES = (18, 120)
_AGES = {"age", "youngest", "oldest"}
_COUNTED = {"day", "days", "week", "weeks", "month", "months", "years", "drugs", "overlap", *_AGES}
# Pounds gained, despite their names.
_MEASURED = {"in_a_day", "in_a_week"}

# Where a fourfold change would make no clinical sense, as for every critical limit. A range ends
# at the default where a milder rule hands over at that value, so no result falls between the two.
RANGES: dict[str, tuple[float, float]] = {
    "crit-aki-severe.times": (1.5, 2),
    "crit-aki-severe.level": (3, 4),
    "crit-bicarbonate.below": (15, 18),
    "crit-bp-with-symptoms.systolic": (160, 200),
    "crit-bp-with-symptoms.diastolic": (100, 130),
    "crit-bp-with-symptoms.obstetric_systolic": (140, 160),
    "crit-bp-with-symptoms.obstetric_diastolic": (90, 110),
    "crit-calcium.low": (6.5, 8),
    "crit-calcium.high": (11.5, 14),
    "crit-drug-level.lithium": (1.2, 2),
    "crit-drug-level.digoxin": (2, 2.5),
    "crit-glucose-high.above": (300, 400),
    "crit-glucose-low.below": (40, 70),
    "crit-hemoglobin.limit": (6, 9),
    "crit-inr.limit": (4, 6),
    "crit-inr.vitamin_k_above": (8, 12),
    "crit-neutropenia.below": (0.5, 1.5),
    "crit-platelets.low": (10, 50),
    "crit-platelets.high": (600, 1500),
    "crit-potassium-high.limit": (5.5, 6.5),
    "crit-potassium-high.emergency": (6, 7),
    "crit-potassium-low.below": (3, 3.3),
    "crit-potassium-low.emergency": (2.3, 3),
    "crit-sodium.below": (125, 130),
    "crit-sodium.high": (150, 155),
    "crit-vitals.systolic_below": (70, 90),
    "crit-vitals.pulse_below": (30, 50),
    "crit-vitals.pulse_above": (120, 160),
    "crit-vitals.saturation_below": (85, 92),
    "cv-af-rate.fast": (90, 130),
    "cv-ldl-severe.limit": (130, 300),
    "dm-a1c-very-high.a1c_above": (8, 13),
    "dm-a1c-very-high.in_pregnancy": (5.7, 8),
    "dm-a1c-very-high.glucose": (200, 400),
    "dm-overtreatment-older.a1c_below": (6, 8.5),
    "fu-other-abnormal.psa": (2, 9),
    "fu-other-abnormal.urgent_calcium": (11, 13),
    "kid-egfr-drop.percent": (10, 40),
    "kid-hyperkalemia.above": (5, 6),
    "kid-rapid-progression.loss": (2, 15),
    "med-metformin-egfr-30.egfr_below": (30, 60),
}

# A milder rule stops exactly where a more urgent one starts, so they move as one.
FOLLOWS = {
    "kid-hyperkalemia.critical": "crit-potassium-high.limit",
    "dm-a1c-above-goal.very_high": "dm-a1c-very-high.a1c_above",
}

# Within one rule, the first may not be above the second.
_ORDERED = (
    ("from_age", "to_age"),
    ("at_risk_from_age", "from_age"),
    ("youngest", "oldest"),
    ("hepatitis_b_from_age", "hepatitis_b_to_age"),
    ("tdap_from_week", "tdap_to_week"),
    ("low", "high"),
    ("fast", "very_fast"),
    ("severe", "extreme"),
    ("moderate", "severe"),
    ("borderline", "intermediate"),
    ("intermediate", "high"),
    ("level_from", "urgent_from"),
    ("calcium", "urgent_calcium"),
    ("alt_times", "urgent_alt_times"),
)


def is_whole(name: str) -> bool:
    return name not in _MEASURED and not _COUNTED.isdisjoint(name.split("_"))


def bounds(key: str, default: float) -> tuple[float, float]:
    name = key.rpartition(".")[2]
    unit = name.rpartition("_")[2]
    least, most = default / _FACTOR, default * _FACTOR
    if key in RANGES:
        return RANGES[key]
    if unit == "month":
        return 1, 12
    if unit in _AGES:
        return _ADULT_AGES
    return (ceil(least), floor(most)) if is_whole(name) else (float(f"{least:.2g}"), most)


def ordered_pairs(keys: Collection[str]) -> Iterator[tuple[str, str]]:
    for rule in dict.fromkeys(key.rpartition(".")[0] for key in keys):
        pairs = ((f"{rule}.{lower}", f"{rule}.{upper}") for lower, upper in _ORDERED)
        yield from ((lower, upper) for lower, upper in pairs if lower in keys and upper in keys)
