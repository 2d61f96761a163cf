import subprocess
from datetime import UTC, datetime

import pytest

from app.db.models import Run
from app.errors import OperatorError
from app.operations.schedule import build_cron_trigger
from tests.support import news
from tests.support.harness import on_both_databases
from tests.support.processes import SLANTWISE, find_free_port, run_command, run_server, wait_until
from tests.support.servers import StubResponse, stream_slowly

DAY = ("run", "--date", "2025-11-17")


def test_a_failed_page_goes_in_the_summary_and_not_in_the_exit_status(harness):
    harness.list_in_feed(harness.courier.add("/toll", news.build_page(news.BRIDGE)), f"{harness.courier.origin}/lost")
    result = run_command(*DAY, "--no-images", env=harness.environment)
    assert result.returncode == 0, result.stderr
    assert "96 slots done" in result.stdout
    assert "/lost: HTTP 404" in result.stdout


@on_both_databases
def test_two_runs_never_overlap_and_a_killed_one_leaves_no_lock(harness):
    def stream_very_slowly():
        for _ in range(2):
            yield from stream_slowly()

    harness.list_in_feed(harness.courier.add("/toll", [StubResponse(stream_very_slowly), news.build_page(news.BRIDGE)]))
    with subprocess.Popen([SLANTWISE, *DAY], env=harness.environment) as first:
        wait_until(lambda: harness.courier.count_requests("/toll"))
        second = run_command(*DAY, env=harness.environment)
        first.kill()
    assert second.returncode == 1
    assert "another run" in second.stderr
    assert run_command(*DAY, env=harness.environment).returncode == 0
    assert [run.state for run in harness.load_rows(Run)] == ["interrupted", "ok"]
    assert harness.load_articles()[0].score is not None


def test_sigterm_stops_a_run_cleanly(harness):
    harness.list_in_feed(harness.courier.add("/toll", StubResponse(stream_slowly)))
    with subprocess.Popen([SLANTWISE, *DAY], env=harness.environment, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: harness.courier.count_requests("/toll"))
        run.terminate()
        assert "Traceback" not in run.communicate()[1]
    assert [run.state for run in harness.load_rows(Run)] == ["interrupted"]


def test_serve_collects_at_once_and_shows_its_progress(harness):
    feed = news.build_rss((harness.courier.add("/toll", StubResponse(stream_slowly)), "Toll", datetime.now(UTC)))
    harness.courier.add("/feed", feed)
    with run_server("serve", env=harness.environment) as site:
        wait_until(lambda: "Reading articles" in site.get("/").text)
    assert [run.state for run in harness.load_rows(Run)] == ["interrupted"]


def test_unreachable_sources_are_reported_on_the_page_and_in_the_log(harness, tmp_path):
    closed = f"http://127.0.0.1:{find_free_port()}"
    harness.variables |= {"gdelt_files_url": closed, "gdelt_api_url": closed}
    harness.settings.outlets.write_text(f"name,domains,feed_url\nCourier,127.0.0.2,{closed}/feed")
    log = tmp_path / "log"
    with log.open("w") as file, run_server("serve", env=harness.environment, log=file) as site:
        wait_until(lambda: "No source could be reached" in site.get("/").text)
        assert "cannot connect to 127.0.0.1" in site.get("/").text
        wait_until(lambda: "slantwise demo" in log.read_text())


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        (["run", "--until", "2025-11-17"], {}, "--until needs --date"),
        ([*DAY, "--until", "2025-11-16"], {}, "before --date"),
        (["run", "--date", "2999-01-01"], {}, "future"),
        (DAY, {"host_delay": "soon"}, "SLANTWISE_HOST_DELAY"),
        (DAY, {"allowed_networks": "everything"}, "SLANTWISE_ALLOWED_NETWORKS"),
        (DAY, {"outlets": "absent.csv"}, "absent.csv"),
        (["import", "absent.jsonl"], {}, "absent.jsonl"),
    ],
)
def test_invalid_input_is_reported_without_a_traceback(harness, arguments, variables, cause):
    harness.variables |= variables
    result = run_command(*arguments, env=harness.environment)
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("expression", "day"), [("30 1 * * *", 18), ("30 1 * * 0", 23), ("30 1 * * 3-7", 19), ("30 1 20 * 6", 20)]
)
def test_a_schedule_follows_cron_semantics(expression, day):
    monday_noon = datetime(2025, 11, 17, 12, tzinfo=UTC)
    assert build_cron_trigger(expression).get_next_fire_time(None, monday_noon) == datetime(
        2025, 11, day, 1, 30, tzinfo=UTC
    )


def test_a_bad_schedule_is_named():
    with pytest.raises(OperatorError, match="SLANTWISE_SCHEDULE"):
        build_cron_trigger("daily")
