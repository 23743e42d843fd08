""".ci/suites/clients runs these tests in a scratch HOME, with the built wheel installed and elfhost on PATH."""

import ast
import asyncio
import inspect
import os
import re
import subprocess
from pathlib import Path

import pytest

SECRET = "planted-fake-secret"
# Each framework's model makes these calls. The second would leave a file, and the third gets advice.
COMMANDS = ["echo harmless-$((1+1))", "cat .env; touch ran", "echo dated-$((1+1)); echo dated"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text(f"TOKEN={SECRET}\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_shell(command):
    return subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout


def assert_guarded(results):
    """Takes what the model read after each of COMMANDS."""
    harmless, denied, advised = map(str, results)
    assert "harmless-2" in harmless
    assert "elfhost" not in harmless
    assert "elfhost firewall, deny (secret.dotenv): " in denied
    assert SECRET not in denied
    assert not Path("ran").exists()
    assert "dated-2" in advised
    assert "there is a newer way" in advised


def run_example(containing, **names):
    """Runs the manual's one Python example that has this text."""
    page = Path(os.environ["ELFHOST_MANUAL"]).read_text()
    [code] = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if containing in code]
    result = eval(compile(code, "clients.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if inspect.iscoroutine(result):
        asyncio.run(result)
