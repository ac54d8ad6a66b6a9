"""The SDK's own client, against `praxis mcp` in a process of its own."""

import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from app.workspace import Workspace
from tests.support import fhir
from tests.support.terminal import Praxis

PROGRAM = ["-c", "from ui.cli import main; main()", "mcp"]
TOOLS = {
    "today",
    "context",
    "list_tools",
    "start",
    "wait",
    "cancel",
    "open_run",
    "call_tool",
    "submit",
}
DRILL = ("--reason", "A drill")


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    async def refusal(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture
def praxis(tmp_path, monkeypatch):
    """With one critical card that no specialist has seen. The test's side unlocks only once."""
    with Workspace.open(tmp_path / "workspace", "test") as workspace:
        monkeypatch.setattr("ui.cli.console.Console.workspace", workspace)
        praxis = Praxis(tmp_path)
        praxis("settings", "apply", "reasons_for=0")
        praxis.flag(fhir.patient())
        yield praxis


def register(praxis, scope):
    token = praxis("agents", "register", "scout", "--scope", scope).stdout.strip()
    return praxis.env | {"PRAXIS_AGENT_TOKEN": token}


def converse(env, conversation):
    async def connected():
        server = StdioServerParameters(command=sys.executable, args=PROGRAM, env=os.environ | env)
        async with Client(server, read_timeout_seconds=60) as client:
            await conversation(Agent(client))

    asyncio.run(connected())


def test_a_client_completes_both_kinds_of_run_until_it_is_stopped(praxis):
    async def conversation(agent):
        assert {each.name for each in (await agent.client.list_tools()).tools} == TOOLS
        (card,) = (await agent("today"))["cards"]
        assert (card["patient"], card["tier"]) == ("p1", "critical")
        await asks_the_specialists(agent)
        await answers_for_itself(agent)
        await is_held_when_ungrounded(agent)
        await cannot_approve(agent, card["card"])
        await is_stopped(agent)

    async def asks_the_specialists(agent):
        twice = [agent("start", operation="a", patient="p1") for _ in range(2)]
        first, second = await asyncio.gather(*twice)
        assert first == second
        assert first["status"] == "running"
        done = await agent("wait", operation="a")
        assert (done["run"], done["status"]) == (first["run"], "succeeded")
        assert any(each["title"].startswith("Kidney") for each in done["story"])
        assert await agent("cancel", operation="a") == done
        assert len(praxis.json("runs")) == 1
        assert "seconds" in await agent.refusal("wait", operation="a", seconds=3600)

    async def submit(agent, operation, text):
        read = await agent(
            "call_tool", operation=operation, tool="labs", parameters={"analyte": "potassium"}
        )
        claim = {"text": text, "cites": [read["result"][0]["locator"]]}
        return await agent("submit", operation=operation, assessment={"claims": [claim]})

    async def answers_for_itself(agent):
        assert "labs" in {each["name"] for each in (await agent("list_tools"))["tools"]}
        opened = await agent("open_run", operation="b", patient="p1")
        assert "6.6" in opened["context"]["relevant_change"][0]["headline"]
        assert (await submit(agent, "b", "Potassium reached 6.6"))["needs_review"]
        assert "Potassium reached" not in praxis("explain", "p1").stdout
        praxis("runs", "review", opened["run"], "approve")
        assert "scout: Potassium reached 6.6" in praxis("explain", "p1").stdout

    async def is_held_when_ungrounded(agent):
        await agent("open_run", operation="c", patient="p1")
        assert "7.9" in (await submit(agent, "c", "Potassium is 7.9"))["sent_back"]
        held = await submit(agent, "c", "Potassium is 8.1")
        assert (held["sent_back"], held["remarks"]) == ("", [])
        assert [each["id"] for each in praxis.json("runs", "--held")] == [held["run"]]
        assert "8.1 (NOT GROUNDED" in praxis("runs", "show", held["run"], "--agents").stdout

    async def cannot_approve(agent, card):
        await agent("open_run", operation="d", patient="p1")
        assert "approval" in await agent.refusal("call_tool", operation="d", tool="submit_order")
        assert "Unknown tool" in await agent.refusal("approve", card=card)
        assert praxis.json("outbox") == []
        assert [each["id"] for each in praxis.json("queue")] == [card]

    async def is_stopped(agent):
        praxis("switches", "stop", "integration", "mcp", *DRILL)
        assert "A drill" in await agent.refusal("today")
        praxis("switches", "clear", "integration", "mcp", *DRILL)
        assert await agent("call_tool", operation="d", tool="findings")
        praxis("agents", "revoke", "scout")
        assert "revoked" in await agent.refusal("call_tool", operation="d", tool="findings")
        assert "revoked" in await agent.refusal("today")

    converse(register(praxis, "run"), conversation)
    praxis("replay", "--all")
    praxis("verify")


def test_the_read_scope_only_reads(praxis):
    async def conversation(agent):
        assert (await agent("today"))["warnings"]  # The workspace is pinned to a date.
        assert (await agent("context", patient="p1"))["patient_id"] == "p1"
        for tool, arguments in {
            "start": {"patient": "p1"},
            "open_run": {"patient": "p1"},
            "wait": {},
            "cancel": {},
            "call_tool": {"tool": "findings"},
            "submit": {"assessment": {}},
        }.items():
            assert "only read" in await agent.refusal(tool, operation="a", **arguments)

    converse(register(praxis, "read"), conversation)
    assert praxis.json("runs") == []


def test_it_prints_only_protocol_and_ends_when_the_client_hangs_up(praxis):
    praxis.env = register(praxis, "read")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    with praxis.start("mcp") as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "Praxis"
        assert server.communicate(timeout=30) == ("", "")
    assert server.returncode == 0


@pytest.mark.parametrize(("token", "why"), [("", "PRAXIS_AGENT_TOKEN"), ("x", "not registered")])
def test_it_does_not_start_without_a_registered_credential(praxis, token, why):
    refused = praxis("mcp", status=1, PRAXIS_AGENT_TOKEN=token)
    assert why in refused.stderr
    assert refused.stdout == ""


def test_it_makes_no_workspace(tmp_path):
    assert "no workspace" in Praxis(tmp_path)("mcp", status=1, PRAXIS_AGENT_TOKEN="x").stderr
    assert not (tmp_path / "workspace").exists()
