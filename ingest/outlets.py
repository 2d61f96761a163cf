"""The outlet list: its CSV reader and the lookup of an outlet by URL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ingest.importers.spreadsheet import FileError, open_as_text, read_rows
from ingest.urls import clean_url, get_host
from nlp.characters import normalize_line

DEFAULT_OUTLETS = Path(__file__).with_name("outlets.csv")
_SYNONYMS = {"domain": "domains", "outlet": "name", "feed": "feed_url", "rss": "feed_url", "tag": "tags"}


class Extractor(StrEnum):
    TRAFILATURA = "trafilatura"
    NEWSPAPER = "newspaper"


@dataclass(frozen=True)
class Outlet:
    name: str
    domains: tuple[str, ...]
    country: str = ""
    ownership: str = ""
    feed_url: str | None = None
    extractor: Extractor = Extractor.TRAFILATURA
    tags: tuple[str, ...] = ()


class DomainIndex[Owner]:
    """Maps a URL to the owner of its domain. A domain covers its subdomains; the longest match applies."""

    def __init__(self) -> None:
        self._owners: dict[str, Owner] = {}

    @property
    def domains(self) -> list[str]:
        return list(self._owners)

    def add(self, domains: Iterable[str], owner: Owner) -> None:
        self._owners.update(dict.fromkeys(domains, owner))

    def find(self, url: str) -> Owner | None:
        host = get_host(url)
        while host and host not in self._owners:
            host = host.partition(".")[2]
        return self._owners.get(host)


class OutletIndex(DomainIndex[Outlet]):
    def __init__(self, outlets: Iterable[Outlet]) -> None:
        super().__init__()
        for outlet in outlets:
            self.add(outlet.domains, outlet)


def parse_domain(value: str) -> str | None:
    """Return the domain or IP address in `value`, which is a bare host or a URL."""
    host = get_host(value if "://" in value else f"http://{value}").removeprefix("www.")
    return host if re.fullmatch(r"[\w-]+(?:\.[\w-]+)+|[0-9a-f]*:[0-9a-f:]+|localhost", host) else None


def read_outlets(path: Path) -> list[Outlet]:
    """Raises FileError with the line number on any invalid row, since skipping it would silently lose an outlet."""
    outlets: list[Outlet] = []
    used_domains: set[str] = set()
    try:
        with path.open("rb") as file:
            for line_number, row in read_rows(open_as_text(file, "strict"), "domains", _SYNONYMS):
                try:
                    outlets.append(_parse_outlet(row, used_domains))
                except ValueError as error:
                    raise FileError(f"line {line_number}: {error}") from error
    except UnicodeDecodeError as error:
        raise FileError(f"{path}: not UTF-8; save it as CSV UTF-8") from error
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from error
    except FileError as error:
        raise FileError(f"{path}: {error}") from error
    if not outlets:
        raise FileError(f"{path}: lists no outlet")
    return outlets


def _parse_outlet(row: dict[str, str] | str, used_domains: set[str]) -> Outlet:
    if isinstance(row, str):
        raise ValueError(row)
    cells = {column: normalize_line(cell) for column, cell in row.items()}
    domains: dict[str, None] = {}
    for value in re.findall(r"[^\s,;|]+", cells.get("domains", "")) or [""]:
        if not (domain := parse_domain(value)):
            raise ValueError(f"{value!r} is not a domain")
        if domain in used_domains:
            raise ValueError(f"{domain} already belongs to another outlet")
        domains[domain] = None
    used_domains.update(domains)
    if (feed_url := cells.get("feed_url")) and not clean_url(feed_url):
        raise ValueError(f"feed_url {feed_url!r} does not start with http:// or https://")
    extractor = cells.get("extractor", "").lower() or Extractor.TRAFILATURA
    if extractor not in list(Extractor):
        raise ValueError(f"the extractor is {extractor!r}; choose {' or '.join(Extractor)}")
    return Outlet(
        name=cells.get("name") or next(iter(domains)),
        domains=tuple(domains),
        country=cells.get("country", "").upper(),
        ownership=cells.get("ownership", "").lower(),
        feed_url=feed_url or None,
        extractor=Extractor(extractor),
        tags=tuple(dict.fromkeys(filter(None, map(str.strip, re.split("[,;|]", cells.get("tags", "").lower()))))),
    )
