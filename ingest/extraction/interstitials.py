"""Detects pages with status 200 that show a paywall, consent dialog, bot check or error instead of the article."""

import re

from ingest.reasons import Reason
from nlp.words import split_lowercase_words

# A page with more words than this is an article, whatever notices it also contains.
_MAX_INTERSTITIAL_WORDS = 400
_MAX_TEASER_WORDS = 150

_CONSENT = re.compile(
    r"we (?:value|care about|respect) your privacy|we and our (?:\d+ )?partners|(?:we|site) uses? cookies"
    r"|your (?:consent|privacy (?:choices|settings))|(?:accept|reject) all\b|manage (?:settings|preferences|cookies)"
    r"|(?:our|these|necessary|essential) cookies|(?:cookie|privacy) (?:settings|policy|preferences)"
    r"|store and(?:/or)? access information|^before you continue|personali[sz]ed? (?:ads|content|advertising)",
    re.IGNORECASE,
)
_PAYWALL = re.compile(
    r"(?:subscribe|sign in|log ?in|register|sign up|upgrade)\b.{0,40}\bto (?:continue|keep) reading"
    r"|(?:subscribe|sign in|log ?in|register)\b.{0,30}\bto (?:read|unlock|access|view) (?:the|this|our)\b"
    r"|to (?:continue|keep) reading\b.{0,50}\b(?:subscri|sign in|log ?in|register)"
    r"|(?:this|the full) (?:article|story|content|post) is (?:\w+ ){0,3}(?:for|to) (?:\w+ ){0,2}(?:subscrib|members)"
    r"|you(?:['’]ve| have) (?:reached|used|read) (?:all )?(?:of )?your .{0,30}(?:articles?|limit|stories)",
    re.IGNORECASE,
)
_SUBSCRIBER_PROMPT = re.compile(r"already a (?:subscriber|member)\?|subscribers?[- ]only", re.IGNORECASE)
_ROBOT_CHECK = re.compile(
    r"^(?:just a moment|access denied|attention required|are you a (?:robot|human)|pardon our interruption)\W*(?:$|\|)"
    r"|(?:verify|confirm)(?:ing)? (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a robot)|checking your browser"
    r"|enable (?:javascript|js) and (?:cookies|disable any ad)",
    re.IGNORECASE,
)
_NOT_FOUND_TITLE = re.compile(
    r"^\W*(?:error )?(?:404\W*)?(?:(?:page|article|file) )?not found\W*$|^404$", re.IGNORECASE
)


def detect_interstitial(title: str, text: str, page_text: str, is_paid: bool) -> Reason | None:
    """Return the interstitial's reason, or None. `text` is the unstripped body; `page_text` is all visible text."""
    lines = text.splitlines()
    word_count = len(split_lowercase_words(text))
    if word_count > _MAX_INTERSTITIAL_WORDS:
        return None
    if _NOT_FOUND_TITLE.search(title):
        return Reason.GONE
    if _ROBOT_CHECK.search(title) or _is_mostly_notice(_ROBOT_CHECK, lines):
        return Reason.FORBIDDEN
    notices = {notice.lower() for notice in _CONSENT.findall(f"{title}\n{text or page_text}")}
    if len(notices) >= 2 and (not lines or _is_mostly_notice(_CONSENT, lines)):
        return Reason.CONSENT_WALL
    if any(_PAYWALL.search(line) and not re.search(r"[\"“]|\bsaid\b", line) for line in lines):
        return Reason.PAYWALL
    # Metered sites also mark complete articles as paid, so `is_paid` alone counts only for a teaser-length text.
    if word_count <= _MAX_TEASER_WORDS and (is_paid or _PAYWALL.search(page_text) or _SUBSCRIBER_PROMPT.search(text)):
        return Reason.PAYWALL
    return Reason.PAYWALL if is_paid and _PAYWALL.search(page_text) else None


def _is_mostly_notice(notice: re.Pattern[str], lines: list[str]) -> bool:
    """Whether lines that match `notice` and address the reader make up over half of the text."""
    matching = (line for line in lines if notice.search(line) and re.search(r"(?i)\b(?:you|your|we|enable)\b", line))
    return sum(map(len, matching)) > sum(map(len, lines)) / 2
