"""Every command, as every role. A new one is taken to be a clinician's until it is listed here."""

import re
from fnmatch import fnmatch

import click
import pytest
from click.testing import CliRunner

from app.cards import queue
from app.care import messages
from app.custody import accounts
from app.custody.audit_kinds import Kind, kind_of
from app.runtime import history, rounds
from engine.access import ASSIGNABLE, Role
from engine.cards.ranking import Worklist
from store.custody import audit
from tests.support import fhir
from tests.support.importing import Practice
from tests.support.loops import Office
from tests.support.people import phrase
from tests.support.terminal import commands
from ui.cli import praxis

# These open no workspace, or open one with the recovery key.
UNSIGNED = """
    demo, doctor, triage, restore, recovery reset, backup check, backup automatic,
    models list, models show, models get, models add, models connect, models evaluate,
    models assign, models remove, note choices, ehr profiles, training *
"""
# These show nothing of patients. Their options that change something are tried further down.
ANYONE = """
    notices, passphrase, owner, people list, rules, guidance *, settings show, settings history,
    agents list, agents show, switches list, switches targets, agent-policies list, preferences,
    routes,
    ehr plan, loops wording
"""
READING = """
    queue, explain, find, source, outbox, replay, note list, messages list, draft,
    documents search, documents list, documents show, documents extract, runs list, runs show,
    panel, patient, huddle, brief, matches list, matches show, outreach check, practice patients,
    watch list, workstations, loops list, loops show, loops runs, loops report
"""
# These need charts, but name no patient.
SUMMING = """
    problems, terms list, practice list, practice show, practice export, outreach list,
    outreach history, ehr status, saved-lists
"""
COORDINATING = """
    import, pull, push, review, messages add, messages mark, mcp, runs request, runs retry,
    runs pause, runs resume, runs cancel, lists *, matches *, outreach *, watch run,
    ehr test, loops *
"""
OVERSEEING = """
    audit, verify, switches stop, switches clear, agents suspend, agents disable,
    agents deprecate, agents revoke, ehr test, ehr status, workstations
"""
ADMINISTERING = """
    people *, backup *, ehr connect, ehr disconnect, ehr sign-in, ehr jwks, watch set, watch stop
"""
THE_OWNERS = "people hand-over, recovery new-key"

# What to give for an argument or an option, by its name.
GIVEN = {"patient": "p1", "scope": "global", "gap": "flu", "subject": "flu", "measure": "flu"}
# Commands that need particular words to get as far as their use case.
WORDS = {
    "decide": ["CARD approve", "CARD reject --reason disagree", "CARD snooze"],
    "explain": ["p1", "--all"],
    "replay": ["--all"],
    "outreach save": ["1 --pdf out.pdf"],
    "practice export": ["--csv out.csv"],
    "matches show": ["p1 p2"],
    "watch set": ["."],
    "runs show": ["RUN"],
    "loops show": ["LOOP"],
    "loops runs": ["LOOP"],
    "source": ["p1 Observation/k"],
    "agent-policies set": ["from-a-model --off"],
    "people idle": ["5"],
    "settings preview": ["weights.severity=40"],
    "settings apply": ["weights.severity=40"],
    "terms map": ["any --none"],
}


def among(name, *lists):
    named = [" ".join(each.split()) for listed in lists for each in listed.split(",")]
    return any(fnmatch(name, each) for each in named)


def is_open_to(role, name):
    if among(name, THE_OWNERS):
        return False
    return (
        among(name, UNSIGNED, ANYONE)
        or {
            Role.CLINICIAN: not among(name, ADMINISTERING),
            Role.NURSE: among(name, READING, SUMMING, COORDINATING),
            Role.ADMINISTRATOR: among(name, OVERSEEING, ADMINISTERING),
            Role.EMERGENCY: among(name, READING, SUMMING),
        }[role]
    )


def words_for(parameter):
    choices = getattr(parameter.type, "choices", None)
    if isinstance(parameter.type, click.Path):
        value = "FILE" if parameter.type.file_okay else "."
    elif choices and GIVEN.get(parameter.name) not in choices:
        value = parameter.type.normalize_choice(next(iter(choices)), None)
    else:
        value = GIVEN.get(parameter.name, "1")
    if isinstance(parameter, click.Argument):
        return [value] * max(parameter.nargs, 1)
    return [parameter.opts[0], *[value] * (not parameter.is_flag)]


def least(name, command):
    """The shortest lines that get as far as the use case."""
    required = [word for each in command.params if each.required for word in words_for(each)]
    tries = [each.split() for each in WORDS.get(name, ())] or [required]
    return [[*name.split(), *words] for words in tries]


@pytest.fixture
def acting(office, tmp_path, monkeypatch):
    """Gives a way to run lines as a person with one role, in a practice that has a card."""
    owner, file = office.owner, fhir.write(tmp_path / "file.json", fhir.patient())
    potassium = fhir.observation("potassium", 6.6, id="k")
    Practice(owner, tmp_path).bundle(fhir.patient(), potassium)
    Practice(owner, tmp_path / "more").bundle(fhir.patient("p2", family="Other"))
    rounds.review(owner, fhir.TODAY)
    messages.add(owner, "p1", "May I have a refill?", "pasted")
    things = {
        "LOOP": Office(Practice(owner, tmp_path / "loop"), None).approve(id="p3"),
        "CARD": queue.rows(owner, Worklist.TODAY)[0].card.id,
        "RUN": history.listed(owner)[0].run.id,
        "FILE": str(file),
    }
    monkeypatch.setattr("app.custody.backups.is_due", lambda _: False)
    monkeypatch.chdir(tmp_path)

    def act_as(role):
        env = {
            "PRAXIS_WORKSPACE": str(office.folder),
            "PRAXIS_USER": "Sam",
            "PRAXIS_PASSPHRASE": phrase("Sam"),
            "PRAXIS_NEW_PASSPHRASE": phrase("another"),
            "PRAXIS_AGENT_TOKEN": "any",
        }
        if role in ASSIGNABLE:
            accounts.add(owner, "Sam", [role], phrase("Sam"))
        else:
            env |= {"PRAXIS_RECOVERY_KEY": office.recovery_key(), "PRAXIS_EMERGENCY": "A collapse"}

        def run(line):
            owner.catch_up()
            before = audit.last(owner.db)[0]
            result = CliRunner(env=env).invoke(praxis, [things.get(word, word) for word in line])
            return result, [each.action for each in audit.select(owner.db, after=before)]

        return run

    return act_as


@pytest.mark.parametrize("role", Role)
def test_no_command_is_reachable_by_a_role_that_should_not_have_it(acting, role):
    run, reached = acting(role), []
    for name, command in commands():
        for line in () if is_open_to(role, name) else least(name, command):
            result, _ = run(line)
            if result.stdout or not re.search("Error: Only .* may ", result.stderr):
                reached.append(f"{' '.join(line)}: {result.output.strip()[-90:]!r}")
    assert not reached, "\n".join(reached)


def test_a_nurse_approves_nothing_by_way_of_a_command_that_is_open_to_them(acting):
    run = acting(Role.NURSE)
    for line in (
        "outreach approve flu --by portal",
        "note list p1 --withdraw 1",
        "preferences --route call clinician",
        "loops record LOOP dropped --note Why",
        "loops wording --approve Go",
    ):
        assert "Error: Only a clinician" in run(line.split())[0].stderr, line


def test_no_option_lets_someone_who_may_only_read_change_anything(acting):
    """Every change is audited, so the log tells."""
    run, changed = acting(Role.EMERGENCY), []
    for name, command in commands():
        optional = [
            each
            for each in command.params
            if not each.required and each.name not in ("workspace", "as_json", "pdf", "csv")
        ]
        for parameter in optional if among(name, ANYONE, READING, SUMMING) else ():
            line = [*least(name, command)[0], *words_for(parameter)]
            done = [a for a in run(line)[1] if kind_of(a) not in (Kind.VIEWS, Kind.SIGN_INS)]
            changed += [f"{' '.join(line)}: {action}" for action in done]
    assert not changed, "\n".join(changed)


def test_every_command_that_shows_patients_is_audited_as_a_view(acting):
    run, unseen = acting(Role.NURSE), []
    for name, command in commands():
        for line in least(name, command) if among(name, READING) else ():
            result, actions = run(line)
            if "viewed" not in actions:
                unseen.append(f"{' '.join(line)}: {result.output.strip()[-90:]!r}")
    assert not unseen, "\n".join(unseen)
