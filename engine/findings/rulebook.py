"""All the rules, with a practice's settings, and who they apply to."""

import pkgutil
from collections.abc import Iterator
from datetime import date
from functools import cache
from importlib import import_module

import msgspec
from msgspec import Struct

import engine.rules
from engine.digests import digest
from engine.findings.evidence import cite
from engine.findings.misdated import with_alarms
from engine.findings.rule import Aim, Rule, Specialty
from engine.findings.verdicts import Status, Verdict
from engine.rules.circumstances import hospice
from engine.settings import Settings
from engine.snapshot import Snapshot
from engine.terminology import CODE
from engine.terminology.catalogue import data_version
from engine.triage.lexicon import lexicon_version

# Raise this with any change outside the rules that alters a result.
_ENGINE_VERSION = 6


class Versions(Struct, frozen=True):
    rules: str
    terminology: str
    settings: str


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule in `engine/rules`, so that adding one touches one file."""
    modules = pkgutil.walk_packages(engine.rules.__path__, "engine.rules.")
    members = (each for module in modules for each in vars(import_module(module.name)).values())
    rules = {member.id: member for member in members if isinstance(member, Rule)}
    specialties = list(Specialty)
    return tuple(sorted(rules.values(), key=lambda r: (specialties.index(r.specialty), r.id)))


def _tuned(rule: Rule, settings: Settings) -> Rule:
    own, tier = settings.thresholds.get(rule.id, {}), settings.tiers.get(rule.id, rule.tier)
    thresholds = {name: own.get(name, default) for name, default in rule.thresholds.items()}
    return msgspec.structs.replace(rule, thresholds=thresholds, tier=tier, turned=tier - rule.tier)


class RuleBook:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.rules = {rule.id: _tuned(rule, settings) for rule in all_rules()}
        # The rules that a proposed or stopped drug is tried against.
        self.contraindications = self._with(Aim.CONTRAINDICATION, *Specialty)
        self.precautions = self._with(Aim.SAFETY, Specialty.medication)
        self.for_treatment = self._with(
            Aim.BENEFIT, Specialty.diabetes, Specialty.cardiovascular, Specialty.kidney
        )
        self.rule_versions = {id: rule.version for id, rule in self.rules.items()}
        self.versions = Versions(
            rules=digest([_ENGINE_VERSION, self.rule_versions]),
            terminology=digest([data_version(), lexicon_version()]),
            settings=digest(settings),
        )

    def _with(self, aim: Aim, *specialties: Specialty) -> list[Rule]:
        return [r for r in self.rules.values() if r.aim is aim and r.specialty in specialties]

    def judge(
        self, chart: Snapshot, news_from: date, *, explain: bool = False
    ) -> Iterator[Verdict]:
        """One verdict from every rule."""
        verdicts = self._judge(chart, news_from, explain)
        if not chart.misdated:
            return verdicts
        trusting = Snapshot(chart.chart, chart.as_of, chart.message_notes, trusts_dates=True)
        return with_alarms(chart, verdicts, self._judge(trusting, news_from, explain=False))

    def _judge(self, chart: Snapshot, news_from: date, explain: bool) -> Iterator[Verdict]:
        if reason := not_our_patient(chart):
            who = cite([chart.patient])
            yield from (Verdict(id, Status.EXCLUDED, reason, who) for id in self.rules)
            return
        is_child, comfort_care = chart.is_child, hospice(chart)
        for rule in self.rules.values():
            if is_child and not rule.any_age:
                yield Verdict(rule.id, Status.EXCLUDED, "Children are not covered")
            elif comfort_care and rule.aim is Aim.BENEFIT:
                yield Verdict(rule.id, Status.EXCLUDED, "In hospice care", cite([comfort_care]))
            else:
                yield rule.judge(chart, news_from, explain=explain)


def not_our_patient(chart: Snapshot) -> str:
    if chart.has_died:
        return f"Died on {chart.patient.died}" if chart.patient.died else "Has died"
    has_left = not chart.patient.active or chart.has(CODE.transferred)
    return "No longer a patient of the practice" if has_left else ""
