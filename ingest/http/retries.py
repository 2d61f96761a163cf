"""The retry policy for downloads."""

from collections.abc import Awaitable, Callable

from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from ingest.http.errors import FetchError
from ingest.http.hosts import MAX_WAIT_SECONDS
from ingest.reasons import Reason

BACKOFF_SECONDS = 0.5


def _is_retryable(error: FetchError) -> bool:
    # A request that timed out is likely to time out again, so it is deferred to a later run.
    if error.reason is Reason.TIMEOUT:
        return False
    return error.reason.is_transient and (error.retry_after or 0) <= MAX_WAIT_SECONDS


async def retry_fetch[Result](
    fetch: Callable[[], Awaitable[Result]],
    max_attempts: int,
    should_retry: Callable[[FetchError], bool] = _is_retryable,
    backoff_seconds: float = BACKOFF_SECONDS,
) -> Result:
    """Call the coroutine function `fetch`, doubling the delay after each failure. Raises the last FetchError."""
    retrying = AsyncRetrying(
        retry=retry_if_exception(lambda error: isinstance(error, FetchError) and should_retry(error)),
        stop=stop_after_attempt(max_attempts),
        wait=wait_exponential(multiplier=backoff_seconds),
        reraise=True,
    )
    return await retrying(fetch)
