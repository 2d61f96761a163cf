"""Detects an article's byline and news agency."""

import re

_AGENCIES = {
    "AP": ["AP", "Associated Press", "The Associated Press"],
    "Reuters": ["Reuters", "Thomson Reuters", "Thomson Reuters Foundation"],
    "AFP": ["AFP", "Agence France-Presse", "Agence France Presse"],
    "AAP": ["AAP", "Australian Associated Press"],
    "Anadolu": ["Anadolu", "Anadolu Agency"],
    "ANI": ["ANI"],
    "Bernama": ["Bernama"],
    "Bloomberg": ["Bloomberg", "Bloomberg News"],
    "Canadian Press": ["The Canadian Press", "Canadian Press"],
    "dpa": ["dpa"],
    "EFE": ["EFE"],
    "GNA": ["GNA", "Ghana News Agency"],
    "IANS": ["IANS"],
    "Interfax": ["Interfax"],
    "JTA": ["JTA"],
    "Kyodo": ["Kyodo", "Kyodo News"],
    "NAN": ["NAN", "News Agency of Nigeria"],
    "PA": ["Press Association", "PA Media"],
    "PTI": ["PTI", "Press Trust of India"],
    "Sputnik": ["Sputnik"],
    "TASS": ["TASS"],
    "UPI": ["UPI", "United Press International"],
    "Xinhua": ["Xinhua"],
    "Yonhap": ["Yonhap"],
}
_AGENCY_BY_ALIAS = {alias.lower(): name for name, aliases in _AGENCIES.items() for alias in aliases}
_AGENCY = "(?i:(" + "|".join(sorted(_AGENCY_BY_ALIAS, key=len, reverse=True)) + "))"

_IN_BYLINE = re.compile(rf"(?:^|[,/|;(]|\b(?:and|with|via|[Bb]y)\s)\s*{_AGENCY}\s*(?:$|[,/|;)]|and\b|[Ss]taff\b|in\b)")
_IN_DATELINE = re.compile(rf"^[^()]{{0,60}}[(/]{_AGENCY}[)/]\s*(?:[-–—―:.]|$)")
_SIGN_OFF = re.compile(
    rf"(?:^|[.\"”’]\s*[-–—―(]|^(?i:source|via|by)\b:?|^[-–—―(©])"
    rf"\s*{_AGENCY}(?:\s*/\s*\w+)*\s*\)?\.?$"
    rf"|^(?:Copyright|©).{{0,12}}?\b{_AGENCY}\b|^This\ report\ by\ {_AGENCY}"
)
_BYLINE = re.compile(r"(?:By|BY):? ((?:[A-Z][\w.'’-]*,? (?:and |& )?){1,7}[A-Z][\w'’-]*)")
_DATELINE = re.compile(
    r"[A-Z][A-Z.' -]{2,30}(?:,[\w. ]{2,25}){0,2}(?: ?\([\w ]+\))?(?: ?[–—―:] ?| --? )[A-Z\"“]"
    r"|[A-Z][a-z]+(?: [A-Z][a-z]+)?, [A-Z][a-z]{2,8}\.? \d\d? ?(?:\(\w+\))? ?[-–—―:]"
)


def find_agency_credit(byline: str | None, lines: list[str]) -> str | None:
    """Return the agency credited in the byline, dateline or sign-off. Mentions in the body are ignored."""
    candidates = [
        _IN_BYLINE.search(byline or ""),
        *(_IN_DATELINE.search(line) for line in lines[:6]),
        *(_SIGN_OFF.search(line[-200:]) for line in reversed(lines[-3:])),
    ]
    credit = next(filter(None, candidates), None)
    return find_agency_by_name(next(filter(None, credit.groups()))) if credit else None


def find_agency_by_name(name: str) -> str | None:
    """Return the canonical name of the agency whose name or domain is `name`, or None."""
    return _AGENCY_BY_ALIAS.get(name.lower().removesuffix(".com").removesuffix("news"))


def find_byline(lines: list[str]) -> str | None:
    return next((match[1] for line in lines[:4] if (match := _BYLINE.fullmatch(line))), None)


def has_dateline(lines: list[str]) -> bool:
    return any(_DATELINE.match(line) for line in lines[:3])
