"""The guideline summaries. Each takes its source and its checking from the rules it supports."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import rtoml

from engine.findings.rule import Checked, Source, Specialty
from engine.findings.rulebook import all_rules
from engine.knowledge.sections import Section


@cache
def guidelines() -> tuple[Section, ...]:
    """A file's `edition` dates every section in it that does not give its own version and date."""
    sources = {rule.id: rule.source for rule in all_rules()}
    sections = []
    for specialty in Specialty:
        file = files("engine.knowledge") / "data" / f"{specialty.name}.toml"
        tables = rtoml.loads(file.read_text("utf-8"))
        edition = tables.pop("edition")
        for id, table in tables.items():
            sections.append(_section(id, edition | table, [sources[r] for r in table["rules"]]))
    return tuple(sections)


def _section(id: str, table: dict[str, Any], sources: list[Source]) -> Section:
    names = dict.fromkeys(name for source in sources for name in source.name.split("; "))
    derived = {
        "id": id,
        "text": " ".join(table["text"].split()),
        "source": "; ".join(names),
        "checked": _least_checked({source.checked for source in sources}),
    }
    return msgspec.convert(table | derived, Section)


def _least_checked(levels: set[Checked]) -> Checked:
    if Checked.POLICY in levels and len(levels) > 1:
        # What the practice chose had nothing to be checked against, so the whole is not checked.
        levels = levels - {Checked.POLICY} | {Checked.PARTLY}
    return max(levels, key=list(Checked).index)
