"""Published clinical formulas, as plain functions of numbers."""

from engine.findings.verdicts import Unknown


class OutOfRange(Unknown):
    """An input lies outside the range for which a formula was validated."""


def within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise OutOfRange(f"The formula holds for {name} from {low:g} to {high:g}, not {value:g}")
    return value
