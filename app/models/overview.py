"""A card for each model that is here or can be fetched, and who serves each role."""

from enum import StrEnum

from msgspec import Struct

from app.models.approving import is_approved
from app.models.managing import obstacle, refusing
from app.models.running import library
from app.workspace import Workspace
from models import catalog
from models.gate import Report
from models.library import Entry, Index, Library
from models.roles import Kind, Role
from models.server import Server
from models.suites import Aspect, Measure

__all__ = [
    "Aspect",
    "Card",
    "Kind",
    "Measure",
    "Overview",
    "Post",
    "Report",
    "Role",
    "Server",
    "State",
]


class State(StrEnum):
    SERVING = "serving"
    PASSED = "passed"
    REFUSED = "refused"
    UNTESTED = "untested"
    CHANGED = "changed"
    AVAILABLE = "available"


class Card(Struct, frozen=True):
    name: str
    kind: Kind
    state: State
    origin: str
    license: str
    # On disk, or to download.
    megabytes: int
    note: str = ""
    digest: str = ""
    server: Server | None = None
    # The roles that it could serve, and those that it is assigned.
    roles: tuple[Role, ...] = ()
    assigned: tuple[Role, ...] = ()
    # By tier: those that still hold for this computer and this Praxis.
    reports: dict[int, Report] = {}
    # It came with Praxis, and goes only when Praxis does.
    shipped: bool = False
    # Of a server, when a workspace was asked about: whether its records may go there.
    approved: bool | None = None

    def passed(self, role: Role) -> bool:
        report = self.reports.get(role.tier)
        return bool(report and report.passed) and self.state is not State.CHANGED


class Post(Struct, frozen=True):
    role: Role
    model: str = ""
    # Why the model that is assigned does not serve.
    problem: str = ""

    @property
    def filled(self) -> bool:
        return bool(self.model and not self.problem)


class Overview(Struct, frozen=True):
    # Why no model's file can run here, if none can.
    obstacle: str
    posts: tuple[Post, ...]
    cards: tuple[Card, ...]

    @property
    def needs_setting_up(self) -> bool:
        return any(post.role.tier == 1 and not post.filled for post in self.posts)

    @property
    def megabytes_to_set_up(self) -> int:
        empty = [post.role for post in self.posts if post.role.tier == 1 and not post.filled]
        usable = {c.name for c in self.cards if c.state not in (State.AVAILABLE, State.CHANGED)}
        offers = (catalog.TIER_1[role] for role in empty)
        return sum(offer.megabytes for offer in offers if offer.name not in usable)

    def card(self, name: str) -> Card:
        return next(card for card in self.cards if card.name == name)


@refusing()
def overview(workspace: Workspace | None = None) -> Overview:
    shelf = library()
    index = shelf.read()
    posts = tuple(_post(shelf, index, role, workspace) for role in Role)
    held = [_card(shelf, entry, posts, workspace) for entry in index.entries.values()]
    offered = [
        Card(o.name, o.kind, State.AVAILABLE, o.repository, o.license, o.megabytes, o.note)
        for o in catalog.OFFERS.values()
        if o.name not in index.entries
    ]
    return Overview(obstacle(), posts, (*held, *offered))


def _post(shelf: Library, index: Index, role: Role, workspace: Workspace | None) -> Post:
    if role not in index.assigned:
        return Post(role)
    entry = index.entry(index.assigned[role])
    problem = (not entry.server and obstacle()) or shelf.objection(entry, role)
    if not problem and workspace and entry.server and not is_approved(workspace, entry.server):
        problem = f"{entry.name} has not been approved for this workspace"
    return Post(role, entry.name, problem)


def _card(
    shelf: Library, entry: Entry, posts: tuple[Post, ...], workspace: Workspace | None
) -> Card:
    own = [post for post in posts if post.model == entry.name]
    reports = {role.tier: report for role in entry.roles if (report := entry.report(role))}
    signs = {
        State.CHANGED: not shelf.intact(entry),
        State.SERVING: any(post.filled for post in own),
        State.PASSED: any(report.passed for report in reports.values()),
        State.REFUSED: bool(reports),
    }
    offer = catalog.OFFERS.get(entry.name)
    return Card(
        entry.name,
        entry.kind,
        next((state for state in signs if signs[state]), State.UNTESTED),
        entry.origin,
        entry.license,
        round(entry.stamp[0] / 1e6),
        offer.note if offer and offer.repository == entry.origin else "",
        "" if entry.server else entry.digest,
        entry.server,
        tuple(entry.roles),
        tuple(post.role for post in own),
        reports,
        shelf.is_shipped(entry),
        is_approved(workspace, entry.server) if workspace and entry.server else None,
    )
