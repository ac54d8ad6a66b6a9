"""Commands that check the workspace and the installation."""

from collections.abc import Iterable

import click

from app import doctor
from app.cards import replaying
from app.custody import checking
from app.custody.checking import Check
from ui.cli.cards import showing as formats
from ui.cli.console import FAILED, Console, command


@command("replay")
@click.argument("id", required=False)
@click.option("--all", "everything", is_flag=True, help="Replay every outcome and every run.")
def replay(console: Console, id: str | None, everything: bool) -> int:
    """Recompute cards and runs from their frozen inputs, and fail on any difference."""
    if bool(id) == everything:
        raise click.UsageError("Name one card or run, or give --all")
    same = True
    for each in replaying.replay(console.workspace, id):
        heading = f"{each.id}  {'same' if each.same else 'DIFFERENT'}  {each.detail}".strip()
        both = formats.listing("Then", each.then), formats.listing("Now", each.now)
        console.say("\n".join(filter(None, (heading, *both))), each)
        same &= each.same
    return 0 if same else FAILED


@command("verify")
def verify(console: Console) -> int:
    """Check the database and the audit chain."""
    return _report(console, checking.verify(console.workspace))


@command("doctor")
@click.option("--self-test", is_flag=True, help="Also run the main job, a model and the window.")
def doctor_(console: Console, self_test: bool) -> int:
    """Check the installation. Your workspace is not opened."""
    checks = doctor.examine(self_test=self_test)
    if self_test:
        checks.append(doctor.attempt("window", _draw_window))
    return _report(console, checks)


def _draw_window() -> str:
    from ui.window import screenshots

    return screenshots.self_test()


def _report(console: Console, checks: Iterable[Check]) -> int:
    ok = True
    for check in checks:
        console.say(
            f"{'ok' if check.ok else 'FAILED':<7}{check.name}  {check.detail}".strip(), check
        )
        ok &= check.ok
    return 0 if ok else FAILED


COMMANDS = [replay, verify, doctor_]
