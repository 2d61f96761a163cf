from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from app.db.models import Article, Slot, SourceState, is_published_on
from app.queries.trends import compute_wilson_interval
from tests.support.harness import on_both_databases
from tests.support.lists import fetch_all_items
from tests.support.news import FORTNIGHT

pytestmark = on_both_databases


def find_event_id(client, q):
    [event] = fetch_all_items(client, f"/api/v1/events?q={q}")
    return event["id"]


def fetch_profile(client, name, query=""):
    [outlet] = fetch_all_items(client, f"/api/v1/outlets?outlet={name}")
    return client.get(f"/api/v1/outlets/{outlet['id']}?{query}").json()


def test_comparison_returns_phrases_and_top_sentences(fortnight_client):
    chosen = "outlet=Meridian Wire&outlet=northernledger.example&outlet=Harbour Post"
    result = fortnight_client.get(f"/api/v1/events/{find_event_id(fortnight_client, 'mint')}/compare?{chosen}").json()
    [wire] = [coverage for coverage in result["tellings"] if coverage["outlet"] == "Meridian Wire"]
    phrase = wire["dividing_words"][0]
    assert phrase["text"] == "pro-democracy protesters"
    assert phrase["counts"] == {"Meridian Wire": 2, "Northern Ledger": 0}
    assert phrase["text"] in phrase["sentence"]
    assert result["not_found"] == ["Harbour Post"]

    plain, loaded = fortnight_client.get(f"/api/v1/events/{find_event_id(fortnight_client, 'kessen')}/compare").json()[
        "tellings"
    ]
    assert loaded["outlet"] == "The Daily Clarion"
    assert loaded["sharpest"][0]["voice"] == "own"
    assert plain["mean_score"] < 0.1


def test_spans_filter_by_voice_and_technique(fortnight_client, harness):
    texts = {article.id: article.revisions[-1].text for article in harness.load_articles()}
    own, quoted, all_results = (
        fetch_all_items(fortnight_client, f"/api/v1/spans?{query}") for query in ("voice=own", "quoted=true", "")
    )
    assert {span["quoted"] for span in own} == {False}
    assert {span["quoted"] for span in quoted} == {True}
    assert {span["technique"] for span in all_results} == {None, "Loaded Language"}
    for span in all_results:
        text = texts[span["article_id"]]
        assert text[span["start"] : span["end"]] == span["text"]
        assert span["sentence"] in text
    confidences = [
        span["confidence"] for span in fetch_all_items(fortnight_client, "/api/v1/spans?sort=-confidence&limit=9")
    ]
    assert len(set(confidences)) > 1
    assert confidences == sorted(confidences, reverse=True)
    assert len(fetch_all_items(harness.create_client(full_text=True), "/api/v1/spans")) > len(all_results)


def test_a_trend_marks_gaps_and_new_models(fortnight_client, harness):
    with harness.database.write() as session:
        session.add(Slot(start=datetime(2025, 11, 12, 3, tzinfo=UTC), state=SourceState.MISSING))
        session.execute(
            update(Article).where(is_published_on(datetime(2025, 11, 4, tzinfo=UTC))).values(score_model="old")
        )
    points = {
        point["date"][-2:]: point
        for point in fetch_all_items(fortnight_client, "/api/v1/trends?outlet=The Daily Clarion")
    }
    assert [day for day, point in points.items() if point["has_gap"]] == ["08", "09", "12"]
    assert [day for day, point in points.items() if point["model_changed"]] == ["05"]
    assert [points["04"][name] for name in ("count", "out_of", "share", "low")] == pytest.approx(
        [2, 2, 1, 0.3424], abs=1e-4
    )
    assert points["08"]["share"] is None
    [month] = fetch_all_items(fortnight_client, "/api/v1/trends?q=mint&interval=month")
    assert month["date"] == "2025-11-01"
    assert month["count"] == 4
    assert month["out_of"] == len(harness.load_articles())
    assert compute_wilson_interval(5, 100) == pytest.approx((0.05, 0.0215, 0.1118), abs=1e-4)


def test_peer_comparison_requires_minimum_shared_events(fortnight_client):
    clarion = fetch_profile(fortnight_client, "The Daily Clarion", "kind=all")
    assert clarion["peers"]["verdict"] == "more_loaded"
    assert clarion["peers"]["event_count"] == 24
    assert 0 < clarion["peers"]["low"] < clarion["peers"]["difference"] < clarion["peers"]["high"]
    assert sum(clarion["kind_counts"].values()) == 25
    own_news = fetch_profile(fortnight_client, "The Daily Clarion")
    assert 0 < own_news["peers"]["event_count"] <= clarion["kind_counts"]["own"] < 24
    few = fetch_profile(fortnight_client, "Radio Selm")["peers"]
    assert few["verdict"] == "too_few"
    assert few["difference"] is None


def test_copies_are_listed_from_any_group_member(fortnight_client):
    [last] = fetch_all_items(fortnight_client, "/api/v1/articles?q=regime")
    first, trimmed, reworded = fetch_all_items(fortnight_client, f"/api/v1/articles/{last['id']}/copies?limit=2")
    assert first["title"] == FORTNIGHT[0]["title"]
    assert first["difference"] is None
    assert reworded["id"] == last["id"]
    assert trimmed["difference"]["reworded_count"] == 2
    assert trimmed["difference"]["only_there_count"] == 1


def test_blind_spots_include_collection_counts(fortnight_client):
    url = "/api/v1/blindspots?outlet=tag:national&date=2025-11-17&leisure=false&without="
    result = fortnight_client.get(f"{url}ownership:state").json()
    assert {event["id"] for event in result["items"]} == {
        find_event_id(fortnight_client, q) for q in ("kessen", "barrier", "ferries")
    }
    assert result["absent"] == {"outlets": ["Radio Selm"], "article_count": 1, "not_collected": []}
    assert fortnight_client.get(f"{url}ownership:stat").json()["parameter"] == "without"


def test_event_sort_orders_and_leisure_filter(fortnight_client):
    for sort in ("mean_score", "disagreement"):
        values = [event[sort] for event in fetch_all_items(fortnight_client, f"/api/v1/events?sort=-{sort}&limit=5")]
        assert len(set(values)) > 1
        assert values == sorted(values, reverse=True)
    assert "Rovers" in fortnight_client.get("/").text
    assert "Rovers" not in fortnight_client.get("/?leisure=false").text
    assert "Tied: these 3" in fortnight_client.get(f"/events/{find_event_id(fortnight_client, 'kessen')}").text
