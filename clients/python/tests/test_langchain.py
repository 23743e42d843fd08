import asyncio

import pytest
from conftest import COMMANDS, assert_guarded, run_example, run_shell
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.types import Command

from elfhost.langchain import guard


class Model(FakeMessagesListChatModel):
    results: list

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.results = [message.content for message in messages if isinstance(message, ToolMessage)]
        return super()._generate(messages, *args, **kwargs)


@pytest.fixture
def model():
    calls = [{"name": "shell", "args": {"command": command}, "id": str(i)} for i, command in enumerate(COMMANDS)]
    return Model(responses=[AIMessage("", tool_calls=calls), AIMessage("done")], results=[])


@tool("shell", description="Runs a command")
def plain(command: str):
    return run_shell(command)


@tool("shell", description="Runs a command")
async def awaited(command: str):
    return [{"type": "text", "text": run_shell(command)}]


@tool("shell", description="Runs a command")
def updating(command: str, runtime: ToolRuntime):
    return Command(update={"messages": [ToolMessage(run_shell(command), tool_call_id=runtime.tool_call_id)]})


def test_the_manual(model):
    run_example("elfhost.langchain", model=model, shell=plain)
    assert_guarded(model.results)


@pytest.mark.parametrize("shell", [plain, awaited, updating])
def test_async_agents(model, shell):
    asyncio.run(create_agent(model, [shell], middleware=[guard()]).ainvoke({"messages": ["go"]}))
    assert_guarded(model.results)
