"""Size, time and retry limits for downloads."""

from dataclasses import dataclass

MAX_PAGE_BYTES = 10_000_000
MAX_IMAGE_BYTES = 15_000_000
MAX_IMAGE_PIXELS = 40_000_000
MAX_CONNECTIONS = 64
MAX_REDIRECTS = 5


@dataclass(frozen=True)
class Policy:
    max_bytes: int = MAX_PAGE_BYTES
    """After decompression."""
    timeout_seconds: float = 20
    """Covers one attempt with its redirects, and excludes the time spent waiting for the host's throttle."""
    max_attempts: int = 3
    obey_robots: bool = True


PAGE = Policy()
IMAGE = Policy(max_bytes=MAX_IMAGE_BYTES)
