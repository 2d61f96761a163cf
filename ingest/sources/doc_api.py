"""Links from GDELT's DOC API, for slots without a GKG file. The API is heavily rate-limited."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from ingest.article import Link, Via
from ingest.dates import try_parse_time
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.http.limits import Policy
from ingest.outlets import OutletIndex
from ingest.reasons import Reason
from ingest.sources.slots import SLOT, SLOTS_PER_DAY
from ingest.urls import clean_url

MAX_ROWS = 250
MAX_QUERY_CHARS = 240
MAX_CONSECUTIVE_FAILURES = 6
"""After this many consecutive failures, the API is not queried again in this run."""

_LANGUAGE = "sourcelang:english "
_FIELD = re.compile(
    r'"(url|title|seendate|socialimage|language)"\s*:\s*"(.*?)"(?=\s*(?:,\s*"\w+"\s*:|}\s*[,\]]))', re.DOTALL
)


@dataclass(frozen=True)
class RateLimitConfig:
    interval_seconds: float = 5.1
    total_seconds: float = 60


@dataclass(frozen=True)
class Search:
    slots: tuple[datetime, ...]
    domains: tuple[str, ...]

    @property
    def window(self) -> tuple[datetime, datetime]:
        # Padded, since the API rejects short windows and does not apply their bounds exactly.
        return self.slots[0] - SLOT, self.slots[-1] + 3 * SLOT

    def split_in_half(self, by_time: bool) -> list[Search]:
        if by_time and (midpoint := len(self.slots) // 2):
            return [replace(self, slots=self.slots[:midpoint]), replace(self, slots=self.slots[midpoint:])]
        if midpoint := len(self.domains) // 2:
            return [replace(self, domains=self.domains[:midpoint]), replace(self, domains=self.domains[midpoint:])]
        return []


@dataclass(frozen=True)
class SearchResult:
    search: Search
    links: list[Link]
    is_complete: bool
    """False if the result was truncated at `MAX_ROWS`."""


def plan_searches(domains_by_slot: Mapping[datetime, Sequence[str]]) -> list[Search]:
    """Batch the domains of each slot into as few searches as possible, newest slots first."""
    slot_ranges: list[list[datetime]] = []
    for slot in sorted(domains_by_slot):
        last_range = slot_ranges[-1] if slot_ranges else []
        if (
            last_range
            and slot - last_range[-1] == SLOT
            and domains_by_slot[slot] == domains_by_slot[last_range[0]]
            and len(last_range) < SLOTS_PER_DAY
        ):
            last_range.append(slot)
        else:
            slot_ranges.append([slot])
    return [
        Search(tuple(slots), batch)
        for slots in reversed(slot_ranges)
        for batch in _batch_domains(domains_by_slot[slots[0]])
    ]


async def iter_responses(
    client: Client, api_url: str, searches: Sequence[Search], outlets: OutletIndex, rate_limit: RateLimitConfig
) -> AsyncIterator[SearchResult]:
    """Yield a result for each search. Raises FetchError on a permanent error, repeated failures or timeout."""
    deadline = time.monotonic() + rate_limit.total_seconds
    queue, failure_count = deque(searches), 0
    while queue:
        search = queue[0]
        policy = Policy(timeout_seconds=deadline - time.monotonic(), max_attempts=1, obey_robots=False)
        try:
            rows = parse_rows((await client.get(build_query_url(api_url, search), policy)).body)
        except FetchError as error:
            failure_count += 1
            if "too long" in str(error) and (halves := search.split_in_half(by_time=False)):
                queue.popleft()
                queue.extendleft(halves)
            elif (
                error.reason not in (Reason.RATE_LIMITED, Reason.SERVER_ERROR)
                or failure_count >= MAX_CONSECUTIVE_FAILURES
            ):
                raise
        else:
            failure_count = 0
            queue.popleft()
            links = [link for row in rows if (link := _parse_link(row, search, outlets))]
            yield SearchResult(search, links, is_complete=len(rows) < MAX_ROWS)
            if len(rows) >= MAX_ROWS:
                queue.extendleft(search.split_in_half(by_time=True))
        if queue and time.monotonic() + rate_limit.interval_seconds >= deadline:
            raise FetchError(
                Reason.TIMEOUT, f"the time limit of {rate_limit.total_seconds:g} seconds for this run was reached"
            )
        await asyncio.sleep(rate_limit.interval_seconds if queue else 0)


def build_query_url(api_url: str, search: Search) -> str:
    from gdeltdoc import Filters  # imports pandas, which is slow and which most runs do not need

    # Given a list of one, gdeltdoc writes brackets that GDELT rejects.
    domains = list(search.domains) if len(search.domains) > 1 else search.domains[0]
    filters = Filters(*search.window, num_records=MAX_ROWS, domain_exact=domains, language="english")
    return f"{api_url}?query={filters.query_string}&mode=artlist&format=json&sort=dateasc"


def parse_rows(body: bytes) -> list[dict[str, str]]:
    """Raises FetchError unless `body` is a complete article list: plain-text errors also have status 200."""
    text = body.decode(errors="replace").strip()
    if text.startswith("Please limit requests"):
        raise FetchError(Reason.RATE_LIMITED, "the API's rate limit was exceeded")
    if text and not text.startswith("{"):
        raise FetchError(Reason.FORBIDDEN, f"the API rejected the query: {text[:200]!r}")
    if re.fullmatch(r"{\s*}", text):
        return []
    if not (re.match(r'{\s*"articles"\s*:\s*\[', text) and re.search(r"\]\s*}$", text[-50:])):
        raise FetchError(Reason.SERVER_ERROR, "the response is truncated or is not an article list")
    # Parse field by field: an unescaped quote or backslash in one title makes the whole body invalid JSON.
    rows: list[dict[str, str]] = []
    for name, value in _FIELD.findall(text):
        if not rows or name in rows[-1]:
            rows.append({})
        rows[-1][name] = _unescape_json_string(value)
    return rows


def _unescape_json_string(value: str) -> str:
    try:
        return str(json.loads(f'"{value}"', strict=False))
    except ValueError:
        return value.replace("\\", "")


def _parse_link(row: dict[str, str], search: Search, outlets: OutletIndex) -> Link | None:
    url, seen = clean_url(row.get("url", "")), try_parse_time(row.get("seendate"))
    start, end = search.window
    if not (url and seen and start <= seen <= end and outlets.find(url)):
        return None
    return Link(url, Via.DOC, row.get("title", ""), seen, image_url=clean_url(row.get("socialimage", "")))


def _batch_domains(domains: Sequence[str]) -> list[tuple[str, ...]]:
    batches: list[list[str]] = []
    remaining_chars = 0
    for domain in domains:
        length = len(f"domainis:{domain} OR ")
        if length > remaining_chars:
            batches.append([])
            remaining_chars = MAX_QUERY_CHARS - len(_LANGUAGE)
        batches[-1].append(domain)
        remaining_chars -= length
    return [tuple(batch) for batch in batches]
