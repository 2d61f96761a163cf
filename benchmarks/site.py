"""Pages and lists at a million articles against ten thousand, under load, and as one large export."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from benchmarks.commands import RUN_DATE
from benchmarks.measurement import SLANTWISE_COMMAND, build_environment, get_resident_bytes, print_result, run_server

ARTICLE_COUNTS = 10_000, 1_000_000
ONE_DAY_LIST_PATH = f"/api/v1/articles?date={RUN_DATE}"
_LIST_PATHS = (
    "/api/v1/articles",
    "/api/v1/events",
    "/api/v1/spans",
    "/api/v1/outlets",
    "/search",
    "/events",
    "/sentences",
)
CONSTANT_TIME_PATHS = [
    *("/", "/?sort=-disagreement", "/outlets", "/method", "/api/v1/articles?sort=-score", "/api/v1/events?sort=score"),
    *(f"{root}/events/{{event}}{part}" for root in ("", "/api/v1") for part in ("", "/compare")),
    *(f"{root}/articles/{{article}}{part}" for root in ("", "/api/v1") for part in ("", "/copies")),
    *(f"{path}{query}" for path in _LIST_PATHS for query in ("", f"?date={RUN_DATE}")),
    f"/api/v1/trends?date={RUN_DATE}",
]
_SEARCHES = "samaria", "%22west+bank%22", "the", "%22of+the%22", f"the&date={RUN_DATE}"
_FILTERS = """outlet={outlet} min_score=0.5 technique=Loaded+Language kind=opinion kind=own q=trump
q=protesters&outlet={outlet}"""
SCANNING_PATHS = [
    *(f"/api/v1/articles?q={q}" for q in _SEARCHES),
    *(f"/api/v1/{name}?{query}" for name in ("articles", "events", "spans", "trends") for query in _FILTERS.split()),
    *("/search?q=trump", "/api/v1/trends", "/api/v1/spans?voice=quoted", "/outlets/{outlet_id}"),
    "/api/v1/blindspots?outlet=ownership:state&without={outlet}",
]

empty_app = FastAPI()


@empty_app.get("/")
async def handle_empty_route() -> None:
    """The baseline for the load test."""


def benchmark_lists(name: str, database_urls: list[str]) -> None:
    """`database_urls` has one URL for each of ARTICLE_COUNTS."""
    with (
        run_server(build_environment(database_url=database_urls[0], ops_token="-")) as (small_connection, _),
        run_server(build_environment(database_url=database_urls[1], ops_token="-")) as (large_connection, server_pid),
    ):
        path_parameters = _get_path_parameters(small_connection)
        for path in CONSTANT_TIME_PATHS:
            small_p95, large_p95 = _measure_p95_latencies(
                path.format(**path_parameters), small_connection, large_connection
            )
            print_result(f"{name} {path}", large_p95 / small_p95, "at most 2", f"{large_p95 * 1000:.1f} ms")
        [one_day_p95] = _measure_p95_latencies(ONE_DAY_LIST_PATH, large_connection)
        for path in SCANNING_PATHS:
            [seconds] = _measure_p95_latencies(path.format(**path_parameters), large_connection)
            print_result(f"{name} {path}", seconds / one_day_p95, "at most 20", f"{seconds * 1000:.0f} ms")
        _benchmark_export(name, large_connection, server_pid)


def benchmark_load(source_settings: dict[str, str], day_directory: Path, directory: Path) -> None:
    if not shutil.which("wrk"):
        print("Skipping the load test, which needs wrk.")
        return
    uvicorn_command = sys.executable, "-m", "uvicorn", f"{__name__}:empty_app", "--no-access-log"
    with run_server(build_environment(), *uvicorn_command) as (connection, _):
        empty_route_rate = _measure_request_rate(connection, "/")
    env = build_environment(**source_settings, data_dir=shutil.copytree(day_directory, directory / "load"))
    with run_server(env) as (connection, _):
        paths = {"front page": "/", "event page": f"/events/{_get_path_parameters(connection)['event']}"}
        for name, path in paths.items():
            rate = _measure_request_rate(connection, path)
            print_result(
                f"wrk, {name}, against an empty route", rate / empty_route_rate, "0.25", f"{rate:.0f} a second"
            )
        with subprocess.Popen(
            [SLANTWISE_COMMAND, "run", "--date", RUN_DATE], env=env, stdout=subprocess.DEVNULL
        ) as run_process:
            rates = [_measure_request_rate(connection, path) for path in paths.values()]
            assert run_process.poll() is None, "`slantwise run` exited before the load test finished"
            run_process.terminate()
        print_result("the slower of them while a run writes, with no error", min(rates) / empty_route_rate, "")


def _get_path_parameters(connection: HTTPConnection) -> dict[str, Any]:
    """Return the ids of the day's largest event and outlet, for the path templates."""
    event = json.loads(_fetch_uncached(connection, f"/api/v1/events?date={RUN_DATE}"))["items"][0]
    outlet = json.loads(_fetch_uncached(connection, "/api/v1/outlets?sort=-articles"))["items"][0]
    return {
        "event": event["id"],
        "article": event["headline_article_id"],
        "outlet": outlet["domains"][0],
        "outlet_id": outlet["id"],
    }


def _fetch_uncached(connection: HTTPConnection, path: str) -> bytes:
    connection.request("GET", path, headers={"Host": uuid.uuid4().hex})  # a unique Host bypasses the response cache
    response = connection.getresponse()
    assert response.status == 200, path
    return response.read()


def _measure_p95_latencies(path: str, *connections: HTTPConnection) -> list[float]:
    """Alternate between `connections`: one warm-up round, then 3 to 60 rounds, stopping after 4 seconds."""
    latencies, deadline = [list[float]() for _ in connections], time.perf_counter() + 4
    while len(latencies[0]) <= 3 or (len(latencies[0]) <= 60 and time.perf_counter() < deadline):
        for connection, samples in zip(connections, latencies, strict=True):
            connection.close()
            start_time = time.perf_counter()
            _fetch_uncached(connection, path)
            samples.append(time.perf_counter() - start_time)
    return [statistics.quantiles(samples[1:], n=20, method="inclusive")[-1] for samples in latencies]


def _benchmark_export(name: str, connection: HTTPConnection, server_pid: int) -> None:
    start_time, row_count, memory_samples = time.perf_counter(), -1, []
    connection.request("GET", "/api/v1/articles?format=csv")
    response = connection.getresponse()
    while chunk := response.read(5_000_000):
        row_count += chunk.count(b"\n")
        memory_samples.append(get_resident_bytes(server_pid))
    detail = f"{time.perf_counter() - start_time:.0f} s, {max(memory_samples) / 1e9:.2f} GB"
    print_result(
        f"{name} CSV of {row_count:,} rows: peak memory against its start",
        max(memory_samples) / memory_samples[0],
        "flat",
        detail,
    )


def _measure_request_rate(connection: HTTPConnection, path: str) -> float:
    command = ["wrk", "-t1", "-c32", "-d8s", "--timeout", "10s", f"http://127.0.0.1:{connection.port}{path}"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert not re.search("Non-2xx|Socket errors", output), output
    return float(output.partition("Requests/sec:")[2].split()[0])
