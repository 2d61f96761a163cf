import asyncio
import gzip
from datetime import UTC, datetime
from ipaddress import ip_network

import pytest

from ingest.http.client import Client, Response
from ingest.http.errors import FetchError
from ingest.sources.feeds import fetch_feed, parse_feed
from tests.support.news import build_rss

NOON = datetime(2025, 11, 17, 12, tzinfo=UTC)
SITEMAP = """<?xml version="1.0"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="http://www.google.com/schemas/sitemap-news/0.9">
<url><loc> https://courier.example/toll </loc><n:news><n:publication><n:language>en</n:language></n:publication>
<n:publication_date>2025-11-17T13:00:00+01:00</n:publication_date><n:title>Toll &amp; bridge</n:title></n:news></url>
<url><loc>https://courier.example/de/maut</loc><n:news><n:publication><n:language>de</n:language></n:publication>
</n:news></url><url><loc>https://courier.example/about</loc></url></urlset>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">Toll &amp;amp; bridge</title>
<link href="/toll#feed"/><updated>2025-11-17T12:00:00Z</updated></entry></feed>"""


def parse_body(body):
    return parse_feed(Response("https://courier.example/feed", body, "text/xml"), NOON)


@pytest.mark.parametrize(
    "body",
    [
        build_rss(("https://courier.example/toll?at_medium=RSS", "Toll & bridge", NOON)).encode(),
        ATOM.encode(),
        SITEMAP.encode(),
        gzip.compress(SITEMAP.encode()),
    ],
)
def test_each_format_gives_the_same_link(body):
    links = [(link.url, link.title, link.published) for link in parse_body(body).links]
    assert links == [("https://courier.example/toll", "Toll & bridge", NOON)]


def test_items_that_share_a_guid_are_all_kept():
    assert (
        len(
            parse_body(
                build_rss(*((f"https://courier.example/{index}", "A", NOON) for index in range(3))).encode()
            ).links
        )
        == 3
    )


@pytest.mark.parametrize("body", [b"", b"<html><body>Moved</body></html>", build_rss().encode()[:60]])
def test_invalid_feed_raises_instead_of_returning_no_links(body):
    with pytest.raises(FetchError):
        parse_body(body)


def test_body_is_not_opened_as_a_file_name(tmp_path):
    path = tmp_path / "feed.xml"
    path.write_text(ATOM)
    with pytest.raises(FetchError):
        parse_body(bytes(path))


def test_sitemap_index_keeps_links_when_one_sitemap_fails(start_server):
    server = start_server()
    children = "".join(
        f"<sitemap><loc>{url}</loc></sitemap>" for url in (server.add("/a", SITEMAP), f"{server.origin}/b")
    )
    index_url = server.add("/index", f"<sitemapindex>{children}</sitemapindex>")

    async def poll_feed():
        async with Client([ip_network("127.0.0.1/32")], 0) as client:
            return await fetch_feed(client, index_url, NOON)

    feed = asyncio.run(poll_feed())
    assert len(feed.links) == 1
    assert "404" in str(feed.error)


def test_real_feeds_give_dated_links_with_titles(corpus):
    paths = sorted((corpus / "feeds").glob("*.xml"))
    assert paths
    for path in paths:
        links = parse_body(path.read_bytes()).links
        assert links, path.name
        assert sum(bool(link.title and link.published) for link in links) >= 0.9 * len(links), path.name
