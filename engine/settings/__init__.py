"""The numbers that a practice may tune. They are starting points, not calibrated values."""

from msgspec import Struct

from engine.findings.verdicts import Tier


class Weights(Struct, frozen=True, forbid_unknown_fields=True):
    """Each factor's share of the score. They need not add up to 100."""

    severity: int = 30
    change: int = 25
    time: int = 20
    unresolved: int = 15
    actionability: int = 10


class DaysByTier(Struct, frozen=True, forbid_unknown_fields=True):
    critical: int
    urgent: int
    soon: int
    routine: int

    def of(self, tier: Tier) -> int:
        days: int = getattr(self, str(tier))
        return days


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    weights: Weights = Weights()
    # The most "soon" cards on Today. Critical and urgent ones are never capped.
    today_holds: int = 12
    # How many cards from the top of Today the specialists are consulted on.
    reasons_for: int = 30
    # A finding this recent at a patient's first review is news rather than backlog.
    new_for_days: int = 14
    # With no import for longer than this, nobody is reported as needing nothing.
    stale_after_days: int = 7
    # How long a card can be acted on without another review.
    expiry_days: DaysByTier = DaysByTier(1, 1, 7, 30)
    # How long approved work may take before its finding returns.
    due_days: DaysByTier = DaysByTier(0, 3, 14, 60)
    # Overrides of a rule's own thresholds, by rule and then by name.
    thresholds: dict[str, dict[str, int | float]] = {}
    # The rules that have been turned down or up.
    tiers: dict[str, Tier] = {}
