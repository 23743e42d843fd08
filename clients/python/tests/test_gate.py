import asyncio
import contextlib
import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import run_example

from elfhost import Gate

LS, PUSH = {"command": "ls"}, {"command": "git push --force"}


def elfhost(*args):
    return subprocess.run(["elfhost", *args], capture_output=True, text=True, check=True).stdout


async def pending(count):
    for _ in range(500):
        if len(lines := (await asyncio.to_thread(elfhost, "pending", "--json")).splitlines()) == count:
            return [json.loads(line)["id"] for line in lines]
    raise AssertionError(f"there were never {count} pending requests")


def test_the_manual(capsys):
    run_example("with Gate()")
    assert capsys.readouterr().out.startswith("elfhost firewall, deny (secret.dotenv): ")
    for typed, allowed in [("y", "True\n"), ("n", "False\n")]:
        run_example("on_ask", input=lambda _, typed=typed: typed)
        assert capsys.readouterr().out == allowed


def test_it_imports_no_framework():
    code = "import sys; before = set(sys.modules); import elfhost; print(*{m.split('.')[0] for m in set(sys.modules) - before})"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(imported) - sys.stdlib_module_names == {"elfhost"}


def test_calls_side_by_side_start_a_daemon_that_has_stopped():
    gate = Gate()
    assert gate.check("Bash", LS)
    elfhost("stop")
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(lambda _: gate.check("Bash", LS), range(3)))
    assert Gate(program="absent").check("Bash", LS)


def test_relative_paths(project, monkeypatch):
    (project / "sub").mkdir()
    (project / "sub/notes").symlink_to("../.env")
    read, gate = {"file_path": Path("notes")}, Gate()
    assert gate.check("Read", read)
    assert not gate.check("Read", read, cwd="sub")
    assert not Gate(workspace="sub").check("Read", read)
    monkeypatch.chdir("sub")
    assert not gate.check("Read", read)


def test_check_works_inside_a_running_loop():
    async def main():
        return Gate().check("Bash", LS)

    assert asyncio.run(main())


@pytest.mark.parametrize(
    ("options", "input", "cause"),
    [
        ({"dir": "none", "program": "absent"}, LS, "the program absent was not found"),
        ({"dir": "long" * 30}, LS, "is too long"),
        ({}, {"command": object()}, "object"),
        ({}, {"command": b"ls"}, "the type bytes"),
        ({}, {"command": "x" * (33 << 20)}, "32 MiB"),
        ({}, PUSH, "elfhost approve"),
        ({"on_ask": lambda _: "no"}, PUSH, "the user said no"),
        ({"on_ask": lambda _: 1 / 0}, PUSH, "division by zero"),
        ({"on_ask": lambda _: True}, {"command": "cat .env"}, "secret.dotenv"),
    ],
)
def test_denials_name_their_cause(options, input, cause):
    decision = Gate(**options).check("Bash", input)
    assert not decision.allowed
    assert cause in str(decision)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "not answering"),
        (b"", "connection to the daemon was lost"),
        (b'HTTP/1.0 200 OK\r\n\r\n{"verdict":"pa', "could not be checked"),
        (b'HTTP/1.0 200 OK\r\n\r\n{"verdict":"maybe"}', "no verdict"),
        (b'HTTP/1.0 500 Oops\r\n\r\n{"verdict":"pass"}', "answered 500"),
    ],
)
def test_a_broken_daemon_denies(tmp_path_factory, answer, cause):
    def serve():
        while answer is not None:
            with server.accept()[0] as connection:
                if connection.recv(1 << 16):
                    return connection.sendall(answer)

    folder = tmp_path_factory.mktemp("d")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "elfhost.sock"))
        server.listen()
        threading.Thread(target=serve, daemon=True).start()
        decision = Gate(dir=folder, program="absent", patience=10 if answer is not None else 0.1).check("Bash", LS)
    assert not decision
    assert cause in str(decision)


def test_questions_come_one_at_a_time_and_as_plain_text():
    asked = []

    async def ask(question):
        asked.append(question)
        await asyncio.sleep(0.1)
        return asked[-1] is question

    async def main():
        async with Gate(on_ask=ask) as gate:
            return await asyncio.gather(*(gate.acheck("Bash", {"command": "git push --force #\u202e\x9b"}) for _ in range(3)))

    assert all(asyncio.run(main()))
    assert asked[0].rule == "git.force-push"
    assert "git push --force #\\u202e\\x9b" in str(asked[0])


def test_the_daemons_approvers_and_sessions():
    async def main():
        gate = Gate(mode="default", session="a/b c")
        waiting = asyncio.create_task(gate.acheck("Bash", LS))
        [request] = await pending(1)
        elfhost("approve", request, "--session")
        assert (await waiting).approved_by
        assert await gate.acheck("Bash", {"command": "pwd"})

        await gate.aclose()
        waiting = asyncio.create_task(gate.acheck("Bash", LS))
        await pending(1)
        waiting.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await waiting
        await pending(0)

    assert Gate().check("Bash", LS)
    asyncio.run(main())
