import re
from pathlib import Path

import click
import pytest

from ui.cli import praxis

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(group, words="praxis"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{words} {name}")
        else:
            yield f"{words} {name}"


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [each for each in commands(praxis) if not re.search(f"`{each}[ `]", manual)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_page_is_listed_and_every_link_leads_somewhere(page):
    links = re.findall(r"]\((?!<?http|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"docs/{page.name}" in PAGES[0].read_text("utf-8")
