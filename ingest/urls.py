"""URL normalization: a clean URL for fetching, and a key for deduplication."""

import hashlib
import re
from urllib.parse import parse_qsl, quote, unquote, urlencode, urljoin, urlsplit, urlunsplit

import courlan

MAX_URL_CHARS = 2000
_MAX_KEY_CHARS = 600  # PostgreSQL cannot index a much longer one

# courlan's own list matches inside names, and would drop ids such as `eid` and `cid`.
_TRACKING_PARAMETER = re.compile(
    r"""(?:utm|at|ns|mc|pk|mtm|itm|oly|vero|hsa|ga|wt|mkt|guce)[_.].* | .*clid | _ga | _gl | _hs.* | [gw]braid
  | cmp | cmpid | camp | campaign(?:_?id)? | [oni]cid | ito | int?cmp | ftag | smid | smtyp | emc | partner | src
  | source | traffic_source | ref | ref_src | referr?er | reflink | from | via | rss | feed | feedtype | feedname
  | mod | maca | taid | tpcc | xtor | share(?:type)? | igshid | guccounter | soc_src | soc_trk | module | pgtype
  | srnd | sr_share | spm | mbid | amp | amp_js_v | amp_gsa | usqp | (?:is|_)amp""",
    re.IGNORECASE | re.VERBOSE,
)
_AMP_PARAMETER = re.compile(r"(?:output(?:type)?|format|view|mode|type|template|platform)=amp(?:-type)?", re.IGNORECASE)
_AMP_CACHE = re.compile(r"https?://(?:[\w-]+\.cdn\.ampproject\.org/[cv]|www\.google\.com/amp)/(?:s/)?")
_AMP_PATHS = [
    (re.compile(r"/amp(?:html|_stories)?(?=/|$)|[._]amp(?=\.html?$|$)|/lite/?$|/amp\.html?$"), ""),
    (re.compile(r"/amp_(?=articleshow/)"), "/"),
]
_EDITION_PREFIX = re.compile(r"^(?:(?:www\d?|amp|m|mobile)\.)+(?=.+\.)")
_TRAILING_NUMBER = re.compile(r"(\d+)(?:\.[a-z]{2,5})?$")
_DATE_NUMBER = re.compile(r"(?:19|20)\d\d[01]\d(?:[0-3]\d)?")


def clean_url(url: str) -> str | None:
    """Return `url` without tracking parameters and fragment, or None unless it is a plain http(s) URL."""
    url = _AMP_CACHE.sub("https://", url.strip(), count=1).replace(" ", "%20")
    if len(url) > MAX_URL_CHARS or not url.isprintable():
        return None
    try:
        parts = urlsplit(url)
        has_default_port = parts.port == {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return None
    netloc = parts.netloc.rpartition(":")[0] if has_default_port else parts.netloc
    parameters = [
        pair
        for pair in parts.query.split("&")
        if pair and not _TRACKING_PARAMETER.fullmatch(pair.partition("=")[0]) and not _AMP_PARAMETER.fullmatch(pair)
    ]
    return urlunsplit((parts.scheme, netloc.lower(), parts.path or "/", "&".join(parameters), ""))


def resolve_url(reference: str | None, base: str | None) -> str | None:
    """Resolve `reference` against `base`, and return the clean URL or None."""
    try:
        return clean_url(urljoin(base or "", reference)) if reference else None
    except ValueError:
        return None


def get_url_key(url: str) -> str:
    """Return the deduplication key of a clean URL, which ignores the scheme, `www.` and AMP variants."""
    parts = urlsplit(url)
    query = urlencode(sorted(parse_qsl(parts.query, keep_blank_values=True)))
    key = _EDITION_PREFIX.sub("", parts.netloc) + _normalize_path(url) + (f"?{query}" if query else "")
    return key if len(key) <= _MAX_KEY_CHARS else hashlib.sha256(key.encode()).hexdigest()


def get_host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").rstrip(".")
    except ValueError:
        return ""


def get_site(url: str) -> str:
    """Return the host without a prefix such as `www.`."""
    return _EDITION_PREFIX.sub("", get_host(url))


def is_same_brand(first: str, second: str) -> bool:
    """Whether two URLs have the same registered name, as `news.example.co.uk` and `example.com` do."""
    brands = [
        host if host[-1:].isdigit() else (courlan.extract_domain(url) or host).partition(".")[0]
        for url in (first, second)
        for host in [get_host(url)]
    ]
    return brands[0] == brands[1]


def get_trailing_number(url: str) -> str | None:
    match = _TRAILING_NUMBER.search(_normalize_path(url))
    return match[1] if match else None


def get_story_number(url: str) -> str | None:
    """Return the publisher's story id in the path, which is stable when the headline and slug change."""
    numbers = re.findall(r"(?<!\d)\d{5,30}(?!\d)", _normalize_path(url))
    return next((number for number in reversed(numbers) if not _DATE_NUMBER.fullmatch(number)), None)


def is_index_page(url: str) -> bool:
    """Whether `url` is a home, section, tag or author page."""
    if urlsplit(url).query:
        return False
    path = _normalize_path(url)
    return bool(
        re.fullmatch(r"(?:/(?:[a-z]{2}|home|news|world|latest|index\.\w+|404(?:\.\w+)?))*", path)
        or re.fullmatch(r"(?:/\w+)?/(?:tags?|topics?|authors?|category|profile|section)/[^/\d]{1,30}", path)
    )


def _normalize_path(url: str) -> str:
    path = quote(unquote(urlsplit(url).path))
    for pattern, replacement in _AMP_PATHS:
        path = pattern.sub(replacement, path)
    return path.rstrip("/")
