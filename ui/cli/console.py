"""What every command shares: its workspace, its two forms of output and its exit status."""

import errno
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property, partial, wraps
from pathlib import Path
from typing import Any

import click
import msgspec

from app import workspace as workspaces
from app.custody import accounts, backups, notices, recovery, restoring
from app.errors import EXPECTED, NeedsPassphrase, Refused, plain
from app.workspace import Workspace
from ui.cli import workspace_option

FAILED, INCOMPLETE = 1, 3

# Text from a record must not be able to move the cursor or retitle the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Day(click.DateTime):
    def __init__(self) -> None:
        super().__init__(["%Y-%m-%d"])

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parsed: datetime | date = super().convert(value, param, ctx)
        return parsed.date() if isinstance(parsed, datetime) else parsed


class Console:
    def __init__(self, folder: Path | None, as_json: bool) -> None:
        named = folder or os.environ.get("PRAXIS_WORKSPACE")
        self.folder = _folder(named) if named else workspaces.default_folder()
        self.passphrase = os.environ.get("PRAXIS_PASSPHRASE")
        self.as_json = as_json
        # Whether notices are told, and a missing recovery key is offered, on the way in.
        self.warns = self.offers_key = True
        self._progress = ""

    @property
    def owners_passphrase(self) -> str | None:
        """For the window, which would try another person's against the owner's account."""
        return None if os.environ.get("PRAXIS_USER") else self.passphrase

    def begin_signing_in(self) -> None:
        if self.passphrase:
            workspaces.expect(self.folder, self.passphrase, os.environ.get("PRAXIS_USER"))

    @cached_property
    def workspace(self) -> Workspace:
        context = click.get_current_context()
        workspace = context.with_resource(self._sign_in(context.command_path))
        context.call_on_close(lambda: _leave(workspace))
        if _is_attended() and _is_watched() and not self.as_json:
            self._offer_recovery_key(workspace)
        if self.warns:
            for notice in notices.current(workspace):
                if notice.kind != "recovery" or _is_attended():
                    self.warn(f"Notice: {notice.text}. See `praxis notices`.")
        return workspace

    def _offer_recovery_key(self, workspace: Workspace) -> None:
        """Only at a terminal: a script cannot answer, and its log is no place for the key."""
        if not (self.offers_key and recovery.should_offer(workspace)):
            return
        if click.confirm(f"{recovery.LACKING}. Make one now?", default=True, err=True):
            self.warn(_recovery_advice(recovery.new_key(workspace, self.passphrase)))
            click.prompt("Write it down, then press Enter", "", show_default=False, err=True)
        else:
            recovery.decline(workspace)

    def _sign_in(self, via: str) -> Workspace:
        user = os.environ.get("PRAXIS_USER")
        if reason := os.environ.get("PRAXIS_EMERGENCY"):
            return recovery.emergency(self.folder, self.recovery_key(), user or "", reason)
        if (
            _is_attended()
            and not (user or self.passphrase)
            and len(accounts.names(self.folder)) > 1
        ):
            user = click.prompt("Your name", err=True)
        opening = partial(Workspace.open, self.folder, user=user, via=via)
        try:
            return opening(self.passphrase)
        except NeedsPassphrase as need:
            self.passphrase = _secret(str(need), "PRAXIS_PASSPHRASE", new=need.new)
            return opening(self.passphrase)

    def new_passphrase(self, whose: str, otherwise: str | None = None) -> str:
        variable = "PRAXIS_NEW_PASSPHRASE"
        given = os.environ.get(variable) or otherwise
        return given or _secret(f"A new passphrase is needed for {whose}", variable, new=True)

    def recovery_key(self) -> str:
        variable = "PRAXIS_RECOVERY_KEY"
        return os.environ.get(variable) or _secret("The recovery key is needed", variable)

    def secret_for(self, backup: Path) -> str:
        if restoring.has_recovery_key(backup) or "PRAXIS_RECOVERY_KEY" in os.environ:
            return self.recovery_key()
        need = "That backup has no recovery key, so its owner's passphrase is needed"
        return self.passphrase or _secret(need, "PRAXIS_PASSPHRASE")

    def show_recovery_key(self, key: str) -> None:
        self.say(_recovery_advice(key), {"recovery_key": key})

    def say(self, text: str, fields: object) -> None:
        """One result: as a line of JSON, or in words."""
        self._show_progress("")
        try:
            click.echo(_json_line(fields) if self.as_json else _inert(text))
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            # That is how Windows says that the reader has gone, as `more` does on Q.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # For the last flush.
            raise BrokenPipeError(errno.EPIPE, error.strerror) from error

    def warn(self, text: str) -> None:
        self._show_progress("")
        click.echo(_inert(text), err=True)

    def progress(self, stage: str, share: float) -> None:
        self._show_progress(f"{stage} {share:.0%}")

    def _show_progress(self, text: str) -> None:
        if text != self._progress and sys.stderr.isatty():
            click.echo(f"\r{text:<{len(self._progress)}}\r", nl=False, err=True)
            self._progress = text


def _is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def _is_watched() -> bool:
    """Not piped to a pager, which would fight a question for the keyboard."""
    return sys.stdout.isatty()


def _secret(need: str, variable: str, *, new: bool = False) -> str:
    if not (sys.stdin and sys.stdin.isatty()):
        raise Refused(f"{need}. Set {variable}")
    typed: str = click.prompt(need, hide_input=True, confirmation_prompt=new, err=True)
    if new:
        accounts.check_passphrase(typed)
    return typed


def _recovery_advice(key: str) -> str:
    return (
        f"Recovery key: {key}\n"
        "It opens this workspace and its backups, and will not be shown again. "
        "Keep it locked away from this computer."
    )


def _leave(workspace: Workspace) -> None:
    with suppress(*EXPECTED):  # The command has done its work. A missed backup becomes overdue.
        backups.start_if_due(workspace)


def _folder(named: str | Path) -> Path:
    return Path(os.path.expanduser(named))  # noqa: PTH111 - pathlib's raises on "~nobody-here".


def _json_line(fields: object) -> str:
    line = msgspec.json.encode(fields).decode()
    return _CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", line)


def _inert(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def command(name: str) -> Callable[[Callable[..., int | None]], click.Command]:
    """A command whose function takes a `Console` first, and may return an exit status."""

    def define(run: Callable[..., int | None]) -> click.Command:
        @click.command(name)
        @workspace_option
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
        @wraps(run)
        def invoke(workspace: Path | None, as_json: bool, **options: object) -> None:
            context = click.get_current_context()
            try:
                context.exit(run(Console(workspace or context.obj, as_json), **options) or 0)
            except BrokenPipeError:
                raise
            except UnicodeEncodeError:
                raise click.UsageError("An argument holds bytes that are not text") from None
            except Exception as error:
                if isinstance(told := plain(error), EXPECTED):
                    raise click.ClickException(_inert(str(told))) from None
                raise

        return invoke

    return define


class ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if bare else args)
