"""Every page, a line each, in the order of the navigation."""

from collections.abc import Callable
from enum import StrEnum
from pkgutil import resolve_name
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from app.cards.queue import Status
from engine.access import Permission
from engine.cards.handoffs import Tray
from ui.window.session import Session


class Group(StrEnum):
    TRAINING = "Training"
    DAY = "The day"
    WEEK = "The week"
    SET_UP = "Set-up"
    ADMINISTRATION = "Administration"

    @property
    def starts_open(self) -> bool:
        return self in (Group.TRAINING, Group.DAY, Group.WEEK)


class Destination(NamedTuple):
    name: str
    icon: str
    # The class under `ui.window.pages`. It is imported, and given the session, when first shown.
    page: str
    key: str = ""
    # How much waits there.
    count: Callable[[Status], int] = lambda _: 0
    # It is hidden from anyone without this.
    needs: Permission | None = Permission.CHARTS
    # It has no place in the navigation, which marks this other page for it.
    under: str = ""

    def build(self, session: Session) -> QWidget:
        page: QWidget = resolve_name(f"ui.window.pages.{self.page}")(session)
        return page


def _unsent(status: Status) -> int:
    return sum(n for state, n in status.outbox.items() if state.is_open)


def _cards(tray: Tray) -> Callable[[Status], int]:
    return lambda status: status.trays[tray]


GROUPS = {
    Group.TRAINING: [
        Destination("Scenarios", "graduation-cap", "training.scenarios:ScenariosPage", "F2"),
        Destination("Simulated EHR", "hospital", "training.ehr:SimulatedEhrPage", "F3"),
    ],
    Group.DAY: [
        Destination("Today", "sun", "queue:TodayPage", "Ctrl+1", _cards(Tray.TODAY)),
        Destination(
            "Messages", "inbox", "messages.page:MessagesPage", "Ctrl+2", lambda s: s.unread_messages
        ),
        Destination("Huddle", "clipboard-list", "huddle.page:HuddlePage", "Ctrl+3"),
        Destination("Loops", "repeat", "loops.page:LoopsPage", "Ctrl+4", lambda s: s.loops_due),
        Destination("Panel", "users", "panel.page:PanelPage", "Ctrl+5"),
        Destination("Patient", "user", "patient.page:PatientPage", under="Panel"),
        Destination("Outbox", "send", "outbox:OutboxPage", "Ctrl+6", _unsent),
    ],
    Group.WEEK: [
        Destination("Waiting", "hourglass", "queue:WaitingPage", "Ctrl+7", _cards(Tray.WAITING)),
        Destination("Backlog", "archive", "queue:BacklogPage", "Ctrl+8", _cards(Tray.BACKLOG)),
        Destination(
            "Routine", "calendar-clock", "queue:RoutinePage", "Ctrl+9", _cards(Tray.ROUTINE)
        ),
        Destination("Outreach", "mails", "outreach.page:OutreachPage"),
        Destination("Practice", "chart-line", "practice.page:PracticePage"),
    ],
    Group.SET_UP: [
        Destination("EHR", "plug", "ehr.page:EhrPage", needs=None),
        Destination("Files", "folder-clock", "files:FilesPage", needs=None),
        Destination("Matches", "merge", "matches:MatchesPage", count=lambda s: s.possible_matches),
        Destination("Unrecognized", "tags", "terms:TermsPage"),
        Destination("Rules", "list-checks", "rules:RulesPage"),
        Destination("Guidance", "book-open", "guidance:GuidancePage"),
        Destination("Models", "cpu", "models.page:ModelsPage", needs=Permission.TUNE),
        Destination("Settings", "settings", "settings:SettingsPage", "Ctrl+,"),
    ],
    Group.ADMINISTRATION: [
        Destination("People", "user-round-cog", "people.page:PeoplePage", needs=None),
        Destination("Audit", "scroll-text", "audit:AuditPage", needs=Permission.AUDIT),
        Destination("Backup", "database-backup", "backup:BackupPage", needs=Permission.ADMINISTER),
        Destination(
            "Governance",
            "shield-check",
            "governance.page:GovernancePage",
            "Ctrl+G",
            lambda s: s.held,
            Permission.GOVERN,
        ),
    ],
}


def open_to(session: Session) -> dict[Group, list[Destination]]:
    """The pages that this person may use."""
    allowed = {
        group: [d for d in pages if not d.needs or session.workspace.may(d.needs)]
        for group, pages in GROUPS.items()
        if group is not Group.TRAINING or session.workspace.is_training
    }
    return {group: pages for group, pages in allowed.items() if pages}
