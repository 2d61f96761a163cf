import pytest

from tests.support.harness import on_both_databases
from tests.support.lists import fetch_all_items
from tests.support.news import BRIDGE, DEMO

pytestmark = on_both_databases


def test_pagination_returns_every_item_once_in_each_sort_order(client):
    for sort in ("-published", "published", "-score", "score"):
        articles = fetch_all_items(client, f"/api/v1/articles?limit=3&sort={sort}")
        values = [article[sort.lstrip("-")] for article in articles]
        known = sorted((value for value in values if value is not None), reverse=sort.startswith("-"))
        assert len(values) == len(DEMO)
        assert values[: len(known)] == known
        assert len(fetch_all_items(client, f"/api/v1/events?limit=1&sort={sort}")) == 3
    events = fetch_all_items(client, "/api/v1/events?limit=2&date=2025-11-17")
    assert [event["outlet_count"] for event in events] == [6, 5, 4]


def test_filters(client):
    def count_items(query, kind="articles"):
        return len(fetch_all_items(client, f"/api/v1/{kind}?{query}"))

    assert count_items("outlet=the daily clarion") == count_items("outlet=dailyclarion.example") == 3
    assert count_items("outlet=Harbour Post&outlet=Northern Ledger") == 4
    assert count_items("outlet=Harbour Post", "events") == 2
    assert count_items("from=2025-11-17&to=2025-11-17") == len(DEMO)
    assert count_items("date=2025-11-16") == count_items("from=2025-11-18", "events") == count_items("outlet=%00") == 0
    assert 0 < count_items("min_score=0.5") < count_items("min_score=0") == len(DEMO) - 1


@pytest.mark.parametrize("query", ["limit=501", "date=soon", "to=9999-12-31", "cursor=x", "min_score=nan", "outlets=a"])
def test_invalid_query_reports_parameter(client, query):
    response = client.get(f"/api/v1/articles?{query}")
    assert response.status_code == 422
    assert response.json()["parameter"] == query.partition("=")[0]


def test_event_articles_are_sorted_by_score(client):
    event = client.get(f"/api/v1/events/{client.get('/api/v1/events').json()['items'][0]['id']}").json()
    scores = [article["score"] for article in event["articles"]]
    assert len(set(scores)) > 1
    assert scores == sorted(scores)
    assert scores[0] == event["lowest_score"]
    assert scores[-1] == event["highest_score"]


def test_only_a_third_of_a_text_is_public_unless_full_text_is_set(client, harness):
    articles = harness.load_articles()
    assert len(articles) == len(DEMO)
    for article in articles:
        sentences = client.get(f"/api/v1/articles/{article.id}").json()["sentences"]
        text = article.revisions[-1].text
        assert sentences or article.score is None
        assert all(text[sentence["start"] : sentence["end"]] == sentence["text"] for sentence in sentences)
        assert sum(len(sentence["text"]) for sentence in sentences) <= len(text) / 3
    private = harness.create_client(full_text=True)
    sentences = private.get("/api/v1/articles/1").json()["sentences"]
    assert " ".join(sentence["text"] for sentence in sentences).split() == BRIDGE["text"].split()
