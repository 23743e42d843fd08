import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import claude_agent_sdk as sdk
import pytest
from conftest import COMMANDS, assert_guarded, run_example, run_shell

from elfhost.claude_agent_sdk import guard


class Model(BaseHTTPRequestHandler):
    """Makes the server's calls, one a turn, and keeps what the last request says after each."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        turns = json.dumps(request["messages"]).split('"type": "tool_use"')[1:]
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}, "end_turn"
        if request.get("tools"):
            self.server.results = turns
            if len(turns) < len(self.server.calls):
                name, command = self.server.calls[len(turns)]
                block, stop = {"type": "tool_use", "id": f"toolu_{len(turns)}", "name": name, "input": {}}, "tool_use"
                delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(turns)}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in {
            "message_start": {"message": message},
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": stop}, "usage": usage},
            "message_stop": {},
        }.items():
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())


@pytest.fixture
def model(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        yield server
        server.shutdown()


def test_the_manual(model):
    model.calls = [("Bash", command) for command in COMMANDS]
    run_example("elfhost.claude_agent_sdk")
    assert_guarded(model.results)


def test_own_tools_hooks_and_permissions(model):
    @sdk.tool("shell", "Runs a command", {"command": str})
    async def shell(arguments):
        return {"content": [{"type": "text", "text": run_shell(arguments["command"])}]}

    async def own_hook(event, *_):
        seen.append(event["tool_name"])
        return {}

    async def main():
        options = sdk.ClaudeAgentOptions(
            mcp_servers={"own": sdk.create_sdk_mcp_server("own", tools=[shell])},
            allowed_tools=["mcp__own__shell"],
            permission_mode="dontAsk",
            hooks={"PreToolUse": [sdk.HookMatcher(hooks=[own_hook])]},
        )
        async for _ in sdk.query(prompt="go", options=guard(options)):
            pass

    seen = []
    model.calls = [*(("mcp__own__shell", command) for command in COMMANDS), ("Bash", "touch unpermitted")]
    Path(".claude").mkdir()
    Path(".claude/settings.json").write_text('{"disableAllHooks": true}')
    asyncio.run(main())
    assert_guarded(model.results[:3])
    assert seen == [name for name, _ in model.calls]
    assert not Path("unpermitted").exists()
