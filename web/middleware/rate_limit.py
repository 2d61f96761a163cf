"""Per-client rate limit for the analyze routes."""

import time
from ipaddress import IPv4Address, ip_address, ip_network
from math import ceil

from cachetools import TTLCache
from fastapi import HTTPException, Request
from pyrate_limiter import Duration, InMemoryBucket, Rate, RateItem

MAX_REQUESTS_PER_MINUTE = 30
MAX_TRACKED_CLIENTS = 100_000


class RateLimiter:
    """One sliding-window bucket per client. The cache evicts buckets, which bounds memory under many addresses."""

    def __init__(self) -> None:
        self._rates = [Rate(MAX_REQUESTS_PER_MINUTE, Duration.MINUTE)]
        self._buckets: TTLCache[str, InMemoryBucket] = TTLCache(maxsize=MAX_TRACKED_CLIENTS, ttl=60)

    def check_request(self, request: Request) -> None:
        """Count the request, or raise HTTP 429 if its client is over the limit."""
        client_key = _get_client_key(request)
        item = RateItem(client_key, time.monotonic_ns() // 1_000_000)
        bucket = self._buckets.get(client_key) or InMemoryBucket(self._rates)
        bucket.leak(item.timestamp)
        if not bucket.put(item):
            wait_ms = bucket.waiting(item)
            assert isinstance(wait_ms, int)  # only asynchronous buckets return an awaitable
            message = f"The limit is {MAX_REQUESTS_PER_MINUTE} analyses a minute."
            raise HTTPException(429, message, {"Retry-After": str(min(ceil(wait_ms / 1000), 60))})
        self._buckets[client_key] = bucket


def _get_client_key(request: Request) -> str:
    host = request.client.host if request.client else ""
    try:
        address = ip_address(host)
    except ValueError:
        return host
    if isinstance(address, IPv4Address) or address.ipv4_mapped:
        return host
    # An IPv6 subscriber controls a whole /64 prefix.
    return str(ip_network((int(address), 64), strict=False))
