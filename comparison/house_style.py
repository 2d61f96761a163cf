"""Words reduced so that two outlets' house styles compare as equal: spelling, titles, numbers and dates."""

import re
import unicodedata
from typing import NamedTuple

from nlp.paragraphs import Extent

_DATELINE = re.compile(
    r"[A-Z][A-Z .'-]{2,30}(?:,[\w. ]{2,25}){0,2}(?: ?\([\w/ ]+\))? ?(?:[–—―:]|--?) *"
    r"|[A-Z][\w .,'/-]{2,40}\([\w/ ]+\) ?[-–—―:]+ *"
    r"|[A-Z][a-z]+(?: [A-Z][a-z]+)?(?:, [A-Z][a-z]{2,8}\.? \d\d?)?: +"
)
# Conversions and dates that an outlet adds in brackets, and its credit at the end.
_ASIDE = r"\([^()]{0,40}\d[^()]{0,40}\)|(?<=[.\"”]) ?[-–—―] ?[A-Z]\w+$"
_WORD = re.compile(rf"(?P<aside>{_ASIDE})|\d+(?:[,.]\d+)*|(?:[A-Za-z]\.){{2,}}|[^\W\d_]+(?:['’][^\W\d_]+)*")
_IGNORED = """mr mrs ms miss dr sir prof that on the a an per cent percent pc pct today yesterday tomorrow tonight
monday tuesday wednesday thursday friday saturday sunday"""
_SAME = """one:1 two:2 three:3 four:4 five:5 six:6 seven:7 eight:8 nine:9 ten:10 eleven:11 twelve:12 m:million
mil:million mln:million b:billion bn:billion bln:billion km:kilometers kg:kilograms jan:january feb:february
aug:august sep:september sept:september oct:october nov:november dec:december sen:senator rep:representative
gov:governor gen:general govt:government advisor:adviser programme:program programmes:programs grey:gray
towards:toward amongst:among whilst:while tonnes:tons judgement:judgment"""
_IGNORED_WORDS = frozenset(_IGNORED.split())
_SAME_WORDS = dict(pair.split(":") for pair in _SAME.split())
_SPELLINGS = [
    (re.compile(r"(?<=\w{3})our"), "or"),
    (re.compile(r"(?<=\w{3}[iy])s(?=e[dsr]?$|ers$|ing$|ations?$)"), "z"),
    (re.compile(r"(?<=t)re(?=s?$)"), "er"),
    (re.compile(r"(?<=fen|cen)ce"), "se"),
    (re.compile(r"(?<=\w{3}e)ll(?=ed$|ing$|ers?$)"), "l"),
]


class Word(NamedTuple):
    start: int
    end: int
    key: str


def extract_comparable_words(text: str, sentence: Extent, has_dateline: bool) -> list[Word]:
    dateline = _DATELINE.match(text, *sentence) if has_dateline else None
    matches = _WORD.finditer(text, dateline.end() if dateline else sentence.start, sentence.end)
    words = (Word(*match.span(), normalize_word(match[0])) for match in matches if not match["aside"])
    return [word for word in words if word.key not in _IGNORED_WORDS]


def normalize_word(word: str) -> str:
    if word[0].isdigit():
        return word.replace(",", "")
    key = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.casefold())))
    for pattern, replacement in _SPELLINGS:
        key = pattern.sub(replacement, key)
    return _SAME_WORDS.get(key, key)
