"""The installed command, run as users run it."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

SLANTWISE = os.environ.get("INSTALLED_COMMAND") or str(Path(sys.executable).with_name("slantwise"))


def run_command(*arguments, env=None):
    return subprocess.run([SLANTWISE, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=300)


def run_json_command(*arguments):
    result = run_command(*arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_seconds=90):
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out after {timeout_seconds} s"
        time.sleep(0.05)
    return result


@contextmanager
def run_server(*arguments, env=None, log=None):
    """Yield a client for the site."""
    port = find_free_port()
    process = subprocess.Popen([SLANTWISE, *arguments, "--port", str(port)], env=env, stderr=log)

    def is_up():
        assert process.poll() is None, "the server exited"
        try:
            return client.get("/healthz").is_success
        except httpx2.TransportError:
            return False

    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            wait_until(is_up)
            yield client
    finally:
        process.terminate()
        process.wait(30)
