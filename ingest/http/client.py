"""The HTTP client: concurrent across hosts, rate-limited per host, and subject to robots.txt."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Self

import httpx2
from protego import Protego

from ingest.http.addresses import GuardedTransport, Network, ProxiedTransport
from ingest.http.errors import FetchError
from ingest.http.hosts import MAX_WAIT_SECONDS, HostThrottle
from ingest.http.limits import MAX_CONNECTIONS, MAX_REDIRECTS, PAGE, Policy
from ingest.http.retries import retry_fetch
from ingest.reasons import Reason

ROBOT_NAME = "Slantwise"
USER_AGENT = f"{ROBOT_NAME}/0.2 (automated news analysis; obeys robots.txt)"

_REASON_BY_STATUS = {
    401: Reason.FORBIDDEN,
    402: Reason.PAYWALL,
    403: Reason.FORBIDDEN,
    404: Reason.GONE,
    408: Reason.SERVER_ERROR,
    410: Reason.GONE,
    429: Reason.RATE_LIMITED,
}


@dataclass(frozen=True)
class Response:
    url: str
    body: bytes
    content_type: str | None


class Client:
    """Create one per stage: it caches each host's state and robots.txt for its lifetime."""

    def __init__(
        self, allowed_networks: Sequence[Network] = (), host_delay: float = 1.0, proxy: str | None = None
    ) -> None:
        self._http = httpx2.AsyncClient(
            transport=(
                ProxiedTransport(allowed_networks, proxy)
                if proxy
                else GuardedTransport(allowed_networks, MAX_CONNECTIONS)
            ),
            headers={"User-Agent": USER_AGENT, "Accept-Language": "en"},
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=None,
            trust_env=False,
        )
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)
        self._throttles: defaultdict[str, HostThrottle] = defaultdict(lambda: HostThrottle(host_delay))
        self._robots: dict[str, asyncio.Task[Protego | FetchError]] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def get(self, url: str, policy: Policy = PAGE) -> Response:
        """Raises FetchError, and nothing else."""
        return await retry_fetch(partial(self._follow_redirects, url, policy), policy.max_attempts)

    async def _follow_redirects(self, url: str, policy: Policy) -> Response:
        remaining_seconds = policy.timeout_seconds
        target = _parse_url(url)
        for _ in range(MAX_REDIRECTS + 1):
            if policy.obey_robots:
                await self._check_robots(target)
            async with self._throttles[target.host].acquire(), self._connections:
                started_at = time.monotonic()
                result = await self._send_request(target, policy, remaining_seconds)
                remaining_seconds -= time.monotonic() - started_at
            if isinstance(result, Response):
                return result
            target = _parse_url(result)
        raise FetchError(Reason.TOO_MANY_REDIRECTS, f"more than {MAX_REDIRECTS} redirects")

    async def _send_request(self, url: httpx2.URL, policy: Policy, timeout_seconds: float) -> Response | httpx2.URL:
        """Return the response, or the target URL of a redirect."""
        try:
            async with asyncio.timeout(timeout_seconds), self._http.stream("GET", url) as response:
                if response.next_request:
                    return response.next_request.url
                _check_status(response)
                body = await _read_body(response, policy.max_bytes)
                return Response(str(url), body, response.headers.get("Content-Type"))
        except TimeoutError as error:
            raise FetchError(Reason.TIMEOUT, f"{url.host} took over {policy.timeout_seconds:g} seconds") from error
        except httpx2.ConnectError as error:
            raise FetchError(Reason.UNREACHABLE, f"cannot connect to {url.netloc.decode()}: {error}") from error
        except httpx2.ProxyError as error:
            raise FetchError(Reason.UNREACHABLE, f"the proxy refused {url.host}: {error}") from error
        except (httpx2.HTTPError, OSError) as error:
            raise FetchError(Reason.SERVER_ERROR, f"invalid response from {url.host}: {error!r}") from error
        except (httpx2.InvalidURL, ValueError, OverflowError) as error:
            raise FetchError(Reason.BAD_ADDRESS, f"invalid URL: {error}") from error

    async def _check_robots(self, url: httpx2.URL) -> None:
        origin = f"{url.scheme}://{url.netloc.decode()}"
        if origin not in self._robots:
            self._robots[origin] = asyncio.create_task(self._load_robots(origin))
        rules = await asyncio.shield(self._robots[origin])
        if isinstance(rules, FetchError):
            raise FetchError(rules.reason, f"robots.txt: {rules}", retry_after=float("inf"))
        throttle = self._throttles[url.host]
        throttle.delay_seconds = max(throttle.delay_seconds, min(rules.crawl_delay(ROBOT_NAME) or 0, MAX_WAIT_SECONDS))
        if not rules.can_fetch(str(url), ROBOT_NAME):
            raise FetchError(Reason.ROBOTS, "robots.txt does not allow it")

    async def _load_robots(self, origin: str) -> Protego | FetchError:
        try:
            response = await self.get(f"{origin}/robots.txt", replace(PAGE, obey_robots=False))
        except FetchError as error:
            # RFC 9309: a missing robots.txt allows everything, and an unreachable one disallows everything.
            return error if error.reason.is_transient else Protego.parse("")
        return Protego.parse(response.body.decode("utf-8-sig", errors="replace"))


def _parse_url(url: str | httpx2.URL) -> httpx2.URL:
    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and not parsed.userinfo:
            return parsed
    raise FetchError(Reason.BAD_ADDRESS, f"not a plain http(s) URL: {str(url)[:200]!r}")


def _check_status(response: httpx2.Response) -> None:
    if not response.is_success:
        status = response.status_code
        reason = _REASON_BY_STATUS.get(status, Reason.FORBIDDEN if response.is_client_error else Reason.SERVER_ERROR)
        retry_after = _parse_retry_after(response.headers.get("Retry-After", "")) if reason.is_transient else None
        raise FetchError(reason, f"HTTP {status} from {response.url.host}", retry_after)


def _parse_retry_after(header: str) -> float | None:
    with suppress(ValueError):
        return float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    return None


async def _read_body(response: httpx2.Response, max_bytes: int) -> bytes:
    too_large = FetchError(Reason.TOO_LARGE, f"larger than the limit of {max_bytes / 1e6:g} MB")
    if int(response.headers.get("Content-Length", 0)) > max_bytes:
        raise too_large
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    return bytes(body)
