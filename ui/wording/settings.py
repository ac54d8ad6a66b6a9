"""What the window and the command line both say about rules and settings."""

from app.settings import Move, Preview, Revision
from engine.cards.ranking import Worklist
from engine.dates import spell
from engine.findings.rule import Rule
from engine.settings import tuning

UNREVIEWED = "The rules are model-written, and no clinician has reviewed them."


def tunables(rule: Rule) -> list[tuple[tuning.Setting, tuning.Value]]:
    """What can be changed about a rule, with each one's present value."""
    present = rule.thresholds | {tuning.TIER: rule.tier}
    own = (s for s in tuning.catalogue().values() if s.rule and s.rule.id == rule.id)
    return [(setting, present[setting.name]) for setting in own]


def value(setting: tuning.Setting, present: tuning.Value) -> str:
    default = "" if present == setting.default else f" (default {tuning.spell(setting.default)})"
    return tuning.spell(present) + default


def moves(preview: Preview) -> list[tuple[str, list[Move]]]:
    groups = [
        ("Enters Today", preview.entering),
        ("Leaves Today", preview.leaving),
        ("Changes tier", preview.retiered),
    ]
    return [(title, found) for title, found in groups if found]


def move(move: Move) -> str:
    def place(worklist: Worklist, tier: object) -> str:
        return {Worklist.BACKLOG: "backlog", Worklist.ROUTINE: "routine"}.get(worklist, str(tier))

    places = (place(c.worklist, c.tier) if c else "no card" for c in (move.before, move.after))
    return " → ".join(places)


def nobody_moves(preview: Preview) -> str:
    order = "but the order changes" if preview.reordered else "and the order stays the same"
    return f"Nobody enters or leaves Today, {order}."


def who_and_when(revision: Revision) -> str:
    version = revision.version
    return f"{version.by}, {spell(version.at.date())} at {version.at:%H:%M}"
