import asyncio
import json
from datetime import UTC, datetime
from ipaddress import ip_network
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.outlets import DEFAULT_OUTLETS, Outlet, OutletIndex, read_outlets
from ingest.sources import doc_api, gkg
from ingest.sources.slots import SLOT
from tests.support.news import build_gkg_row, build_gkg_zip
from tests.support.servers import StubResponse

NOON = datetime(2025, 11, 17, 12, tzinfo=UTC)
OUTLETS = OutletIndex([Outlet("Courier", ("courier.example",)), Outlet("Clarion", ("clarion.example",))])
RATE_LIMIT_MESSAGE = "Please limit requests to one every 5 seconds"


def test_gkg_rows_are_matched_on_the_host_and_a_bad_row_is_skipped():
    zipped = build_gkg_zip(
        "too\tfew\tcolumns",
        build_gkg_row("https://notcourier.example/a"),
        build_gkg_row("https://courier.example.elsewhere.example/a"),
        build_gkg_row(
            "https://edition.courier.example:443/a?utm_source=x",
            'A "toll &#x2013; at last',
            "<PAGE_PRECISEPUBTIMESTAMP>20251117113000</PAGE_PRECISEPUBTIMESTAMP>",
        ),
    )
    [link] = gkg.parse_gkg(zipped, NOON, OUTLETS)
    assert link.url == "https://edition.courier.example/a"
    assert link.title == 'A "toll – at last'
    assert link.seen == NOON
    assert link.published == NOON - 2 * SLOT


@pytest.mark.parametrize("body", [b"", b"<html>Error</html>", build_gkg_zip()[:60]])
def test_corrupt_gkg_file_raises_instead_of_returning_no_links(body):
    with pytest.raises(FetchError, match="damaged"):
        gkg.parse_gkg(body, NOON, OUTLETS)


def test_corrupt_gkg_file_is_downloaded_once_more(start_server):
    server = start_server()
    path = "/20251117120000.gkg.csv.zip"

    async def fetch_links():
        async with Client([ip_network("127.0.0.1/32")], 0) as client:
            return await gkg.fetch_slot_links(client, server.origin, NOON, OUTLETS)

    server.add(path, [b"partial", build_gkg_zip(build_gkg_row("https://courier.example/a"))])
    assert len(asyncio.run(fetch_links())) == 1
    server.add(path, b"partial")
    with pytest.raises(gkg.CorruptFileError):
        asyncio.run(fetch_links())
    assert server.count_requests(path) == 4


def test_gkg_file_over_the_size_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(gkg, "MAX_UNPACKED_BYTES", 10)
    with pytest.raises(FetchError, match="limit"):
        gkg.parse_gkg(build_gkg_zip(), NOON, OUTLETS)


def build_article_list(row_count):
    row = {"title": "Toll", "seendate": "20251117T120000Z"}
    return json.dumps({"articles": [{"url": f"https://courier.example/{index}", **row} for index in range(row_count)]})


def run_searches(server, slots=1, rate_limit=None):
    """Return the search results, and the message of the error that ended the search, or None."""
    searches = doc_api.plan_searches({NOON + step * SLOT: OUTLETS.domains for step in range(slots)})
    rate_limit, results = rate_limit or doc_api.RateLimitConfig(0.02, 30), []

    async def collect_results():
        async with Client([ip_network("127.0.0.1/32")], 0) as client:
            async for result in doc_api.iter_responses(client, f"{server.origin}/doc", searches, OUTLETS, rate_limit):
                results.append(result)

    try:
        asyncio.run(collect_results())
    except FetchError as error:
        return results, str(error)
    return results, None


def test_truncated_result_is_split_by_time_and_then_by_domain(start_server):
    server = start_server()
    server.add("/doc", [build_article_list(250), build_article_list(1), build_article_list(250), build_article_list(2)])
    results, error = run_searches(server, slots=2)
    shapes = [(len(result.search.slots), len(result.search.domains), result.is_complete) for result in results]
    assert shapes == [(2, 2, False), (1, 2, True), (1, 2, False), (1, 1, True), (1, 1, True)]
    assert error is None
    assert min(later.received_at - earlier.received_at for earlier, later in pairwise(server.requests)) >= 0.02
    assert "(" not in parse_qs(urlsplit(server.requests[-1].target).query)["query"][0]


@pytest.mark.parametrize(
    "error_response",
    [
        StubResponse(RATE_LIMIT_MESSAGE, 429),
        StubResponse(RATE_LIMIT_MESSAGE),
        StubResponse(""),
        StubResponse(build_article_list(3)[:-9]),
    ],
)
def test_search_stops_after_consecutive_failures(start_server, error_response):
    server = start_server()
    server.add("/doc", error_response)
    results, error = run_searches(server)
    assert error is not None
    assert results == []
    assert len(server.requests) == doc_api.MAX_CONSECUTIVE_FAILURES


def test_a_rejected_query_is_not_sent_again(start_server):
    server = start_server()
    server.add("/doc", "Timespan is too short.")
    assert "Timespan is too short" in run_searches(server)[1]
    assert len(server.requests) == 1


def test_search_stops_at_the_time_limit(start_server):
    server = start_server()
    server.add("/doc", RATE_LIMIT_MESSAGE)
    assert "time limit of 30 seconds" in run_searches(server, rate_limit=doc_api.RateLimitConfig(60, 30))[1]


def test_the_default_outlets_fit_the_query_limit():
    domains = OutletIndex(read_outlets(DEFAULT_OUTLETS)).domains
    searches = doc_api.plan_searches({NOON: domains})
    queries = [parse_qs(urlsplit(doc_api.build_query_url("", search)).query)["query"][0] for search in searches]
    assert max(map(len, queries)) <= doc_api.MAX_QUERY_CHARS
    assert [domain for search in searches for domain in search.domains] == domains


@given(st.text('ab \\"\x01,é'))
def test_unescaped_title_drops_no_row(title):
    body = build_article_list(3).replace("Toll", title, 1).encode()
    assert [row["url"][-1] for row in doc_api.parse_rows(body)] == ["0", "1", "2"]


def test_real_article_list_is_parsed_completely(corpus):
    body = (corpus / "gdelt/artlist_250_2026-01.json").read_bytes()
    expected = [(row["url"], row["title"]) for row in json.loads(body)["articles"]]
    assert [(row["url"], row["title"]) for row in doc_api.parse_rows(body)] == expected


def test_real_error_responses_raise(corpus):
    paths = sorted((corpus / "gdelt").glob("error_*.txt"))
    assert paths
    for path in paths:
        with pytest.raises(FetchError):
            doc_api.parse_rows(path.read_bytes())
