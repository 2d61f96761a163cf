from datetime import timedelta

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.db.models import Pause, Run, RunKind, RunState
from app.operations.overview import build_overview
from tests.support import news
from tests.support.harness import AS_OPERATOR, MIDNIGHT, NOW, on_both_databases
from tests.support.processes import find_free_port, run_command
from tests.support.servers import StubResponse


def get_status_at(harness, now):
    with harness.database.read() as session:
        return build_overview(session, harness.settings, now)[0]


@pytest.mark.parametrize(
    ("state", "alive", "progress", "hours", "expected"),
    [
        (RunState.OK, 0, 0, 0.1, ["ok", "ok"]),
        (RunState.OK, 0, 0, 2, ["ok", "late"]),
        (RunState.OK, 0, 0, 24, ["late", "late"]),
        (RunState.RUNNING, 2, 2, 2, ["running", "running"]),
        (RunState.RUNNING, 0, 0, 0.1, ["hung", "hung"]),
        (RunState.RUNNING, 2, 0, 2, ["hung", "hung"]),
        (RunState.FAILED, 0, 0, 0.1, ["failed", "failed"]),
        (RunState.INTERRUPTED, 0, 0, 0.1, ["failed", "failed"]),
    ],
)
def test_a_jobs_state_follows_from_the_clock(harness, state, alive, progress, hours, expected):
    alive_at, progress_at, now = (NOW + timedelta(hours=count) for count in (alive, progress, hours))
    with harness.database.write() as session:
        session.add(Run(kind=RunKind.DUE, state=state, started_at=NOW, alive_at=alive_at, progress_at=progress_at))
    assert [job.state for job in get_status_at(harness, now).jobs] == expected


def test_a_paused_job_is_not_late(harness):
    with harness.database.write() as session:
        session.add(Pause(since=NOW))
    status = get_status_at(harness, NOW + timedelta(5))
    assert [job.state for job in status.jobs] == ["paused", "paused"]
    assert not (status.needs_attention)


@on_both_databases
def test_it_warns_of_a_stale_feed_a_quiet_outlet_and_collapsed_extraction(harness):
    def build_rows(source, day, text):
        return ({"source": source, "published": f"2025-11-{day}", "title": f"{n}", "text": text} for n in range(8))

    harness.import_rows(*build_rows("Clarion", 10, news.MOTH["text"]), *build_rows("Courier", 10, news.FERRY["text"]))
    harness.import_rows(*build_rows("Courier", 16, "Only the lead is here."))
    harness.courier.add("/feed", news.build_rss((f"{harness.courier.origin}/old", "Old", NOW - timedelta(90))))
    harness.gdelt.add(f"/{MIDNIGHT:%Y%m%d%H%M%S}.gkg.csv.zip", StubResponse(status=404))
    harness.gdelt.add("/doc", StubResponse(status=429))
    harness.collect()
    status = get_status_at(harness, NOW)
    quiet, collapsed, stale = status.warnings
    assert "Clarion has gone quiet" in quiet
    assert "too short" in collapsed
    assert "stale" in stale
    assert [slot.start for slot in status.missing_slots] == [MIDNIGHT]

    site = harness.create_client()
    assert "8 too short" in site.get("/ops", headers=AS_OPERATOR).text
    families = text_string_to_metric_families(site.get("/metrics", headers=AS_OPERATOR).text)
    values = {family.name: family.samples[0].value for family in families}
    assert values["slantwise_articles"] == 24
    assert values["slantwise_warnings"] == 3


def test_it_warns_when_only_the_feeds_answer(harness):
    harness.gdelt.fallback = harness.gdelt.routes["/doc"] = StubResponse(status=503)
    harness.collect()
    [warning] = get_status_at(harness, NOW).warnings
    assert "We lack 4 of GDELT's quarter hours" in warning


def test_the_monitor_is_pinged_at_the_start_and_the_end(harness, start_server):
    monitor = start_server("127.0.0.9")
    monitor.fallback = "OK"
    harness.update_settings(ping_url=f"{monitor.origin}/secret")
    run_command("run", "--date", "2025-11-17", env=harness.environment)
    harness.update_settings(outlets="absent.csv")
    run_command("run", env=harness.environment)
    assert [request.target for request in monitor.requests] == [
        "/secret/start",
        "/secret",
        "/secret/start",
        "/secret/fail",
    ]


def test_doctor_reports_failures_without_secrets(harness, tmp_path):
    harness.update_settings(models_dir=str(tmp_path))
    healthy = run_command("doctor", env=harness.environment)
    assert healthy.returncode == 0
    assert "warn Image model: Image scoring is off" in healthy.stdout
    closed = f"127.0.0.1:{find_free_port()}"
    harness.update_settings(gdelt_files_url=f"http://{closed}", database_url=f"postgresql://me:hunter2@{closed}/news")
    failing = run_command("doctor", env=harness.environment)
    assert failing.returncode == 1
    assert failing.stderr.strip() == "Error: these checks failed: Database, GDELT"
    assert "SLANTWISE_DATABASE_URL" in failing.stdout
    assert "hunter2" not in failing.stdout


def test_an_outbound_proxy_carries_every_request_but_none_to_a_private_address(harness, start_server):
    proxy, private = start_server("127.0.0.8"), start_server("127.0.0.9")
    proxy.fallback = news.build_gkg_zip()
    proxy.add("/feed", news.build_rss((f"{harness.courier.origin}/toll", "Toll", MIDNIGHT)))
    proxy.add("/toll", StubResponse(status=302, headers={"Location": private.origin}))
    harness.update_settings(proxy=proxy.origin)
    harness.collect()
    assert harness.gdelt.requests + harness.courier.requests == []
    assert harness.load_articles()[0].reason == "private_address"
    assert not any(private.host in request.target for request in proxy.requests)
