"""What the agents may ask of the EHR about one loop."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from app import ehr
from app.runtime import controls
from app.workspace import Workspace
from engine.agents.switches import Use
from engine.facts import DIARY, Claim, Fact, Slot
from engine.intake import identity
from engine.loops import matching
from engine.loops.dossier import Dossier, Paper
from engine.loops.goals import Kind
from store.cards import loops
from store.intake import records
from sync.errors import Unanswered, Unreachable

if TYPE_CHECKING:
    from sync.fhir.client import Client

_LOOKS_AHEAD = timedelta(60)


class Line(ExitStack):
    """One pass's line to the EHR. It is opened on first use, and not tried again once down."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self._down = workspace, ""

    @cached_property
    def _client(self) -> Client:
        return self.enter_context(ehr.client(self.workspace))

    def ask[T](self, about: str, question: Callable[[Client], Sequence[T]]) -> Sequence[T] | str:
        why = self._down or controls.why_stopped(self.workspace, Use(integration="ehr"))
        try:
            return f"{about} could not be checked. {why}" if why else question(self._client)
        except Unanswered as error:
            self._down = str(error) if isinstance(error, Unreachable) else ""
            return f"{about} could not be checked. {error}"

    @cached_property
    def slots(self) -> Sequence[Slot] | str:
        from sync.fhir import asking

        today = self.workspace.now().date()
        return self.ask("Free times", lambda c: asking.free_slots(c, today, today + _LOOKS_AHEAD))


class Asker:
    def __init__(self, line: Line, dossier: Dossier) -> None:
        self._line, self._dossier = line, dossier
        self._loop, self._patient = dossier.loop, dossier.chart.patient

    def slots(self) -> tuple[Slot, ...] | str:
        found = self._line.slots
        return (
            found
            if isinstance(found, str)
            else on_offer(self._line.workspace, self._dossier, found)
        )

    def claims(self) -> tuple[Claim, ...] | str:
        from sync.fhir import asking

        since = self._loop.counts_from
        return self._about_patient(
            "Claims",
            lambda client: [
                each
                for each in asking.claims(client, self._patient, since)
                if each.when.day >= since and matching.is_about(self._loop, each)
            ],
        )

    def papers(self) -> tuple[Paper, ...] | str:
        from sync.fhir import asking

        is_discharge = self._loop.kind is Kind.DISCHARGE
        since = self._loop.opened.date() - timedelta(14 if is_discharge else 0)

        def wanted(document: Fact) -> bool:
            is_summary = is_discharge and matching.DISCHARGE_SUMMARY in document.what.codes
            is_ours = is_summary or matching.is_about(self._loop, document)
            return is_ours and document.when.day >= since

        return self._about_patient(
            "Documents", lambda client: asking.papers(client, self._patient, since, wanted)
        )

    def _about_patient[T](
        self, about: str, question: Callable[[Client], list[T]]
    ) -> tuple[T, ...] | str:
        from sync.fhir import asking

        def checked(client: Client) -> list[T]:
            asking.confirm_identity(client, self._patient)
            return question(client)

        found = () if identity.is_from_file(self._patient.id) else self._line.ask(about, checked)
        return found if isinstance(found, str) else tuple(found)


def imported_slots(workspace: Workspace) -> list[Slot]:
    facts = records.current_facts(workspace.db, [[DIARY]])
    return [each for each in facts if isinstance(each, Slot)]


def on_offer(workspace: Workspace, dossier: Dossier, slots: Sequence[Slot]) -> tuple[Slot, ...]:
    with workspace.reading() as db:
        taken = loops.promised_slots(db)
    free = (each for each in slots if each.source not in taken)
    return matching.suitable(dossier.loop, free, dossier.now)
