"""Times commands, servers and functions, and prints the results."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import psutil

SLANTWISE_COMMAND = str(Path(sys.executable).with_name("slantwise"))


class CommandMeasurement(NamedTuple):
    seconds: float
    peak_bytes: int
    """Total resident memory of the process and its descendants."""
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.peak_bytes / 1e9:.2f} GB"


def build_environment(**settings: object) -> dict[str, str]:
    """Drop inherited SLANTWISE_* variables, so that a benchmark cannot modify real data."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("SLANTWISE_")}
    return inherited | {f"SLANTWISE_{name.upper()}": str(value) for name, value in settings.items()}


def measure_command(*command: object, env: Mapping[str, str] | None = None) -> CommandMeasurement:
    start_time, peak_bytes = time.perf_counter(), 0
    with subprocess.Popen(
        list(map(str, command)), env=env or build_environment(), stdout=subprocess.PIPE, text=True
    ) as process:
        while True:
            with suppress(subprocess.TimeoutExpired):
                output = process.communicate(timeout=0.2)[0]
                break
            peak_bytes = max(peak_bytes, get_resident_bytes(process.pid))
    if process.returncode:
        raise SystemExit(f"{command} exited with status {process.returncode}")
    return CommandMeasurement(time.perf_counter() - start_time, peak_bytes, output)


def get_resident_bytes(pid: int) -> int:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (parent, *parent.children(recursive=True)))
    return 0


def time_call(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def find_free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def run_server(env: Mapping[str, str], *command: str) -> Iterator[tuple[HTTPConnection, int]]:
    """Yield a connection to the server, and its process id."""
    port, command = find_free_port(), command or (SLANTWISE_COMMAND, "serve", "--no-scheduler")
    with subprocess.Popen([*command, "--port", str(port)], env=env, stderr=subprocess.DEVNULL) as process:
        try:
            connection = HTTPConnection("127.0.0.1", port)
            while process.poll() is None and not connection.sock:
                with suppress(ConnectionError):
                    connection.connect()
                time.sleep(0.1)
            yield connection, process.pid
        finally:
            process.terminate()


def print_result(name: str, ratio: float, target: str, detail: str = "") -> None:
    print(f"{name:<58}{ratio:>8.3g}  {target:<14}{detail}", flush=True)
