"""Every setting under one flat key, with the values that it may take."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache, reduce
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from engine.findings.rule import Rule
from engine.findings.rulebook import all_rules
from engine.findings.verdicts import Tier
from engine.settings import Settings, limits

Value = int | float | Tier

DEFAULT = "default"
TIER = "tier"
# Critical means that someone phones now, so no rule is moved into that tier or out of it.
MOVABLE_TIERS = (Tier.ROUTINE, Tier.SOON, Tier.URGENT)

_GENERAL = {
    "today_holds": ("Most “soon” cards on Today", 1, 500),
    "reasons_for": ("Most cards that specialists assess", 0, 200),
    "new_for_days": ("Days that a finding counts as new", 7, 90),
    "stale_after_days": ("Days until the data is stale", 1, 90),
    "weights.severity": ("Weight of severity", 0, 100),
    "weights.change": ("Weight of change from baseline", 0, 100),
    "weights.time": ("Weight of time sensitivity", 0, 100),
    "weights.unresolved": ("Weight of unresolved work", 0, 100),
    "weights.actionability": ("Weight of actionability", 0, 100),
    "expiry_days.critical": ("Days that a critical card lasts", 0, 3),
    "expiry_days.urgent": ("Days that an urgent card lasts", 0, 7),
    "expiry_days.soon": ("Days that a “soon” card lasts", 1, 30),
    "expiry_days.routine": ("Days that a routine card lasts", 1, 120),
    "due_days.critical": ("Days to finish critical work", 0, 1),
    "due_days.urgent": ("Days to finish urgent work", 0, 14),
    "due_days.soon": ("Days to finish “soon” work", 1, 60),
    "due_days.routine": ("Days to finish routine work", 1, 365),
}
_SPELLINGS = {"egfr": "eGFR", "a1c": "A1c", "kg": "(kg)", "mg": "dose (mg)", "pap": "Pap"} | {
    word: word.upper()
    for word in ("alt", "b", "bmi", "c", "hiv", "hpv", "k", "mme", "mra", "psa", "uacr")
}


class BadSetting(ValueError):
    """The message says what would be accepted."""


class Setting(Struct, frozen=True):
    key: str
    label: str
    default: Value
    least: float = 0
    most: float = 0
    whole: bool = True
    rule: Rule | None = None

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def title(self) -> str:
        return f"{self.rule.title} · {self.label}" if self.rule else self.label

    @property
    def allowed(self) -> str:
        if isinstance(self.default, Tier):
            return "routine, soon or urgent"
        return f"a {'whole ' * self.whole}number from {self.least:g} to {self.most:g}"

    def read(self, given: object) -> Value:
        """From text, or from a number in a file."""
        word = str(given).strip().lower()
        if word == DEFAULT:
            return self.default
        try:
            if isinstance(self.default, Tier):
                return {str(tier): tier for tier in MOVABLE_TIERS}[word]
            bounds = Meta(ge=self.least, le=self.most, multiple_of=1 if self.whole else None)
            number: float = msgspec.convert(float(word), Annotated[float, bounds])
        except KeyError, ValueError, msgspec.ValidationError:
            raise BadSetting(f"{self.title} must be {self.allowed}, not “{given}”") from None
        return int(number) if number.is_integer() else number


class Change(Struct, frozen=True):
    setting: Setting
    before: Value
    after: Value

    def __str__(self) -> str:
        return f"{self.setting.title}: {spell(self.before)} → {spell(self.after)}"


def spell(value: Value) -> str:
    return str(value) if isinstance(value, Tier) else f"{value:g}"


@cache
def catalogue() -> dict[str, Setting]:
    general = [
        Setting(key, label, _general(Settings(), key), least, most)
        for key, (label, least, most) in _GENERAL.items()
    ]
    of_rules = (setting for rule in all_rules() for setting in _of_rule(rule))
    return {setting.key: setting for setting in (*general, *of_rules)}


def _of_rule(rule: Rule) -> Iterator[Setting]:
    if rule.tier in MOVABLE_TIERS:
        yield Setting(f"{rule.id}.{TIER}", "Tier", rule.tier, rule=rule)
    for name, default in rule.thresholds.items():
        key = f"{rule.id}.{name}"
        if key not in limits.FOLLOWS:
            least, most = limits.bounds(key, default)
            yield Setting(key, _label(name), default, least, most, limits.is_whole(name), rule)


def _label(name: str) -> str:
    first, *rest = name.split("_")
    words = [_SPELLINGS.get(first, first.capitalize()), *(_SPELLINGS.get(w, w) for w in rest)]
    return " ".join(words)


def _general(settings: Settings, key: str) -> Any:
    return reduce(getattr, key.split("."), settings)


def values(settings: Settings) -> dict[str, Value]:
    def value(setting: Setting) -> Any:
        if setting.rule is None:
            return _general(settings, setting.key)
        if setting.name == TIER:
            return settings.tiers.get(setting.rule.id, setting.default)
        return settings.thresholds.get(setting.rule.id, {}).get(setting.name, setting.default)

    return {key: value(setting) for key, setting in catalogue().items()}


def differences(before: Settings, after: Settings) -> list[Change]:
    old, new = values(before), values(after)
    return [Change(catalogue()[key], old[key], new[key]) for key in old if old[key] != new[key]]


def amended(settings: Settings, wanted: Mapping[str, object]) -> Settings:
    """Raises `BadSetting` unless every value is allowed, and they all make sense together."""
    flat = values(settings) | {key: _find(key).read(given) for key, given in wanted.items()}
    if not any(value for key, value in flat.items() if key.startswith("weights.")):
        raise BadSetting("At least one weight must be above 0")
    for lower, upper in limits.ordered_pairs(flat):
        if flat[lower] > flat[upper]:
            first, second = catalogue()[lower], catalogue()[upper]
            raise BadSetting(
                f"{first.title} ({flat[lower]:g}) cannot be above {second.label} ({flat[upper]:g})"
            )
    return _assemble(flat)


def _find(key: str) -> Setting:
    if setting := catalogue().get(key):
        return setting
    if key in limits.FOLLOWS:
        raise BadSetting(f"{key} follows {limits.FOLLOWS[key]}; change that instead")
    if any(key == f"{rule.id}.{TIER}" for rule in all_rules()):
        raise BadSetting("A critical rule cannot be turned down")
    near = get_close_matches(key, catalogue(), 1)
    raise BadSetting(
        f"There is no setting called {key}" + (f". Did you mean {near[0]}?" if near else "")
    )


def _assemble(flat: Mapping[str, Value]) -> Settings:
    """A rule's value is kept only where it differs, so that the rest follow a newer Praxis."""
    fields: dict[str, Any] = {"tiers": {}, "thresholds": {}}
    for key, value in flat.items():
        setting, (group, _, name) = catalogue()[key], key.rpartition(".")
        if setting.rule is None:
            (fields.setdefault(group, {}) if group else fields)[name] = value
        elif value != setting.default and name == TIER:
            fields["tiers"][group] = value
        elif value != setting.default:
            followers = (each for each, leader in limits.FOLLOWS.items() if leader == key)
            for rule, threshold in (each.split(".") for each in (key, *followers)):
                fields["thresholds"].setdefault(rule, {})[threshold] = value
    return msgspec.convert(fields, Settings)
