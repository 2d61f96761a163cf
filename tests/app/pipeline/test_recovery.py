"""Runs that are killed, run out of resources or overlap reach the result of an undisturbed run."""

import os
import random
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import psutil
import psycopg
import pytest

from app.clock import get_utc_now
from app.db.database import Database
from app.db.models import Run
from app.errors import OperatorError
from app.settings import Settings
from app.workers import functions
from app.workers.pool import LocalPool
from tests.support import news
from tests.support.harness import AS_OPERATOR, TODAY, on_both_databases
from tests.support.images import encode_image, load_drawing
from tests.support.processes import SLANTWISE, find_free_port, run_command, run_server, wait_until

DAY = ("run", "--date", "2025-11-17")
STAGES = ("discover", "fetch", "copies", "score", "embed", "cluster", "summarize", "stories", "images")
# The same command, printing the name of each stage as it starts.
STAGE_PRINTING_SCRIPT = """
from cli.main import main
from app.pipeline.run_log import RunLog
begin = RunLog.record_stage
RunLog.record_stage = lambda log, name, *rest: print(name, flush=True) or begin(log, name, *rest)
main()
"""


@pytest.fixture
def published(harness):
    images = [
        harness.courier.add(f"/{name}.jpg", encode_image(load_drawing(name)))
        for name in ("bridge", "flood", "ferry", "card")
    ]
    urls = []
    for number, story in enumerate(story for story in news.DEMO + news.FORTNIGHT if story["text"]):
        image = images[number] if number < len(images) else None
        page = news.build_page(story, image=image, datePublished=f"2025-11-17T00:{number // 2:02}:{number % 2:02}Z")
        urls.append((harness.courier, harness.clarion)[number % 2].add(f"/news/story-{number}", page))
    harness.list_in_gdelt(*urls)
    return harness


def summarize_articles(harness):
    articles = harness.load_articles()
    urls = {article.id: article.url for article in articles}
    return {
        article.url: (
            article.text_hash,
            article.score,
            urls.get(article.copy_of_id),
            bool(article.image_id),
            sorted(other.url for other in articles if article.event_id and other.event_id == article.event_id),
        )
        for article in articles
    }


def run_undisturbed(harness, tmp_path):
    harness.update_settings(database_url=f"sqlite:///{tmp_path}/clean.db", dask_scheduler="")
    harness.database = Database.open(harness.settings)
    harness.collect()
    expected = summarize_articles(harness)
    assert len(expected) == len(news.DEMO + news.FORTNIGHT) - 1
    return expected


def test_a_run_resumes_after_a_kill_in_every_stage(published, tmp_path):
    rng = random.Random(7)
    for stage in STAGES:
        command = [sys.executable, "-c", STAGE_PRINTING_SCRIPT, *DAY]
        with subprocess.Popen(command, env=published.environment, stdout=subprocess.PIPE, text=True) as run:
            assert f"{stage}\n" in run.stdout
            time.sleep(rng.uniform(0, 1 if stage in ("fetch", "score") else 0.2))
            run.kill()
    published.collect()
    assert [run.state for run in published.load_rows(Run)] == ["interrupted"] * len(STAGES) + ["ok"]
    assert summarize_articles(published) == run_undisturbed(published, tmp_path)


def test_a_run_resumes_after_a_full_disk(published, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    full = subprocess.run(
        [SLANTWISE, *DAY], env=published.environment, preexec_fn=limit_file_size, capture_output=True, text=True
    )
    assert full.returncode == 1
    assert "the database failed" in full.stderr
    assert "Traceback" not in full.stderr
    published.collect()
    assert summarize_articles(published) == run_undisturbed(published, tmp_path)


def terminate_connections(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        connection.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}")


def test_a_run_that_lost_its_lock_between_writes_writes_no_more(postgres_url):
    database = Database.open(Settings(database_url=postgres_url))
    with closing(database), database.lock("run", wait=False):
        terminate_connections(postgres_url)
        with pytest.raises(OperatorError, match="Lost the PostgreSQL connection"):
            database.write()


@pytest.mark.parametrize("harness", ["postgresql"], indirect=True)
def test_a_run_resumes_after_losing_its_database_connections(published, postgres_url, tmp_path):
    with subprocess.Popen([SLANTWISE, *DAY], env=published.environment, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: published.courier.count_requests("/news/story-2"))
        terminate_connections(postgres_url)
        errors = run.communicate()[1]
    assert run.returncode == 1
    assert errors.splitlines()[-1].startswith(("Error: the database", "Error: Lost"))
    assert "Traceback" not in errors
    published.collect()
    assert summarize_articles(published) == run_undisturbed(published, tmp_path)


@on_both_databases
def test_two_servers_collect_once_and_serve_requests_concurrently(published):
    def read_until_done(site):
        statuses = set()
        while not any(run.state == "ok" for run in published.load_rows(Run)):
            statuses |= {site.get(path).status_code for path in ("/", "/search?q=toll", "/api/v1/spans?format=csv")}
            time.sleep(0.05)
        return statuses

    stories = [published.courier.origin + path for path in published.courier.routes if "story" in path]
    published.courier.add("/feed", news.build_rss(*((url, "Listed", get_utc_now()) for url in stories)))
    with ExitStack() as stack, ThreadPoolExecutor(2) as readers:
        sites = [stack.enter_context(run_server("serve", env=published.environment)) for _ in range(2)]
        assert list(readers.map(read_until_done, sites)) == [{200}, {200}]
        assert sites[1].get("/api/v1/ops/runs", headers=AS_OPERATOR).json()["total"] == 1
    assert published.courier.count_requests("/feed") == published.courier.count_requests("/news/story-0") == 1


def test_a_paused_schedule_starts_no_run(harness, tmp_path):
    harness.create_client().post("/api/v1/ops/actions", json={"action": "pause"}, headers=AS_OPERATOR)
    log = tmp_path / "log"
    with log.open("w") as lines, run_server("serve", env=harness.environment, log=lines):
        wait_until(lambda: "paused" in log.read_text())
    assert harness.load_rows(Run) == []
    assert harness.gdelt.requests == []


def test_dask_gives_a_local_runs_results_though_a_worker_is_killed(published, tmp_path, base_models):
    image_url = f"tcp://127.0.0.1:{find_free_port()}"
    dask = Path(SLANTWISE).with_name("dask")
    on_loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [dask, "worker", image_url, *on_loopback, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
    published.update_settings(dask_scheduler=image_url)

    with ExitStack() as stack:

        def start_process(*command):
            process = stack.enter_context(
                subprocess.Popen(command, env=published.environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start_process(dask, "scheduler", *on_loopback, "--port", image_url.rpartition(":")[2])
        killed_worker, with_gpu = start_process(*worker), start_process(*worker, "--resources", "GPU=1")
        wait_until(lambda: "Workers: 2, on Dask" in run_command("doctor", env=published.environment).stdout)
        mapped = (
            [part.path for part in psutil.Process(process.pid).memory_maps()] for process in (killed_worker, with_gpu)
        )
        assert [any("libtorch" in path for path in paths) for paths in mapped] == [False, True]
        run = start_process(SLANTWISE, *DAY)
        wait_until(lambda: published.courier.count_requests("/news/story-20"))
        killed_worker.kill()
        assert run.wait(120) == 0
    assert summarize_articles(published) == run_undisturbed(published, tmp_path)


def test_a_page_that_kills_or_hangs_its_worker_affects_no_other(published):
    class FaultInjectingPool(LocalPool):
        def submit(self, function, *arguments, **options):
            if function is functions.extract_page and arguments[1].endswith(("story-3", "story-5")):
                is_fatal = arguments[1].endswith("3")
                return super().submit(os._exit, 1) if is_fatal else super().submit(time.sleep, 60, timeout_seconds=0.5)
            return super().submit(function, *arguments, **options)

    with FaultInjectingPool(2) as published.workers:
        counts = published.collect(replace(TODAY, with_images=False))["fetch"].counts
    assert counts == {"read": len(published.load_articles()) - 2, "extraction_failed": 2}
