"""Commands for accounts, passphrases and the recovery key."""

import click

from app.custody import accounts, notices, recovery
from engine.access import ASSIGNABLE, Account, Permission, Role
from ui.cli.console import Console, ListsByDefault, command

_roles = click.option(
    "--role",
    "roles",
    type=click.Choice([role.value for role in ASSIGNABLE]),
    multiple=True,
    required=True,
    help="May be given more than once. A coordinator is given the nurse's.",
)


@click.group(cls=ListsByDefault)
def people() -> None:
    """List and manage who can open this workspace."""


def _say(console: Console, account: Account, words: str = "") -> None:
    fields = {"name": account.name, "roles": sorted(account.roles), "owner": account.owner}
    line = f"{account.name:<28}  {account.standing}{' (owner)' * account.owner}"
    console.say(words or line, fields)


@command("list")
def list_(console: Console) -> None:
    """List everyone and their roles."""
    for account in accounts.everyone(console.workspace):
        _say(console, account)


@command("add")
@click.argument("name")
@_roles
def add(console: Console, name: str, roles: tuple[str, ...]) -> None:
    """Add a person, who chooses their own passphrase."""
    console.workspace.require(Permission.ADMINISTER)
    passphrase = console.new_passphrase(name)
    _say(console, accounts.add(console.workspace, name, map(Role, roles), passphrase))


@command("roles")
@click.argument("name")
@_roles
def roles_(console: Console, name: str, roles: tuple[str, ...]) -> None:
    """Replace a person's roles."""
    console.workspace.require(Permission.ADMINISTER)
    chosen, passphrase = [Role(each) for each in roles], None
    if accounts.needs_new_passphrase(accounts.find(console.workspace, name), chosen):
        passphrase = console.new_passphrase(name)
    _say(console, accounts.set_roles(console.workspace, name, chosen, passphrase))


@command("reset")
@click.argument("name")
def reset(console: Console, name: str) -> None:
    """Let a person who has forgotten their passphrase choose another."""
    console.workspace.require(Permission.ADMINISTER)
    account = accounts.reset_passphrase(console.workspace, name, console.new_passphrase(name))
    _say(console, account, f"{account.name} has a new passphrase")


@command("remove")
@click.argument("name")
def remove(console: Console, name: str) -> None:
    """End a person's access at once. What they did stays in the record."""
    account = accounts.remove(console.workspace, name)
    _say(console, account, f"{account.name} can no longer sign in. {accounts.KEY_UNCHANGED}")


@command("hand-over")
@click.argument("name")
def hand_over(console: Console, name: str) -> None:
    """Make another clinician the owner. The recovery key stops working."""
    account = accounts.hand_over(console.workspace, name, console.passphrase)
    _say(console, account, f"{account.name} is the owner, and should now make a recovery key")


@command("idle")
@click.argument("minutes", type=int, required=False)
def idle(console: Console, minutes: int | None) -> None:
    """Show or set how long the window waits before it locks."""
    if minutes is not None:
        accounts.set_idle_minutes(console.workspace, minutes)
    minutes = accounts.idle_minutes(console.workspace)
    console.say(f"The window locks after {minutes} idle minutes", {"minutes": minutes})


@command("passphrase")
def passphrase_(console: Console) -> None:
    """Set or change your own passphrase."""
    workspace = console.workspace
    new = console.new_passphrase(workspace.user)
    accounts.change_passphrase(workspace, console.passphrase, new)
    _say(console, workspace.account, "Your passphrase has been changed")


@click.group("recovery")
def recovery_() -> None:
    """Make the recovery key, or use it."""


@command("new-key")
def new_key(console: Console) -> None:
    """Make a recovery key in place of any other, and show it once."""
    console.offers_key = False
    console.show_recovery_key(recovery.new_key(console.workspace, console.passphrase))


@command("reset")
def reset_owner(console: Console) -> None:
    """Give the owner a new passphrase, with the recovery key."""
    key = console.recovery_key()
    owner = recovery.reset_owner(console.folder, key, console.new_passphrase("the owner"))
    _say(console, owner, f"{owner.name} has a new passphrase")


@command("notices")
@click.option("--dismiss", is_flag=True, help="Do not tell you of these events again.")
def notices_(console: Console, dismiss: bool) -> None:
    """List what needs your notice: emergency access, changes of access and failing backups."""
    console.warns = False
    console.workspace.catch_up()
    current = notices.current(console.workspace)
    for notice in current:
        console.say(notice.text, notice._asdict())
    if dismiss and (through := max((each.number for each in current), default=0)):
        notices.dismiss(console.workspace, through)


for each in (list_, add, roles_, reset, remove, hand_over, idle):
    people.add_command(each)
for each in (new_key, reset_owner):
    recovery_.add_command(each)

COMMANDS = [people, passphrase_, recovery_, notices_]
