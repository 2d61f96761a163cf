import random
from datetime import timedelta

import pytest
from sqlalchemy import update

from app.db.models import Article, Embedding, Event, StageName
from app.db.repositories.tasks import enqueue_tasks
from tests.support.harness import NOW
from tests.support.news import BRIDGE, BRIDGE_COSTS, BRIDGE_OPINION, BRIDGE_QUOTING, BRIDGE_RANT, DEMO, FLOOD


@pytest.fixture
def site(harness, base_models):
    harness.now = NOW + timedelta(30)
    return harness.create_client()


def redate_story(day, story):
    return {**story, "url": f"{story['url']}-day{day}", "published": f"2025-11-{day}T12:00:00Z"}


def test_a_story_that_runs_for_days_is_a_chain_of_short_events(harness, site):
    stories = [BRIDGE, BRIDGE_QUOTING, BRIDGE_COSTS, BRIDGE_RANT]
    for day in range(10, 16):
        # Shuffled, so that no day's text is a copy of another day's.
        shuffled = random.Random(day).sample
        texts = (" ".join(shuffled(story["text"].split(), 80)) for story in stories)
        harness.import_rows(
            *({**redate_story(day, story), "text": text} for story, text in zip(stories, texts, strict=True))
        )
    first, second, third = (site.get(f"/api/v1/events/{event.id}").json() for event in harness.load_rows(Event))
    assert [event["article_count"] for event in (first, second, third)] == [8, 8, 8]
    assert first["earlier"] is None
    assert second["earlier"]["id"] == first["id"]
    assert second["id"] in [event["id"] for event in first["later"]]
    assert f'href="/events/{first["id"]}"' in site.get(f"/events/{second['id']}").text


def test_when_events_merge_the_old_link_leads_to_the_survivor(harness, site):
    harness.import_rows(*DEMO)
    bridge, flood, _ = sorted(harness.load_rows(Event), key=lambda event: -event.article_count)
    with harness.database.write() as session:
        # As if an earlier run had taken two of the bridge's articles for an event of their own.
        columns = {column.name: getattr(flood, column.name) for column in Event.__table__.columns}
        session.add(Event(**{**columns, "id": 99}))
        session.flush()
        session.execute(update(Article).where(Article.id.in_([3, 4])).values(event_id=99))
        enqueue_tasks(session, [3, 4], StageName.CLUSTER)
    harness.import_rows(BRIDGE)
    survivor = site.get("/api/v1/events/99").json()
    assert survivor["id"] == bridge.id
    assert survivor["article_count"] == 6
    assert site.get("/api/v1/events").json()["total"] == 3


def test_when_an_event_splits_the_larger_part_keeps_its_link(harness, site):
    harness.import_rows(*DEMO)
    bridge, flood, _ = sorted(harness.load_rows(Event), key=lambda event: -event.article_count)
    with harness.database.write() as session:
        moved = update(Article).where(Article.event_id == bridge.id).values(event_id=flood.id)
        enqueue_tasks(session, session.scalars(moved.returning(Article.id)), StageName.CLUSTER)
    harness.import_rows(BRIDGE)
    assert "Kessen" in site.get(f"/api/v1/events/{flood.id}").json()["headline"]


def test_vectors_are_computed_once(harness, site):
    harness.import_rows(BRIDGE, FLOOD)
    assert harness.import_rows(BRIDGE_OPINION)["embed"].total == 1
    assert len(harness.load_rows(Embedding)) == 3


def test_without_the_base_model_events_are_still_made_and_the_run_says_so(harness, tmp_path):
    harness.settings = harness.settings.model_copy(update={"models_dir": tmp_path})
    harness.now = NOW + timedelta(30)
    assert "SLANTWISE_MODELS_DIR" in harness.import_rows(*DEMO)["embed"].errors[0]
    assert len(harness.load_rows(Event)) == 3


def test_articles_that_missed_their_embedding_get_one_when_the_model_is_available(harness, site, tmp_path):
    harness.update_settings(models_dir=tmp_path)
    harness.import_rows(BRIDGE, BRIDGE_RANT)
    harness.update_settings(models_dir=None)
    harness.import_rows(BRIDGE)
    assert len(harness.load_rows(Embedding)) == 2
    assert harness.load_rows(Event)[0].centroid is not None


def test_an_embedding_from_another_model_is_replaced_before_clustering(harness, site):
    harness.import_rows(BRIDGE, BRIDGE_RANT)
    with harness.database.write() as session:
        session.execute(update(Embedding).values(model="older", vector=b"incompatible"))
    assert harness.import_rows(BRIDGE_OPINION)["embed"].counts == {"embedded": 3}
    assert [event.article_count for event in harness.load_rows(Event)] == [3]


def test_agency_copy_is_credited_folded_counted_once_and_compared(harness, site):
    wire = {**BRIDGE, "text": BRIDGE["text"].replace("AVERLEY - ", "AVERLEY (AFP) - ") + "\n" + BRIDGE_COSTS["text"]}
    spun = {**wire, "url": "https://post.example/toll", "source": "Post", "published": "2025-11-17T20:00:00Z"}
    spun |= {
        "title": BRIDGE["title"].replace("approves", "imposes"),
        "text": wire["text"].replace("charge a", "impose a"),
    }
    spun["text"] = spun["text"].replace("due in February", "due in SECRET")
    harness.import_rows(wire, spun, BRIDGE_RANT)
    [event] = site.get("/api/v1/events").json()["items"]
    assert event["outlet_count"] == 3
    assert event["report_count"] == 2
    assert "<del>approves</del>" in site.get(f"/events/{event['id']}").text

    response = site.get("/api/v1/articles/2")
    copy, difference = response.json(), response.json()["difference"]
    assert copy["credit"] == "AFP, via Post"
    assert copy["copy_of"] == 1
    assert difference["reworded_count"] == 2
    changed = [(part["side"], part["text"]) for part in difference["sentences"][0] if part["side"] != "both"]
    assert changed == [("there", "charge"), ("here", "impose")]
    assert "SECRET" not in response.text + site.get("/articles/2").text
