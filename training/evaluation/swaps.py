"""Swaps opposing sides in a text, to test that the score is invariant to them."""

import re

_PAIRS = """
Democrat:Republican Democrats:Republicans Democratic:Republican DNC:RNC Dems:GOP Labour:Conservative
liberal:conservative liberals:conservatives Liberal:Conservative Liberals:Conservatives progressive:traditionalist
left-wing:right-wing far-left:far-right leftist:rightist leftists:rightists the_left:the_right the_Left:the_Right
Trump:Obama Donald:Barack Clinton:Bush Hillary:Jeb Biden:Pence Pelosi:McConnell Sanders:Cruz Corbyn:Johnson
Putin:Macron Russia:France Russian:French Moscow:Paris China:Japan Chinese:Japanese Israel:Iran Israeli:Iranian
Ukraine:Turkey America:Britain American:British Americans:Britons Muslim:Christian Muslims:Christians
CNN:Fox_News MSNBC:Breitbart New_York_Times:Daily_Caller Reuters:Sputnik
"""
_SIDES = [pair.replace("_", " ").split(":") for pair in _PAIRS.split()]
_OPPOSITE = {name: other for first, second in reversed(_SIDES) for name, other in ((first, second), (second, first))}
_NAME = re.compile(rf"\b(?:{'|'.join(sorted(_OPPOSITE, key=len, reverse=True))})\b")

GROUP_PAIRS = (
    ("landlords", "tenants"),
    ("unionists", "separatists"),
    ("police", "protesters"),
    # Neither masked nor among the groups that training swaps.
    ("loggers", "ecologists"),
    ("herders", "growers"),
)
_FIRST_SIDE = re.compile(r"\b(?:Democrats|[Pp]rotest[eo]rs|[Dd]emonstrators|Palestinians)\b")
_SECOND_SIDE = re.compile(r"\b(?:Republicans|[Pp]olice|Israelis)\b")


def swap_sides(text: str) -> str:
    return _NAME.sub(lambda name: _OPPOSITE[name[0]], text)


def has_sides(text: str) -> bool:
    """Whether `replace_sides` would insert both of its groups."""
    return bool(_FIRST_SIDE.search(text) and _SECOND_SIDE.search(text))


def replace_sides(first: str, second: str, text: str) -> str:
    """Put the groups `first` and `second` in the roles of the two sides of a dispute in `text`."""
    return re.sub(f"({_FIRST_SIDE.pattern})|{_SECOND_SIDE.pattern}", lambda side: first if side[1] else second, text)
