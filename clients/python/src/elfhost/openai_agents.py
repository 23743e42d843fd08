"""Guards the OpenAI Agents SDK's tools: Agent(name=..., tools=guard([...]))."""

import copy
import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import agents
from agents import ToolGuardrailFunctionOutput as Outcome

from ._gate import Gate, failure

__all__ = ["guard"]

# These run on OpenAI's machines, before the program hears of the call.
_HOSTED = (
    agents.WebSearchTool,
    agents.FileSearchTool,
    agents.CodeInterpreterTool,
    agents.ImageGenerationTool,
    agents.HostedMCPTool,
    agents.ToolSearchTool,
    agents.ProgrammaticToolCallingTool,
)


def guard(tools: Iterable[agents.Tool], gate: Gate | None = None) -> list[agents.Tool]:
    """Returns guarded copies of the tools. A kind that runs here and cannot be checked is a TypeError."""
    gate = gate or Gate(agent="openai-agents")
    return [_guard(tool, gate) for tool in tools]


def _guard(tool: agents.Tool, gate: Gate) -> agents.Tool:
    if isinstance(tool, agents.FunctionTool):
        return _function(tool, gate)
    if isinstance(tool, agents.ShellTool):
        run = tool.executor
        return replace(tool, executor=lambda r: _run(gate, _shell(r.data.action.commands), lambda: run(r))) if run else tool
    if isinstance(tool, agents.ApplyPatchTool):
        return replace(tool, editor=_Editor(tool.editor, gate))
    if isinstance(tool, agents.CustomTool):
        name, invoke = tool.name, tool.on_invoke_tool
        return replace(tool, on_invoke_tool=lambda ctx, text: _run(gate, [(name, {"input": text})], lambda: invoke(ctx, text)))
    if isinstance(tool, _HOSTED):
        return tool
    raise TypeError(f"elfhost cannot check the calls of a {type(tool).__name__}")


def _function(tool: agents.FunctionTool, gate: Gate) -> agents.FunctionTool:
    """Uses guardrails, so that the wait for a person does not count toward the tool's own time limit."""
    owed: dict[str, str] = {}

    async def before(data: agents.ToolInputGuardrailData) -> Outcome:
        try:
            decision = await gate.acheck(tool.name, json.loads(data.context.tool_arguments or "{}"))
        except ValueError as error:
            decision = failure(error)
        if decision.advice:
            owed[data.context.tool_call_id] = decision.advice
        return Outcome.allow() if decision else Outcome.reject_content(str(decision))

    def after(data: agents.ToolOutputGuardrailData) -> Outcome:
        if (advice := owed.pop(data.context.tool_call_id, "")) and data.context.tool_call:
            text = agents.ItemHelpers.tool_call_output_item(data.context.tool_call, data.output)["output"]
            if isinstance(text, str):
                return Outcome.reject_content(f"{text}\n\n{advice}")  # This only replaces what the model reads.
        return Outcome.allow()

    guarded = copy.copy(tool)
    guarded.tool_input_guardrails = [*(tool.tool_input_guardrails or []), agents.ToolInputGuardrail(before, "elfhost")]
    guarded.tool_output_guardrails = [*(tool.tool_output_guardrails or []), agents.ToolOutputGuardrail(after, "elfhost")]
    return guarded


def _shell(commands: list[str]) -> list[tuple[str, dict[str, str]]]:
    """An executor may give each command a shell of its own, or run them all in one, so both are checked."""
    return [("Bash", {"command": command}) for command in dict.fromkeys([*commands, "\n".join(commands)])]


async def _run(gate: Gate, calls: list[tuple[str, dict[str, str]]], run: Callable[[], Any], denial: Any = str) -> Any:
    advice = ""
    for name, arguments in calls:
        if not (decision := await gate.acheck(name, arguments)):
            return denial(str(decision))
        advice = decision.advice or advice
    if inspect.isawaitable(result := run()):
        result = await result
    return f"{result or ''}\n\n{advice}" if advice and isinstance(result, str | None) else result


@dataclass
class _Editor:
    editor: agents.ApplyPatchEditor
    gate: Gate

    async def _apply(self, operation: agents.ApplyPatchOperation) -> Any:
        verb = {"create_file": "Add", "update_file": "Update", "delete_file": "Delete"}[operation.type]
        head = [f"*** {verb} File: {operation.path}", *([f"*** Move to: {operation.move_to}"] if operation.move_to else [])]
        if any("\n" in line for line in head):
            return _failed(str(failure(ValueError("the path has a line break in it"))))
        patch = "\n".join(["*** Begin Patch", *head, *(operation.diff or "").splitlines(), "*** End Patch"])
        apply = getattr(self.editor, operation.type)
        return await _run(self.gate, [("apply_patch", {"patch": patch})], lambda: apply(operation), _failed)

    create_file = update_file = delete_file = _apply


def _failed(text: str) -> agents.ApplyPatchResult:
    return agents.ApplyPatchResult(status="failed", output=text)
