import json
from datetime import timedelta

import pytest

from app.db.models import FeedPoll, Run, RunKind, Slot
from app.errors import OperatorError
from app.pipeline.plan import Scope
from ingest.sources.slots import SLOT
from tests.support import news
from tests.support.harness import MIDNIGHT, NOW, on_both_databases
from tests.support.servers import StubResponse

FIRST_FILE = f"/{MIDNIGHT:%Y%m%d%H%M%S}.gkg.csv.zip"
DUE = Scope(RunKind.DUE)


def load_states(harness, table):
    return [row.state for row in harness.load_rows(table)]


@on_both_databases
def test_a_day_goes_from_links_to_a_scored_event_and_a_rerun_fetches_nothing(harness):
    harness.list_in_feed(harness.courier.add("/news/toll", news.build_page(news.BRIDGE)))
    harness.list_in_gdelt(harness.clarion.add("/news/robbery", news.build_page(news.BRIDGE_RANT)))
    harness.collect()
    plain, rant = sorted(harness.load_articles(), key=lambda article: article.score)
    assert plain.outlet.name == "Courier"
    assert rant.outlet.name == "Clarion"
    assert plain.event_id == rant.event_id is not None

    stages = harness.collect()
    assert [stages[name].total for name in ("fetch", "copies", "score", "cluster")] == [0] * 4
    assert harness.gdelt.count_requests(FIRST_FILE) == 1
    assert harness.courier.count_requests("/news/toll") == 1
    assert load_states(harness, Run) == ["ok", "ok"]


def test_a_truncated_gkg_file_is_fetched_again(harness):
    harness.gdelt.add(FIRST_FILE, [news.build_gkg_zip()[:50], news.build_gkg_zip()])
    harness.collect()
    assert load_states(harness, Slot) == ["done"] * 4
    assert harness.gdelt.count_requests("/doc") == 0


def test_a_slot_stays_missing_until_the_doc_api_has_covered_every_outlet(harness):
    url = harness.clarion.add("/news/robbery", news.build_page(news.BRIDGE_RANT))
    response = json.dumps({"articles": [{"url": url, "title": "U . S .", "seendate": "20251117T000000Z"}]})
    harness.gdelt.add(FIRST_FILE, StubResponse(status=404))
    harness.gdelt.add("/doc", ["Your query was too short or too long.", response, StubResponse(status=429)])
    errors = harness.collect()["discover"].errors
    assert load_states(harness, Slot) == ["missing", "done", "done", "done"]
    assert "slot 2025-11-17 00:00 missing" in errors[-1]
    assert [article.title for article in harness.load_articles()] == [news.BRIDGE_RANT["title"]]

    harness.gdelt.add("/doc", "{}")
    harness.gdelt.requests.clear()
    harness.collect()
    assert load_states(harness, Slot) == ["done"] * 4
    assert harness.gdelt.requests[-1].target.count("domainis") == 1


@pytest.mark.parametrize(
    ("response", "state"),
    [
        (StubResponse(status=404), "missing"),
        (StubResponse(status=403), "failed"),
        ("<html>Welcome</html>", "failed"),
        (news.build_rss(("http://127.0.0.2/old", "Old", NOW - timedelta(400))), "missing"),
        (news.build_rss(("http://elsewhere.example/a", "Not ours", NOW)), "failed"),
    ],
)
def test_a_bad_feed_is_recorded_and_does_not_fail_the_run(harness, response, state):
    harness.courier.add("/feed", response)
    assert "Courier" in harness.collect()["discover"].errors[0]
    assert load_states(harness, FeedPoll) == [state]
    assert harness.load_articles() == []


def test_a_run_that_reaches_no_source_fails_and_says_why(harness):
    harness.gdelt.fallback = harness.gdelt.routes["/doc"] = harness.courier.routes["/feed"] = StubResponse(status=403)
    with pytest.raises(OperatorError, match=r"HTTP 403.*slantwise demo"):
        harness.collect()
    assert load_states(harness, Run) == ["failed"]
    assert load_states(harness, Slot) == ["failed"] * 4


def test_the_first_run_starts_at_yesterdays_midnight_and_a_later_one_catches_up_without_a_gap(harness):
    harness.collect(DUE)
    first = MIDNIGHT - timedelta(1)
    assert harness.load_rows(Slot)[0].start == first

    harness.now += timedelta(days=2)
    harness.collect(Scope(RunKind.DATES, (harness.now.date(),) * 2))
    harness.collect(DUE)
    assert [slot.start for slot in harness.load_rows(Slot)] == [first + step * SLOT for step in range(3 * 96 + 4)]
    assert set(load_states(harness, Slot)) == {"done"}
    assert len(harness.gdelt.requests) == 3 * 96 + 4


def test_the_hourly_poll_does_not_request_gdelt(harness):
    harness.list_in_feed(harness.courier.add("/news/toll", news.build_page(news.BRIDGE)))
    harness.collect(Scope(RunKind.FEEDS))
    assert len(harness.load_articles()) == 1
    assert harness.gdelt.requests == []


def test_a_renamed_outlet_keeps_its_articles(harness):
    harness.list_in_gdelt(harness.clarion.add("/news/robbery", news.build_page(news.BRIDGE_RANT)))
    harness.collect()
    outlets = harness.settings.outlets
    outlets.write_text(outlets.read_text().replace("Clarion", "Bugle"))
    harness.collect()
    assert harness.load_articles()[0].outlet.name == "Bugle"
