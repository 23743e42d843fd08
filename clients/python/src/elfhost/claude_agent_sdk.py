"""Guards the Claude Agent SDK's tools: query(prompt=..., options=guard(ClaudeAgentOptions(...)))."""

from dataclasses import replace

from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher
from claude_agent_sdk.types import PreToolUseHookSpecificOutput

from ._gate import Gate

__all__ = ["guard"]

# The daemon has its own limit on the wait for a person, which the hook must outlast.
_HOOK_SECONDS = 24 * 60 * 60


def guard(options: ClaudeAgentOptions | None = None, gate: Gate | None = None) -> ClaudeAgentOptions:
    """Returns a copy of the options, with a hook before every tool: built-in ones, MCP servers' and subagents'."""
    options = options or ClaudeAgentOptions()
    checker = gate or Gate(workspace=options.cwd, agent="claude-agent-sdk")

    async def before(event: HookInput, _id: str | None, _context: HookContext) -> HookJSONOutput:
        if event["hook_event_name"] != "PreToolUse":
            return {}
        decision = await checker.acheck(event["tool_name"], event["tool_input"], cwd=event["cwd"])
        # A pass is never "allow", which would skip the SDK's own permissions.
        output: PreToolUseHookSpecificOutput = {"hookEventName": "PreToolUse"}
        if not decision:
            output["permissionDecision"], output["permissionDecisionReason"] = "deny", str(decision)
        elif decision.advice:
            output["additionalContext"] = decision.advice
        return {"hookSpecificOutput": output}

    hooks = dict(options.hooks or {})
    hooks["PreToolUse"] = [*hooks.get("PreToolUse", []), HookMatcher(hooks=[before], timeout=_HOOK_SECONDS, on_failure="block")]
    return replace(options, hooks=hooks)
