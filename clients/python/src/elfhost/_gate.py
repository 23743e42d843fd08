import asyncio
import contextlib
import inspect
import json
import os
import threading
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import quote

from ._daemon import Daemon

_T = TypeVar("_T")
_Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Decision:
    """The answer to a call. It is true only if the call may run, and str() words it for the model."""

    verdict: Literal["pass", "deny"] = "deny"
    layer: str = ""
    plugin: str = ""
    rule: str = ""
    reason: str = ""
    hint: str = ""
    advice: str = ""
    approved_by: str = ""

    @property
    def allowed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        rule = f" ({self.rule})" if self.rule else ""
        reason = f": {self.reason.removesuffix('.')}" if self.reason else ""
        return f"{f'elfhost {self.layer}'.strip()}, {self.verdict}{rule}{reason}. {self.hint}".strip()


@dataclass(frozen=True)
class Question:
    """A call that needs a person's yes. str() shows all of it, with control characters spelled out."""

    tool: str
    input: Mapping[str, Any]
    rule: str
    reason: str

    def __str__(self) -> str:
        lines = [f"{self.tool} {json.dumps(dict(self.input), ensure_ascii=False, default=_as_text)}", self.reason]
        return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)


class Gate:
    """One session with the daemon. Threads and tasks may share it."""

    def __init__(
        self,
        *,
        workspace: _Path | None = None,
        session: str | None = None,
        on_ask: Callable[[Question], bool | Awaitable[bool]] | None = None,
        mode: Literal["bypassPermissions", "acceptEdits", "default", "plan"] = "bypassPermissions",
        agent: str = "python",
        dir: _Path | None = None,
        program: _Path = "elfhost",
        patience: float = 10,
    ) -> None:
        self.workspace = os.path.abspath(workspace or ".")
        self.session = session or f"python-{uuid.uuid4()}"
        self._follows_cwd, self._on_ask, self._mode, self._agent = not workspace, on_ask, mode, agent
        folder = Path(dir or os.environ.get("ELFHOST_DIR") or "~/.elfhost").expanduser()
        self._daemon = Daemon(Path(os.path.abspath(folder)), os.fspath(program), patience)
        # Calls run side by side, and an answer typed at a terminal must not go to another question.
        self._asking = threading.Lock()

    def check(self, tool: str, input: Mapping[str, Any], *, cwd: _Path | None = None) -> Decision:
        """Decides a call. Whatever goes wrong is a denial that names the cause."""
        return _wait(self.acheck(tool, input, cwd=cwd))

    async def acheck(self, tool: str, input: Mapping[str, Any], *, cwd: _Path | None = None) -> Decision:
        """Is check for async code. Cancelling it withdraws a request that waits for a person."""
        try:
            request = {
                "tool": tool,
                "input": dict(input),
                "workspace": self.workspace,
                "cwd": os.path.abspath(cwd or ("." if self._follows_cwd else self.workspace)),
                "session": self.session,
                "mode": self._mode,
                "agent": self._agent,
                "can_ask": self._on_ask is not None,
            }
            body = json.dumps(request, allow_nan=False, default=_as_text).encode()
            await self._daemon.ensure()
            status, content = await self._daemon.send("POST", "/v1/check", body)
            answer = json.loads(content)
            decision = Decision(**{f.name: answer[f.name] for f in fields(Decision) if f.name in answer})
            verdict = answer.get("verdict")
            if verdict == "deny" or (status, verdict) == (200, "pass"):
                return decision
            if (status, verdict) != (200, "ask"):
                raise OSError(answer.get("error") or f"the daemon answered {status} with no verdict")
            if await self._ask(Question(tool, input, decision.rule, decision.reason)):
                return replace(decision, verdict="pass", layer="permission")
            return replace(decision, verdict="deny", layer="permission", reason=f"the user said no: {decision.reason}", advice="")
        except Exception as error:
            return failure(error)

    async def _ask(self, question: Question) -> bool:
        while not self._asking.acquire(blocking=False):  # An asyncio lock would serve only one event loop.
            await asyncio.sleep(0.05)
        try:
            answer = self._on_ask and self._on_ask(question)
            return (await answer if inspect.isawaitable(answer) else answer) is True
        finally:
            self._asking.release()

    def close(self) -> None:
        """Ends the session: the daemon forgets its answers and labels, and denies what is pending."""
        _wait(self.aclose())

    async def aclose(self) -> None:
        with contextlib.suppress(OSError):  # The daemon drops an idle session by itself.
            await self._daemon.send("DELETE", f"/v1/sessions/{quote(self.session, safe='')}")

    def __enter__(self) -> "Gate":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> "Gate":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _as_text(value: object) -> str:
    if not isinstance(value, os.PathLike):
        raise TypeError(f"its input holds a value of the type {type(value).__name__}, which is not JSON")
    return os.fsdecode(value)


def failure(error: Exception) -> Decision:
    reason = f"this call could not be checked: {str(error) or type(error).__name__}"
    return Decision(reason=reason, hint="If this persists, ask the user to run `elfhost doctor` in a terminal of their own.")


def _wait(work: Coroutine[Any, Any, _T]) -> _T:
    """Runs work on a loop of its own. Unlike asyncio.run, it leaves the thread's loop alone, and works while one runs."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: _wait(work)).result()
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        task = loop.create_task(work)
        try:
            return loop.run_until_complete(task)
        finally:
            if task.cancel():  # Ctrl-C interrupted it.
                loop.run_until_complete(asyncio.wait([task]))
