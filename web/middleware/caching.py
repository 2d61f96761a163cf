"""Caches responses until the database revision changes, and adds ETags."""

import asyncio
import hashlib
from typing import NamedTuple

from cachetools import TTLCache
from sqlalchemy.exc import DBAPIError
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.db.database import Database

MAX_CACHED_BYTES = 32_000_000
MAX_AGE_SECONDS = 30
"""Limits staleness for pages that also depend on the current time."""
_ENTRY_OVERHEAD_BYTES = 9000
_UNCACHED_PREFIXES = ("/ops", "/api/v1/ops", "/metrics", "/healthz", "/static", "/images")


class CachedResponse(NamedTuple):
    headers: list[tuple[bytes, bytes]]
    body: bytes
    etag: str


class CacheMiddleware:
    def __init__(self, app: ASGIApp, database: Database) -> None:
        self._app, self._database = app, database
        self._responses: TTLCache[object, CachedResponse] = TTLCache(
            MAX_CACHED_BYTES, MAX_AGE_SECONDS, getsizeof=lambda cached: len(cached.body) + _ENTRY_OVERHEAD_BYTES
        )
        self._revision_future: asyncio.Future[object] | None = None
        self._in_flight: dict[object, asyncio.Event] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "GET" or scope["path"].startswith(_UNCACHED_PREFIXES):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        key = await self._get_revision(), scope["scheme"], headers.get("host"), scope["path"], scope["query_string"]
        if key not in self._responses and key in self._in_flight:
            await self._in_flight[key].wait()  # coalesce concurrent requests for the same key
        if response := self._responses.get(key) or await self._fill_cache(key, scope, receive, send):
            is_not_modified = response.etag in headers.get("if-none-match", "")
            cached = [
                header for header in response.headers if not (is_not_modified and header[0].startswith(b"content-"))
            ]
            await send({"type": "http.response.start", "status": 304 if is_not_modified else 200, "headers": cached})
            await send({"type": "http.response.body", "body": b"" if is_not_modified else response.body})
        return None

    async def _get_revision(self) -> object:
        """Concurrent requests share one revision query."""
        if not self._revision_future or self._revision_future.done():
            self._revision_future = asyncio.get_running_loop().run_in_executor(None, self._database.get_change_token)
        try:
            return await asyncio.shield(self._revision_future)
        except DBAPIError:
            return object()

    async def _fill_cache(self, key: object, scope: Scope, receive: Receive, send: Send) -> CachedResponse | None:
        """Return None if the response is not cacheable, in which case it has already been forwarded to `send`."""
        buffered: list[Message] = []
        finished = self._in_flight.setdefault(key, asyncio.Event())

        async def buffer_message(message: Message) -> None:
            is_cacheable = message.get("status") == 200 and "content-length" in Headers(raw=message["headers"])
            if buffered or is_cacheable:
                buffered.append(message)
            else:
                finished.set()
                await send(message)

        try:
            await self._app(scope, receive, buffer_message)
            if not buffered:
                return None
            body = b"".join(message.get("body", b"") for message in buffered)
            etag = f'"{hashlib.blake2b(body, digest_size=12).hexdigest()}"'
            response = CachedResponse(
                [*buffered[0]["headers"], (b"etag", etag.encode()), (b"cache-control", b"no-cache")], body, etag
            )
            if len(body) < MAX_CACHED_BYTES / 10:
                self._responses[key] = response
            return response
        finally:
            self._in_flight.pop(key, None)
            finished.set()
