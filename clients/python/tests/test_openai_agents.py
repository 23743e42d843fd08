import asyncio
from pathlib import Path

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from conftest import COMMANDS, assert_guarded, run_example, run_shell
from openai.types import responses

from elfhost.openai_agents import guard

agents.set_tracing_disabled(True)


def scripted(calls):
    return ScriptedModel([list(calls), [assistant_message("done")]])


def results(model):
    return [item["output"] for item in model.last_call.input if "output" in item]


def run(tool, calls):
    model = scripted(calls)
    asyncio.run(agents.Runner.run(agents.Agent(name="test", model=model, tools=guard([tool])), "go"))
    return results(model)


def function_calls():
    return [function_call("shell", {"command": command}, call_id=str(i)) for i, command in enumerate(COMMANDS)]


def shell_call(i, *commands):
    return responses.ResponseFunctionShellToolCall(
        type="shell_call", id=str(i), call_id=str(i), status="completed", action={"commands": commands}
    )


def test_the_manual():
    @agents.function_tool
    def shell(command: str):
        return run_shell(command)

    model = scripted(function_calls())
    run_example("elfhost.openai_agents", model=model, shell=shell)
    assert_guarded(results(model))
    assert not shell.tool_input_guardrails


def test_an_async_function():
    @agents.function_tool
    async def shell(command: str):
        return {"printed": run_shell(command)}

    assert_guarded(run(shell, function_calls()))


def test_the_shell_tool():
    tool = agents.ShellTool(executor=lambda request: "".join(map(run_shell, request.data.action.commands)))
    assert_guarded(run(tool, [shell_call(i, "true", command) for i, command in enumerate(COMMANDS)]))
    Path("sub").mkdir()
    Path("sub/inner").symlink_to("../.env")
    Path("outer").symlink_to(".env")
    for name in "inner", "outer":
        assert "secret.dotenv" in str(run(tool, [shell_call(0, "cd sub", f"cat {name}")]))


def test_a_custom_tool():
    tool = agents.CustomTool("shell", "Runs a command", lambda _, text: run_shell(text))
    call = responses.ResponseCustomToolCall
    assert_guarded(
        run(tool, [call(type="custom_tool_call", name="shell", call_id=str(i), input=c) for i, c in enumerate(COMMANDS)])
    )


def test_the_patch_tool():
    class Editor:
        def create_file(self, operation):
            applied.append(operation.path)

        update_file = delete_file = create_file

    applied = []
    operations = [
        {"type": "create_file", "path": "notes.txt", "diff": "+hello\n"},
        {"type": "update_file", "path": ".env", "diff": "@@\n-a\n+b\n"},
        {"type": "delete_file", "path": ".env"},
    ]
    call = responses.ResponseApplyPatchToolCall
    calls = [
        call(type="apply_patch_call", id=str(i), call_id=str(i), status="completed", operation=o)
        for i, o in enumerate(operations)
    ]
    denied = run(agents.ApplyPatchTool(editor=Editor()), calls)
    assert applied == ["notes.txt"]
    assert ["secret.dotenv" in text for text in denied] == [True, True]


def test_other_kinds():
    hosted = agents.WebSearchTool()
    assert guard([hosted]) == [hosted]
    with pytest.raises(TypeError, match="LocalShellTool"):
        guard([agents.LocalShellTool(executor=str)])
