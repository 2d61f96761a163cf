"""SSRF guard: blocks connections to private networks, whether through a link, a redirect or a DNS record."""

import asyncio
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpcore2
import httpx2

from ingest.http.errors import FetchError
from ingest.reasons import Reason

type Network = IPv4Network | IPv6Network

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_CONNECT_TIMEOUT_SECONDS = 8  # applies to all addresses but the last, to leave time for the next


def is_permitted_address(address: IPv4Address | IPv6Address, allowed_networks: Sequence[Network]) -> bool:
    if any(address in network for network in allowed_networks):
        return True
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    embedded = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
    if embedded := embedded or address.ipv4_mapped or address.sixtofour:
        return is_permitted_address(embedded, allowed_networks)
    return address.is_global and address in _GLOBAL_UNICAST


class GuardedTransport(httpx2.AsyncHTTPTransport):
    def __init__(self, allowed_networks: Sequence[Network], max_connections: int) -> None:
        # The base class builds this pool too, but takes no network backend.
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=httpx2.create_ssl_context(),
            max_connections=max_connections,
            keepalive_expiry=5,
            network_backend=_GuardedBackend(allowed_networks),
        )


class ProxiedTransport(httpx2.AsyncHTTPTransport):
    """A weaker check, since the proxy resolves the host again. A host that fails to resolve here is passed on."""

    def __init__(self, allowed_networks: Sequence[Network], proxy: str) -> None:
        super().__init__(proxy=proxy)
        self._allowed_networks = allowed_networks

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        with suppress(httpcore2.ConnectError):
            await _resolve_permitted_addresses(request.url.host, 0, self._allowed_networks)
        return await super().handle_async_request(request)


class _GuardedBackend(httpcore2.AsyncNetworkBackend):
    """Connects to the IP address that it validated, which prevents DNS rebinding."""

    def __init__(self, allowed_networks: Sequence[Network]) -> None:
        self._allowed_networks = allowed_networks
        self._backend = httpcore2.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109 (the library's signature)
        local_address: str | None = None,
        socket_options: Iterable[httpcore2.SOCKET_OPTION] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        *others, last = await _resolve_permitted_addresses(host, port, self._allowed_networks)
        for address in others:
            try:
                return await self._backend.connect_tcp(address, port, _CONNECT_TIMEOUT_SECONDS)
            except httpcore2.ConnectError, httpcore2.ConnectTimeout:
                continue
        return await self._backend.connect_tcp(last, port, timeout)


async def _resolve_permitted_addresses(host: str, port: int, allowed_networks: Sequence[Network]) -> list[str]:
    try:
        records = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError as error:
        raise httpcore2.ConnectError(f"the name does not resolve ({error.strerror})") from error
    for address in (str(record[4][0]) for record in records):
        if not is_permitted_address(ip_address(address), allowed_networks):
            raise FetchError(Reason.PRIVATE_ADDRESS, f"{host} is at {address}, outside the allowed networks")
    # Keep one address per family: trying many unreachable addresses would exhaust the timeout.
    return list({record[0]: str(record[4][0]) for record in records}.values())
