"""The exception raised for every failed download."""

from ingest.reasons import Reason


class FetchError(Exception):
    def __init__(self, reason: Reason, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.reason = reason
        self.retry_after = retry_after
