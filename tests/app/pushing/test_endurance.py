"""Many approvals, through a server that fails in every way that it can."""

import pytest

from app import ehr, pushing
from app.cards import deciding, queue, reviewing
from engine.cards.ranking import Worklist
from engine.cards.writes import Delivery, Route
from tests.support import fhir
from tests.support.epic_like import FAULTS, EpicLike


def record(id):
    potassium = fhir.observation("potassium", 6.6, of=id)
    return [fhir.patient(id, family=f"Family{id}"), potassium, fhir.encounter(of=id)]


@pytest.mark.slow
@pytest.mark.parametrize(("approvals", "trouble"), [(24, 0.7), (1000, 0.3)])
def test_none_is_lost_or_duplicated_and_every_doubt_is_shown(desk, workspace, approvals, trouble):
    records = [record(f"p{number}") for number in range(approvals)]
    desk.lines(*(fhir.bundle(*each) for each in records))
    reviewing.refresh(workspace)
    with EpicLike(*(each for one in records for each in one), trouble=trouble) as epic:
        ehr.connect(workspace, epic.url, "backend", client_id="praxis", profile="epic")
        approved = {}
        for row in queue.rows(workspace, Worklist.TODAY):
            deciding.approve(workspace, approval := deciding.draft(workspace, row.card.id))
            approved[approval.writes[-1].id] = approval.writes[-1].text
        assert len(approved) == approvals

        def notes():
            return [item for item in desk.items() if item.write.route is Route.NOTE]

        for _ in range(approvals):
            desk.push()
            held, shown = epic.copies(), notes()
            assert max(held.values(), default=1) == 1
            for item in shown:
                if item.state is not Delivery.UNKNOWN:
                    assert (item.write.id in held) == (item.state is Delivery.CONFIRMED)
            troubled = [item for item in shown if item.state.needs_a_person]
            warned = queue.status(workspace).outbox
            assert sum(n for state, n in warned.items() if state.needs_a_person) == len(troubled)
            assert all(item.detail and item.owner == "Dr. Test" for item in troubled)
            if all(item.state is Delivery.CONFIRMED for item in shown):
                break
            if not any(item.state is Delivery.QUEUED for item in shown):
                desk.push()  # Whatever can be found is found before a person is asked.
                for item in (each for each in notes() if each.state.needs_a_person):
                    pushing.settle(workspace, item.write.id, arrived=item.write.id in held)
        assert sorted(epic.notes) == sorted(approved.values())
        assert set(epic.met) == {"", *FAULTS}
        vouched_for = [item for item in notes() if item.detail.startswith("Seen by")]
        assert len(vouched_for) == epic.met["hidden"]
