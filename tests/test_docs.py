"""The manual against the product: its links, commands, options and paths."""

import re
from pathlib import Path

import click
import pytest

from tests.support.terminal import commands
from ui.cli import praxis
from ui.cli.console import ListsByDefault

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# These also give the options of uv, the benchmarks and the installers' build.
OF_OTHER_PROGRAMS = {"architecture.md", "installing.md", "measurements.md"}
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def options(command):
    return {"--help"} | {
        name for each in command.params for name in each.opts + each.secondary_opts
    }


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def code(page):
    """Each span of code, and each line of a block without its comment."""
    blocks = FENCED.findall(page.read_text("utf-8")) + re.findall(r"(?m)^    .*", prose(page))
    lines = [line.partition(" #")[0] for block in blocks for line in block.splitlines()]
    return [" ".join(each.split()) for each in lines + re.findall(r"`([^`]+)`", prose(page))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def can_be_run(line):
    command, words = praxis, re.sub(r" training do(?= [a-z])", "", line).split()[1:]
    while isinstance(command, click.Group) and words and words[0][0].islower():
        name = words.pop(0)
        if name not in command.list_commands(None):
            return False
        command = command.get_command(None, name)
    if isinstance(command, ListsByDefault):
        command = command.commands["list"]
    return set(OPTION.findall(line)) <= options(command)


def test_every_command_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name, _ in commands() if not re.search(f"`praxis {name}[ `]", manual)] == []


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in prose(README)] == []


def test_every_screenshot_is_shown():
    manual = "".join(map(prose, PAGES))
    pictures = (ROOT / "docs/images").glob("*.png")
    assert [each.name for each in pictures if f"images/{each.name}" not in manual] == []


@each_page
def test_every_link_leads_somewhere(page):
    links = re.findall(r"]\((?!<?http)([^)]+)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


@each_page
def test_every_command_exists_with_its_options(page):
    lines = [m[0] for each in code(page) if (m := re.search(r"(?<![^ ])praxis( .*|$)", each))]
    assert [line for line in lines if not can_be_run(line)] == []


@pytest.mark.parametrize(
    "line", ["praxis reviews", "praxis ehr login", "praxis runs --late", "praxis training do nap"]
)
def test_a_wrong_command_would_be_noticed(line):
    assert not can_be_run(line)


def test_every_option_named_alone_belongs_to_a_command():
    known = {name for _, command in commands() for name in options(command)}
    spans = [each for page in PAGES if page.name not in OF_OTHER_PROGRAMS for each in code(page)]
    named = {name for each in spans if each.startswith("--") for name in OPTION.findall(each)}
    assert named and named - known == set()


@each_page
def test_every_path_in_the_repository_exists(page):
    folders = "app|benchmarks|docs|engine|installers|models|store|sync|tests|ui"
    paths = re.findall(rf"(?<![^ ])(?:{folders})/[\w./-]+", " ".join(code(page)))
    assert [path for path in paths if not (ROOT / path).exists()] == []
