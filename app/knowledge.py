"""Look up guidance, and keep the practice's own policies."""

from collections.abc import Iterable, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.findings.rulebook import all_rules
from engine.knowledge.guidelines import guidelines
from engine.knowledge.sections import Kind, Section, in_effect
from store import policies

_LONGEST_TITLE, _LONGEST_TEXT = 120, 4000


class Entry(Struct, frozen=True):
    """A section with all its versions, oldest first, and the one now in effect, if any."""

    versions: tuple[Section, ...]
    current: Section | None

    @property
    def shown(self) -> Section:
        return self.current or self.versions[-1]


def for_rules(workspace: Workspace, rule_ids: Iterable[str]) -> list[Section]:
    """Those in effect on the workspace's date: policies first, then in the order of the rules."""
    sections = in_effect(_all_versions(workspace), workspace.as_of.day)
    found = dict.fromkeys(each for id in rule_ids for each in sections if id in each.rules)
    return sorted(found, key=lambda each: each.kind is not Kind.POLICY)


def library(workspace: Workspace, words: str = "") -> list[Entry]:
    """Everything that mentions the words, policies first, in effect or not."""
    by_id: dict[str, list[Section]] = {}
    for each in _all_versions(workspace):
        by_id.setdefault(each.id, []).append(each)
    day = workspace.as_of.day
    entries = (Entry(tuple(v), next(iter(in_effect(v, day)), None)) for v in by_id.values())
    return [entry for entry in entries if entry.shown.mentions(words)]


def section(workspace: Workspace, id: str, version: int | None = None) -> Section:
    """The version asked for; otherwise the one in effect, or failing that the last."""
    entry = _entry(workspace, id)
    if version is None:
        return entry.shown
    for each in entry.versions:
        if each.version == version:
            return each
    raise Refused(f"“{entry.shown.title}” has no version {version}")


def add_policy(
    workspace: Workspace,
    title: str,
    text: str,
    rules: Sequence[str] = (),
    effective: date | None = None,
) -> Section:
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        number = len({each.id for each in policies.versions(db)}) + 1
        policy = Section(
            id=f"policy-{number}",
            title=title,
            text=text,
            source="Practice policy",
            version=1,
            effective=effective or workspace.as_of.day,
            rules=tuple(rules),
            kind=Kind.POLICY,
        )
        return _keep(workspace, policy, "added a policy")


def revise_policy(
    workspace: Workspace,
    id: str,
    title: str | None = None,
    text: str | None = None,
    rules: Sequence[str] | None = None,
    effective: date | None = None,
) -> Section:
    """What is not given stays as it was. Revising a retired policy brings it back."""
    workspace.require(Permission.TUNE)
    with workspace.writing():
        last = _last_version(workspace, id)
        revised = replace(
            last,
            title=last.title if title is None else title,
            text=last.text if text is None else text,
            rules=last.rules if rules is None else tuple(rules),
            effective=effective or workspace.as_of.day,
            retired=False,
        )
        if revised == last:
            raise Refused("That changes nothing")
        return _keep(workspace, replace(revised, version=last.version + 1), "revised a policy")


def retire_policy(workspace: Workspace, id: str, effective: date | None = None) -> Section:
    workspace.require(Permission.TUNE)
    with workspace.writing():
        last, day = _last_version(workspace, id), effective or workspace.as_of.day
        if last.retired and last.effective <= day:
            raise Refused(f"“{last.title}” is already retired")
        ended = replace(last, version=last.version + 1, effective=day, retired=True)
        return _keep(workspace, ended, "retired a policy")


def _all_versions(workspace: Workspace) -> list[Section]:
    with workspace.reading() as db:
        return [*policies.versions(db), *guidelines()]


def _entry(workspace: Workspace, id: str) -> Entry:
    for entry in library(workspace):
        if entry.shown.id == id:
            return entry
    raise Refused(f"There is no guidance or policy called {id}")


def _last_version(workspace: Workspace, id: str) -> Section:
    last = _entry(workspace, id).versions[-1]
    if last.kind is not Kind.POLICY:
        raise Refused("A guideline summary cannot be changed; add a policy of your own instead")
    return last


def _keep(workspace: Workspace, policy: Section, action: str) -> Section:
    title, text = " ".join(policy.title.split()), policy.text.strip()
    if not 0 < len(title) <= _LONGEST_TITLE:
        raise Refused(f"A policy needs a title of up to {_LONGEST_TITLE} characters")
    if not 0 < len(text) <= _LONGEST_TEXT:
        raise Refused(f"A policy needs a text of up to {_LONGEST_TEXT:,} characters")
    if unknown := set(policy.rules) - {rule.id for rule in all_rules()}:
        raise Refused(f"There is no rule called {min(unknown)}")
    rules = tuple(dict.fromkeys(policy.rules))
    kept = replace(policy, title=title, text=text, rules=rules, author=workspace.user)
    policies.add(workspace.db, kept)
    workspace.audit(action, "", f"{kept.id}, version {kept.version}: {kept.title}")
    return kept
