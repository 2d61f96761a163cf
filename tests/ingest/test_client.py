import asyncio
import gzip
from ipaddress import ip_address, ip_network
from itertools import pairwise

import pytest

from ingest.http.addresses import is_permitted_address
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.http.hosts import MAX_CONSECUTIVE_FAILURES
from ingest.http.limits import PAGE, Policy
from ingest.reasons import Reason
from tests.support.processes import find_free_port
from tests.support.servers import StubResponse, build_redirect, stream_slowly


def fetch_urls(*urls, policy=PAGE, allowed_networks=("127.0.0.0/30",), delay_seconds=0):
    """Return each URL's body, or the `Reason` of its failure."""

    async def fetch_one(client, url):
        try:
            return (await client.get(url, policy)).body
        except FetchError as error:
            return error.reason

    async def fetch_all():
        async with Client(list(map(ip_network, allowed_networks)), delay_seconds) as client:
            return await asyncio.gather(*(fetch_one(client, url) for url in urls))

    return asyncio.run(fetch_all())


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 100.64.0.1 169.254.1.1 224.0.0.1 0.0.0.0 ::1 fe80::1 fc00::1 ff02::1 ::ffff:10.0.0.1 "  # noqa: SIM905
    "64:ff9b::7f00:1 2002:7f00:1:: ::7f00:1".split(),
)
def test_addresses_that_are_not_public_are_refused(address):
    assert not is_permitted_address(ip_address(address), [])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses_are_permitted(address):
    assert is_permitted_address(ip_address(address), [])


def test_loopback_is_refused_by_default_under_any_name(start_server):
    server = start_server()
    url = server.add("/a", "secret")
    assert fetch_urls(url, url.replace("127.0.0.1", "localhost"), allowed_networks=()) == [Reason.PRIVATE_ADDRESS] * 2
    assert not server.requests


def test_a_redirect_into_a_private_network_is_not_followed(start_server):
    server, private_server = start_server(), start_server("127.0.0.9")
    assert fetch_urls(server.add("/a", build_redirect(private_server.add("/admin", "secret")))) == [
        Reason.PRIVATE_ADDRESS
    ]
    assert not private_server.requests


def test_robots_rules_apply_to_redirects_and_are_fetched_once(start_server):
    server = start_server()
    server.add("/robots.txt", "User-agent: *\nDisallow: /*/members/\nAllow: /en/members/free")
    urls = server.add("/en/members/a", "no"), server.add("/b", build_redirect("/en/members/a"))
    assert fetch_urls(*urls, server.add("/en/members/free", "yes")) == [Reason.ROBOTS, Reason.ROBOTS, b"yes"]
    assert server.count_requests("/en/members/a") == 0
    assert server.count_requests("/robots.txt") == 1


def test_robots_txt_server_error_blocks_fetching(start_server):
    server = start_server()
    server.add("/robots.txt", StubResponse(status=500))
    assert fetch_urls(server.add("/a", "text")) == [Reason.SERVER_ERROR]
    assert server.count_requests("/a") == 0


def test_requests_to_one_host_are_throttled_and_send_the_user_agent(start_server):
    server = start_server()
    fetch_urls(*(server.add(f"/{number}", "text") for number in range(3)), delay_seconds=0.1)
    assert min(later.received_at - earlier.received_at for earlier, later in pairwise(server.requests)) >= 0.1
    assert all(request.headers["User-Agent"].startswith("Slantwise/") for request in server.requests)


def test_slow_host_does_not_block_another(start_server):
    slow_server, fast_server = start_server("127.0.0.2"), start_server("127.0.0.3")

    def stream_until_fast_host_is_requested():
        while not fast_server.count_requests("/b"):
            yield from [next(stream_slowly())]

    assert (
        fetch_urls(
            slow_server.add("/a", StubResponse(stream_until_fast_host_is_requested)), fast_server.add("/b", "text")
        )[0].strip()
        == b""
    )


def test_retries_are_bounded_and_only_for_transient_failures(start_server):
    server = start_server()
    urls = [
        server.add("/flaky", [StubResponse(status=503), "text"]),
        server.add("/down", StubResponse(status=500)),
        server.add("/forbidden", StubResponse(status=403)),
    ]
    assert fetch_urls(*urls) == [b"text", Reason.SERVER_ERROR, Reason.FORBIDDEN]
    assert [server.count_requests(path) for path in ("/flaky", "/down", "/forbidden")] == [2, 3, 1]


def test_host_with_long_retry_after_is_skipped(start_server):
    server = start_server()
    server.fallback = StubResponse(status=429, headers={"Retry-After": "3600"})
    server.add("/robots.txt", "")
    assert fetch_urls(f"{server.origin}/a", f"{server.origin}/b") == [Reason.RATE_LIMITED] * 2
    assert len(server.requests) == 2


def test_host_is_skipped_after_consecutive_timeouts(start_server):
    server = start_server()
    server.fallback = StubResponse(stream_slowly)
    urls = [f"{server.origin}/{number}" for number in range(MAX_CONSECUTIVE_FAILURES + 3)]
    assert set(fetch_urls(*urls, policy=Policy(timeout_seconds=0.2, obey_robots=False))) == {Reason.TIMEOUT}
    assert 0 < len(server.requests) <= MAX_CONSECUTIVE_FAILURES


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (StubResponse(lambda: [b"x" * 100_000] * 200), Reason.TOO_LARGE),
        (StubResponse(gzip.compress(b"x" * 50_000_000), headers={"Content-Encoding": "gzip"}), Reason.TOO_LARGE),
        (StubResponse(b"not gzip", headers={"Content-Encoding": "gzip"}), Reason.SERVER_ERROR),
        (StubResponse(b"short", headers={"Content-Length": "100"}), Reason.SERVER_ERROR),
        (build_redirect("/a"), Reason.TOO_MANY_REDIRECTS),
        (build_redirect("ftp://127.0.0.1/a"), Reason.BAD_ADDRESS),
    ],
)
def test_invalid_response_maps_to_a_reason(start_server, response, reason):
    assert fetch_urls(start_server().add("/a", response), policy=Policy(max_attempts=1)) == [reason]


def test_a_closed_port_is_unreachable():
    assert fetch_urls(f"http://127.0.0.1:{find_free_port()}/a") == [Reason.UNREACHABLE]
