import pytest
from msgspec.structs import replace

from engine.agents.gateway import Gateway, Stopped, ToolRefused
from engine.agents.tools import EXECUTION, TOOLS
from tests.support.agents import AGENT, HYPERKALEMIA, case, unguarded
from tests.support.charts import lab, message

CASE = case(*HYPERKALEMIA, message("I feel dizzy"), lab("sodium", 120, ago=-3))


def gateway(guard=unguarded, **changes):
    return Gateway(CASE, replace(AGENT["kidney"], **changes), "run", guard)


@pytest.mark.parametrize(
    "tool, parameters, why",
    [
        ("timeline", {}, "not on this agent's list"),
        ("Pat Example", {}, "not on this agent's list"),
        ("labs", {"analyte": "potassium", "patient": "Pat"}, "Wrong parameters"),
        ("labs", {"analyte": "potassium", "last": 10**30}, "Wrong parameters"),
        ("labs", {"analyte": object()}, "Wrong parameters"),
        ("labs", {"analyte": "Pat"}, "Not a known measurement"),
        ("read_source", {"locator": "Patient/other"}, "no such record"),
        (
            "read_source",
            {"locator": "Result/5"},
            "no such record",
        ),  # It is after the review's date.
        ("read_guidance", {"section": "any"}, "No such section"),
    ],
)
def test_a_refused_call_is_recorded_without_its_words(tool, parameters, why):
    gate = gateway()
    with pytest.raises(ToolRefused, match=why):
        gate.call(tool, parameters)
    (call,) = gate.calls
    assert why in call.refused and "Pat" not in str(call) and not gate.passages


@pytest.mark.parametrize("tool", EXECUTION.values())
def test_no_manifest_can_grant_an_execution_tool(tool):
    with pytest.raises(ToolRefused, match="approval"):
        gateway(tools=(tool,)).call(tool, {})


def test_search_discovers_and_only_a_read_registers_evidence():
    gate = gateway(tools=(*TOOLS,))
    (lead,) = gate.call("search_documents", {"query": "dizzy"})
    gate.call("draft_task", {"text": "Call", "cites": [lead.locator]})
    assert not gate.passages
    (read,) = gate.call("read_source", {"locator": lead.locator})
    assert gate.passages == {lead.locator: read}
    assert (read.patient, read.version, read.digest) == (
        "p",
        "state",
        CASE.records.digest(read.sources),
    )


def test_calls_are_capped_and_the_same_call_has_the_same_key():
    gate = gateway(most_calls=3)
    gate.call("labs", {"analyte": "potassium", "last": 1})
    gate.call("labs", {"last": 1, "analyte": "potassium"})
    gate.call("labs", {"analyte": "potassium"})
    with pytest.raises(ToolRefused, match="all its calls"):
        gate.call("findings", {})
    assert gate.calls[0].key == gate.calls[1].key != gate.calls[2].key


def test_the_switches_are_asked_before_every_call():
    answers = iter(["", "Stop"])
    gate = gateway(lambda agent, tool: next(answers))
    assert gate.call("findings", {})
    with pytest.raises(Stopped):
        gate.call("findings", {})
