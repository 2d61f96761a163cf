"""Display labels for stored codes, and value formatters."""

from datetime import timedelta

from app.db.models import Kind
from ingest.article import Genre
from ingest.reasons import ImageReason, Reason
from nlp.document import Voice
from scoring.text.assessment import MIN_WORDS, Abstention

REASONS = {
    Reason.CONSENT_WALL: "The page showed a consent notice instead of the article.",
    Reason.PAYWALL: "The article is behind a paywall.",
    Reason.FORBIDDEN: "The site refused our request.",
    Reason.ROBOTS: "The site’s robots.txt asks us not to read this page.",
    Reason.TOO_LARGE: "The page is over our size limit.",
    Reason.GONE: "The page was gone when we asked for it.",
    Reason.NOT_AN_ARTICLE: "The address does not lead to an article.",
    Reason.OTHER_SITE: "The address leads to another site.",
    Reason.PRIVATE_ADDRESS: "The address leads to a private network, which we do not enter.",
    Reason.BAD_ADDRESS: "The address is not usable.",
    Reason.TOO_MANY_REDIRECTS: "The address redirects too often.",
    Reason.NO_TEXT: "We found no text beyond the headline.",
    Reason.TIMEOUT: "The page took too long to arrive.",
    Reason.UNREACHABLE: "We could not reach the site.",
    Reason.SERVER_ERROR: "The site answered with an error.",
    Reason.RATE_LIMITED: "The site asked us to come back later.",
    Reason.EXTRACTION_FAILED: "We failed to read the page.",
    Abstention.TOO_SHORT: f"The text is under {MIN_WORDS} words, too short to judge.",
    Abstention.NOT_ENGLISH: "The text is not English prose.",
    Abstention.SCORING_FAILED: "Our scorer failed on this text.",
    "not_yet_scored": "It is waiting to be scored.",
}
IMAGE_REASONS = {
    ImageReason.TOO_LARGE: "The image is over our size limit.",
    ImageReason.TOO_SMALL: "The image is too small to be a picture.",
    ImageReason.UNSUPPORTED: "The file is not in an image format that we read.",
    ImageReason.CORRUPT: "The image file is damaged.",
    ImageReason.PROCESSING_FAILED: "We failed to read the image.",
    ImageReason.STANDING: "The outlet puts this image on unrelated stories, as it would a logo, so we leave it out.",
    "not_yet_scored": "The image has not been scored.",
}
OWNERSHIPS = {"private": "Privately owned", "public": "Public broadcasters", "state": "Owned or funded by a state"}
RUN_KINDS = {"due": "all that was due", "dates": "chosen days", "feeds": "feeds", "import": "import"}
ACTION_CONFIRMATIONS = {
    "run": "A run is starting. Reload to follow it.",
    "rerun": "A run of that day is starting. Reload to follow it.",
    "retry": "The last 30 days’ passing failures will be tried again, in a run that is starting.",
    "pause": "The schedule is paused. A run in progress goes on to its end.",
    "resume": "The schedule goes on, and catches up with the next hourly job.",
    "refetch": "The article will be fetched again, in a run that is starting.",
    "note": "The note is set.",
    "take_down": "The article is down, and stays down.",
    "put_back": "The article is back. It rejoins its event in the next run.",
}
KINDS = {Kind.OWN: "Own news", Kind.OPINION: "Opinion", Kind.AGENCY: "Agency copy and copies"}
KIND_NOUNS = {"own": "own news", "opinion": "opinion", "agency": "agency copy", "all": "writing"}
PEER_VERDICTS = {
    "plainer": "scored plainer than",
    "alike": "scored much like",
    "more_loaded": "scored more loaded than",
}
JOBS = {"collect": "Daily collection", "feeds": "Hourly feeds"}
NAVIGATION = {
    "/": "Events",
    "/search": "Search",
    "/outlets": "Outlets",
    "/blindspots": "Blind spots",
    "/analyze": "Analyse",
    "/method": "Method",
    "/docs": "API",
}
SEARCH_TABS = {"/search": "Articles", "/events": "Events", "/sentences": "Sentences", "/trends": "Over time"}
VOICE_OPTIONS = {"own": "The outlet’s own", "attributed": "Reported speech", "quoted": "Quoted", "unclear": "Unclear"}
SORTS = {
    "-published": "Newest first",
    "published": "Earliest first",
    "-score": "Highest score",
    "score": "Lowest score",
    "-coverage": "Most covered",
    "-mean_score": "Most loaded",
    "-disagreement": "Widest disagreement",
    "-confidence": "Surest first",
}
GENRES = {Genre.OPINION: "Opinion", Genre.LIVE_OR_DIGEST: "Live blog or digest"}
VOICES = {
    Voice.OWN: "the outlet’s own voice",
    Voice.ATTRIBUTED: "reported speech",
    Voice.QUOTED: "a quotation",
    Voice.UNCLEAR: "a voice that may not be the outlet’s",
}
STAGES = {
    "discover": "Finding links",
    "fetch": "Reading articles",
    "import": "Importing articles",
    "copies": "Marking copies",
    "score": "Scoring",
    "rescore": "Scoring earlier articles again",
    "embed": "Reading for meaning",
    "cluster": "Grouping into events",
    "summarize": "Summarising events",
    "stories": "Linking stories",
    "images": "Looking at images",
    "resummarize": "Updating events",
    "retention": "Deleting old news",
}


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_group_name(group: str) -> str:
    """Return the display label of an outlet group such as `country:gb`."""
    kind, _, value = group.partition(":")
    names = {"ownership": f"Ownership: {value}", "country": f"Country: {value.upper()}", "tag": f"Tag: {value}"}
    return names.get(kind, group)


def format_percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def format_score(score: float) -> str:
    """Truncate instead of rounding, so that 0.499 does not display as the next band's 0.50."""
    return f"{int(round(score * 100, 6)) / 100:.2f}"


def format_duration(length: timedelta) -> str:
    seconds = abs(length.total_seconds())
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * size:
            return format_count(round(seconds / size), unit)
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
