from datetime import timedelta

from app.clock import get_utc_now
from app.db.models import Article, ArticleText, Event, Fetch, Revision, Run, Score, Thumbnail
from tests.support import news
from tests.support.harness import AS_OPERATOR, NOW, on_both_databases
from tests.support.images import encode_image, load_drawing
from tests.support.lists import fetch_all_items
from tests.support.servers import StubResponse

pytestmark = on_both_databases


def post_action(harness, action, **details):
    return harness.create_client().post("/api/v1/ops/actions", json={"action": action, **details}, headers=AS_OPERATOR)


def test_what_is_taken_down_stays_down_until_it_is_put_back(harness):
    page = news.build_page(news.BRIDGE, image=harness.courier.add("/a.jpg", encode_image(load_drawing("bridge"))))
    url = harness.courier.add("/news/toll", page)
    harness.list_in_feed(url)
    harness.list_in_gdelt(harness.clarion.add("/news/rant", news.build_page(news.BRIDGE_RANT)))
    harness.collect()
    site = harness.create_client()
    [article] = fetch_all_items(site, "/api/v1/articles?outlet=Courier")
    assert post_action(harness, "take_down", article_id=article["id"], note="By court order.").status_code == 202

    harness.list_in_feed(url, harness.courier.add("/news/toll-again", page), title="A new headline")
    harness.collect()
    harness.import_rows({**news.BRIDGE, "url": url, "title": "Yet another"})
    gone = site.get(f"/articles/{article['id']}")
    assert gone.status_code == 410
    assert "By court order." in gone.text
    assert site.get("/images/1.webp").status_code == 404
    assert [item["outlet"] for item in fetch_all_items(site, "/api/v1/articles?q=toll")] == ["Clarion"]
    assert not any(news.BRIDGE["title"] in site.get(path).text for path in ("/", "/events/1", "/search", "/events"))

    post_action(harness, "put_back", article_id=article["id"])
    harness.collect()
    assert [event["article_count"] for event in fetch_all_items(site, "/api/v1/events?outlet=Courier")] == [2]


def test_an_event_without_public_articles_is_hidden(harness):
    harness.now = NOW + timedelta(3)
    harness.import_rows(news.BRIDGE, news.BRIDGE_RANT)
    for number in (1, 2):
        post_action(harness, "take_down", article_id=number)
    site = harness.create_client()
    assert [fetch_all_items(site, f"/api/v1/{name}") for name in ("events", "articles", "spans")] == [[], [], []]
    assert site.get("/events/1").status_code == 404


def test_a_correction_is_public_and_pages_name_a_contact(harness):
    harness.import_rows(news.BRIDGE)
    post_action(harness, "note", article_id=1, note="We scored a <teaser> at first.")
    page = harness.create_client(contact="desk@news.example").get("/articles/1").text
    assert "We scored a &lt;teaser&gt; at first." in page
    assert "desk@news.example" in page
    assert (
        post_action(harness, "note", article_id=9).status_code
        == post_action(harness, "refetch", article_id=1).status_code
        == 409
    )


def test_refetching_and_retrying(harness):
    site = harness.courier
    harness.list_in_feed(
        site.add("/a", [news.build_page(news.BRIDGE), news.build_page(news.FLOOD)]),
        site.add("/b", StubResponse(status=503)),
    )
    for _ in range(3):
        harness.collect()
    site.add("/b", news.build_page(news.MOTH))
    with harness.database.write() as session:
        session.get_one(Article, 2).published = get_utc_now()  # retrying looks back from the real time
    assert harness.collect()["fetch"].total == 0
    post_action(harness, "refetch", article_id=1)
    post_action(harness, "retry")
    harness.collect()
    assert [article.title for article in harness.load_articles()] == [news.FLOOD["title"], news.MOTH["title"]]
    assert len(harness.jobs) == 2


def test_old_news_is_deleted_only_under_a_retention_setting(harness):
    image = harness.courier.add("/a.jpg", encode_image(load_drawing("bridge")))
    harness.list_in_feed(harness.courier.add("/a", news.build_page(news.MOTH, image=image)))
    harness.collect()
    harness.now = NOW + timedelta(1)
    harness.import_rows(*news.DEMO)
    harness.list_in_feed()
    harness.now = NOW + timedelta(400)
    harness.import_rows({**news.MOTH, "url": "http://a.example/new", "published": None})
    harness.collect()
    assert len(harness.load_articles()) == len(news.DEMO) + 2

    harness.update_settings(retention_days="365")
    harness.collect()
    assert [len(harness.load_rows(table)) for table in (Article, Revision, Event, Thumbnail, Run)] == [1, 1, 0, 0, 3]
    assert [row.body for row in harness.load_rows(ArticleText)] == [news.MOTH["text"]]
    assert len(harness.load_rows(Score)) == 1
    assert harness.load_rows(Fetch) == []
    assert [
        len(fetch_all_items(harness.create_client(), f"/api/v1/{path}"))
        for path in ("articles", "articles?q=moth", "events")
    ] == [
        1,
        1,
        0,
    ]
