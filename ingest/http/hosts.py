"""Per-host throttling: one request at a time, a delay between requests, and a circuit breaker."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ingest.http.errors import FetchError
from ingest.reasons import Reason

MAX_WAIT_SECONDS = 30
"""A host whose Retry-After exceeds this is skipped until a later run."""
MAX_CONSECUTIVE_FAILURES = 5
"""After this many consecutive timeouts or connection failures, a host is skipped until a later run."""


class HostThrottle:
    def __init__(self, delay_seconds: float) -> None:
        self.delay_seconds = delay_seconds
        self._lock = asyncio.Lock()
        self._last_finished_at = float("-inf")
        self._consecutive_failures = 0
        self._retry_at = 0.0
        self._last_error: FetchError | None = None

    @asynccontextmanager
    async def acquire(self) -> AsyncIterator[None]:
        async with self._lock:
            if self._last_error and self._is_circuit_open():
                raise FetchError(self._last_error.reason, str(self._last_error), retry_after=float("inf"))
            await asyncio.sleep(max(self._last_finished_at + self.delay_seconds, self._retry_at) - time.monotonic())
            try:
                yield
                self._consecutive_failures = 0
            except FetchError as error:
                self._record_failure(error)
                raise
            finally:
                self._last_finished_at = time.monotonic()

    def _is_circuit_open(self) -> bool:
        return (
            self._consecutive_failures >= MAX_CONSECUTIVE_FAILURES
            or self._retry_at > time.monotonic() + MAX_WAIT_SECONDS
        )

    def _record_failure(self, error: FetchError) -> None:
        self._last_error = error
        self._consecutive_failures = (
            self._consecutive_failures + 1 if error.reason in (Reason.TIMEOUT, Reason.UNREACHABLE) else 0
        )
        self._retry_at = time.monotonic() + (error.retry_after or 0)
