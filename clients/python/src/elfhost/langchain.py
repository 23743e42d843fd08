"""Guards LangChain's tools: create_agent(model, tools, middleware=[guard()])."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from ._gate import Decision, Gate

__all__ = ["guard"]

_Result = ToolMessage | Command[Any]


def guard(gate: Gate | None = None) -> AgentMiddleware[Any, Any]:
    """Returns the middleware. Put it last, so that it sees calls as the others leave them."""
    return ElfhostMiddleware(gate or Gate(agent="langchain"))


class ElfhostMiddleware(AgentMiddleware[Any, Any]):
    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]) -> _Result:
        decision = self._gate.check(request.tool_call["name"], request.tool_call["args"])
        return _advised(handler(request), request, decision.advice) if decision else _denial(request, decision)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        decision = await self._gate.acheck(request.tool_call["name"], request.tool_call["args"])
        return _advised(await handler(request), request, decision.advice) if decision else _denial(request, decision)


def _denial(request: ToolCallRequest, decision: Decision) -> ToolMessage:
    return ToolMessage(str(decision), tool_call_id=request.tool_call["id"], name=request.tool_call["name"], status="error")


def _advised(result: _Result, request: ToolCallRequest, advice: str) -> _Result:
    if not advice:
        return result
    if isinstance(result, ToolMessage) and result.tool_call_id == request.tool_call["id"]:
        old = result.content
        content = f"{old}\n\n{advice}" if isinstance(old, str) else [*old, {"type": "text", "text": advice}]
        return result.model_copy(update={"content": content})
    if isinstance(result, Command) and isinstance(result.update, dict) and isinstance(result.update.get("messages"), list):
        return replace(
            result, update={**result.update, "messages": [_advised(m, request, advice) for m in result.update["messages"]]}
        )
    return result
