from datetime import timedelta

import pytest

from app.db.models import ArticleText, Fetch, Score
from ingest.sources.slots import SLOT
from tests.support.harness import MIDNIGHT, on_both_databases
from tests.support.news import BRIDGE, CONSENT_PAGE, FLOOD, build_canonical_link, build_page
from tests.support.servers import StubResponse, build_redirect, stream_slowly

RETITLED = {**BRIDGE, "title": "Toll approved", "text": BRIDGE["text"] + "\nThe court will sit in March."}


def test_an_unreadable_page_leaves_its_headline_and_its_reason(harness, start_server):
    site, private = harness.courier, start_server("127.0.0.9")
    site.add("/robots.txt", "User-agent: *\nDisallow: /robots")
    responses = {
        "consent_wall": CONSENT_PAGE,
        "forbidden": StubResponse(status=401),
        "gone": build_redirect("/"),
        "not_an_article": StubResponse(b"%PDF", headers={"Content-Type": "application/pdf"}),
        "other_site": build_redirect(harness.clarion.add("/news/flood", build_page(FLOOD))),
        "paywall": StubResponse(status=402),
        "private_address": build_redirect(private.origin),
        "robots": build_page(BRIDGE),
        "too_large": StubResponse(lambda: [b"x" * 100_000] * 200),
    }
    site.add("/", build_page(FLOOD))
    harness.list_in_feed(*(site.add(f"/{reason}", response) for reason, response in responses.items()))
    harness.collect()
    found = [(article.reason, article.title, article.score) for article in harness.load_articles()]
    assert found == [(reason, "Listed headline", None) for reason in responses]
    assert harness.collect()["fetch"].total == 0


def test_a_transient_failure_is_tried_in_later_runs_three_times_at_most(harness):
    site = harness.courier
    harness.list_in_feed(
        site.add("/flaky", [StubResponse(stream_slowly), build_page(BRIDGE)]),
        site.add("/down", StubResponse(status=503)),
    )
    harness.collect()
    assert [article.reason for article in harness.load_articles()] == ["timeout", "server_error"]
    for _ in range(3):
        harness.collect()
    flaky, down = harness.load_articles()
    assert flaky.reason is None
    assert flaky.score is not None
    assert down.reason == "server_error"
    assert site.count_requests("/flaky") == 2
    assert site.count_requests("/down") == 3


@on_both_databases
@pytest.mark.parametrize("order", [1, -1])
def test_one_article_is_one_row_under_all_its_urls(harness, order):
    site = harness.courier
    url = site.add("/news/toll-123456", build_page(BRIDGE))
    others = [
        f"{url}?utm_source=feed",
        site.add("/news/toll-123456/amp", build_page(BRIDGE, build_canonical_link(url))),
        site.add("/short", build_redirect(url)),
        site.add("/print/toll", build_page(BRIDGE, build_canonical_link(url))),
        site.add("/news/new-headline-123456", build_page(RETITLED)),
    ]
    harness.list_in_gdelt(*[url, *others][::order])
    harness.collect()
    [article] = harness.load_articles()
    assert {version.title for version in article.revisions} == {BRIDGE["title"], RETITLED["title"]}


def test_a_new_slug_with_the_same_text_is_the_same_article(harness):
    site = harness.courier
    harness.list_in_feed(
        site.add("/old-slug", build_page(BRIDGE)), site.add("/new-slug", build_page({**BRIDGE, "title": "New"}))
    )
    harness.collect()
    assert [article.title for article in harness.load_articles()] == ["New"]


def test_a_canonical_link_that_two_stories_share_does_not_merge_them(harness):
    site = harness.courier
    head = build_canonical_link(f"{site.origin}/staff/city-desk")
    urls = [site.add("/toll", build_page(BRIDGE, head)), site.add("/flood", build_page(FLOOD, head))]
    harness.list_in_feed(*urls)
    harness.collect()
    assert [article.url for article in harness.load_articles()] == urls


def test_the_same_text_at_another_outlet_is_a_copy_and_is_kept(harness):
    original = harness.courier.add("/toll", build_page(BRIDGE))
    harness.list_in_gdelt(original)
    harness.list_in_gdelt(
        harness.clarion.add("/toll", build_page(BRIDGE, build_canonical_link(original))), slot=MIDNIGHT + SLOT
    )
    harness.collect()
    first, second = harness.load_articles()
    assert first.copy_of_id is None
    assert second.copy_of_id == first.id


def test_when_two_published_articles_prove_to_be_one_no_copy_points_at_the_duplicate(harness):
    site = harness.courier
    first = site.add("/toll-1", build_page(BRIDGE, datePublished="2025-11-17T00:03:00Z"))
    second = site.add("/toll-2", [build_page(BRIDGE, datePublished="2025-11-17T00:01:00Z"), build_redirect(first)])
    harness.list_in_feed(first, second)
    harness.collect()
    kept, duplicate = harness.load_articles()
    assert kept.copy_of_id == duplicate.id

    harness.list_in_feed(second, title="Changed")
    harness.collect()
    assert [(article.id, article.copy_of_id, article.event_id) for article in harness.load_articles()] == [
        (kept.id, None, kept.event_id)
    ]


def test_a_changed_article_keeps_both_revisions_and_a_later_403_removes_nothing(harness):
    url = harness.courier.add("/toll", [build_page(BRIDGE), build_page(RETITLED), StubResponse(status=403)])
    times = []
    for title in ("First", "Second", "Third"):
        harness.now += timedelta(minutes=1)
        times.append(harness.now)
        harness.list_in_feed(url, title=title)
        harness.collect()
    [article] = harness.load_articles()
    versions = [(version.text, version.fetched_at) for version in article.revisions]
    assert versions == [(BRIDGE["text"], times[0]), (RETITLED["text"], times[1])]
    assert article.title == RETITLED["title"]
    assert article.reason is None
    assert article.score is not None


@pytest.mark.parametrize(
    ("claimed", "expected"),
    [
        ("2025-11-16T22:30:00Z", MIDNIGHT - timedelta(minutes=90)),
        ("2027-11-17T00:00:01Z", MIDNIGHT),
        ("1970-01-01T00:00:00Z", MIDNIGHT),
    ],
)
def test_an_implausible_date_falls_back_to_first_seen(harness, claimed, expected):
    harness.list_in_gdelt(harness.courier.add("/toll", build_page(BRIDGE, datePublished=claimed)))
    harness.collect()
    [article] = harness.load_articles()
    assert article.published == expected
    assert (article.is_dated) == (expected != MIDNIGHT)


@on_both_databases
def test_a_reverted_edit_is_three_revisions_of_two_texts_and_every_fetch_is_recorded(harness):
    responses = [*map(build_page, (BRIDGE, RETITLED, BRIDGE, BRIDGE)), StubResponse(status=403)]
    url = harness.courier.add("/toll", list(responses))
    for index in range(len(responses)):
        harness.list_in_feed(url, title=f"Listing {index}")
        harness.collect()
    [article] = harness.load_articles()
    assert [revision.title for revision in article.revisions] == [BRIDGE["title"], RETITLED["title"], BRIDGE["title"]]
    assert "trafilatura" in article.revisions[0].extractor_version
    assert len(harness.load_rows(ArticleText)) == 2
    assert len(harness.load_rows(Score)) == 2
    assert article.score is not None
    assert [fetch.reason for fetch in harness.load_rows(Fetch)] == [None, None, None, None, "forbidden"]
