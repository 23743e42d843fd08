"""Sends requests to the daemon's Unix socket, starts the daemon when it is absent, and notices when it is frozen."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path

# The program itself gives the daemon a minute to compile its plugins.
_START_SECONDS = 70
_started: set["Daemon"] = set()


@dataclass(frozen=True)
class Daemon:
    folder: Path
    program: str
    patience: float

    async def send(self, method: str, path: str, body: bytes = b"") -> tuple[int, bytes]:
        """Returns the status and body. A request can wait for a person, so only the pings sent meanwhile have a time limit."""
        request = asyncio.ensure_future(self._exchange(method, path, body))
        try:
            while not (await asyncio.wait([request], timeout=self.patience / 3))[0]:
                try:
                    await asyncio.wait_for(self._exchange("GET", "/livez", b""), self.patience)
                except asyncio.TimeoutError:
                    if not request.done():
                        raise OSError("the daemon is not answering; `elfhost stop` ends it") from None
                except OSError:
                    pass  # A daemon that is stopping has no socket, and still answers what it has taken.
            return request.result()
        finally:
            request.cancel()
            await asyncio.wait([request])  # Hanging up withdraws the request.

    async def ensure(self) -> None:
        """Starts the daemon if it is absent. The first time, that also replaces one from before an upgrade."""
        if self in _started and self._listens():
            return
        cause = await asyncio.to_thread(self._start)
        if not self._listens():
            raise OSError(cause)
        _started.add(self)

    def _start(self) -> str:
        program = shutil.which(self.program)
        if program is None:
            return f"no daemon listens in {self.folder}, and the program {self.program} was not found"
        # Any command that needs the daemon starts it, detached and with an empty environment. This one changes nothing.
        command = [program, "--dir", str(self.folder), "allow", "list"]
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_START_SECONDS)
        return ended.stderr.decode(errors="replace").strip().removeprefix("elfhost: ") or "the daemon did not start"

    def _connect(self) -> socket.socket:
        if os.name == "nt":
            raise OSError("Python has no Unix sockets on Windows")
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.setblocking(False)
            connection.connect(str(self.folder / "elfhost.sock"))
        except OSError:
            connection.close()
            raise
        return connection

    def _listens(self) -> bool:
        try:
            self._connect().close()
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return True

    async def _exchange(self, method: str, path: str, body: bytes) -> tuple[int, bytes]:
        while True:
            try:
                connection = self._connect()
                break
            except BlockingIOError:  # The daemon's queue is full.
                await asyncio.sleep(0.01)
        loop = asyncio.get_running_loop()
        # In HTTP/1.0 the answer comes without chunks, and ends when the connection does.
        head = f"{method} {path} HTTP/1.0\r\nHost: elfhost\r\nContent-Length: {len(body)}\r\n\r\n"
        answer = b""
        with connection:
            # The daemon may refuse a request before it has read it all; its answer says why.
            with contextlib.suppress(ConnectionError):
                await loop.sock_sendall(connection, head.encode() + body)
            with contextlib.suppress(ConnectionError):
                while part := await loop.sock_recv(connection, 1 << 16):
                    answer += part
        headers, complete, content = answer.partition(b"\r\n\r\n")
        if not complete:
            raise OSError("the connection to the daemon was lost")
        return int(headers.split()[1]), content
