from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.agents import context
from tests.support.agents import AGENT, HYPERKALEMIA, case
from tests.support.charts import lab

LONG = case(*HYPERKALEMIA, *(lab("sodium", 140, ago) for ago in range(20, 400, 2)))


def packet(of, agent="kidney", **changes):
    return context.build(of, replace(AGENT[agent], **changes), of.card.findings)


@given(st.integers(500, 6000))
def test_a_packet_fits_its_budget_and_says_what_it_left_out(budget):
    whole, cut = packet(LONG, token_budget=24_000), packet(LONG, token_budget=budget)
    kept = len(cut.longitudinal_window)
    lost = len(whole.longitudinal_window) - kept
    assert cut.tokens <= budget and not whole.left_out
    assert cut.longitudinal_window == whole.longitudinal_window[:kept]
    assert any(note.startswith(f"{lost} older") for note in cut.left_out) == bool(lost)
    assert cut.relevant_change[0] == whole.relevant_change[0]


def test_a_packets_id_is_its_content():
    assert packet(case()).context_id == packet(case()).context_id
    others = packet(case(), "medication"), packet(case(), version=2), packet(LONG), packet(case())
    assert len({each.context_id for each in others}) == 4


def test_an_agent_is_given_only_its_own_field():
    both = case(*HYPERKALEMIA, lab("ferritin", 80))
    kidney, prevention = (
        str(packet(both, id).longitudinal_window) for id in ("kidney", "prevention")
    )
    assert "Potassium" in kidney and "Ferritin" not in kidney
    assert "Ferritin" in prevention and "Potassium" not in prevention
