"""The tokenizer: lower case, plain typography, and names masked.

A model that cannot tell one party, leader, country or outlet from another cannot favour one. Common words stay visible
even when capitalised, so that masking hides no loaded label: "Democrat Thugs" becomes "@ thugs".
"""

import re
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nlp.manifest import WEIGHTS_DIRECTORY
from nlp.paragraphs import Extent

NAME = "@"
NUMBER = "0"
COMMON_WORDS_FILE = "common-words.txt"

_TOKEN = re.compile(
    r"""(?=\S)(?:
        (?P<handle>https?://\S+|(?:pic\.twitter\.com|www\.)\S+|[@\#]\w+)
      | (?P<side>(?=[lrfahcLRFAHC])(?i:(?:left|right)(?:[- ]?wing(?:ers?)?|-leaning|-of-cent\w+)\b
            | (?:far|alt|hard|cent(?:er|re))[- ](?:left|right)\b
            | (?:(?<=\bthe\ )|(?<=radical\ )|(?<=extreme\ )|(?<=political\ ))(?:left|right)\b))
      | (?P<word>(?:[A-Z]\.){2,}|[A-Z]\.(?=\ [A-Z])|[^\W\d_]+(?:['’](?![sS]\b)[^\W\d_]+)*)
      | (?P<number>\d+(?:[,.:]\d+)*(?:st|nd|rd|th|s)?)
      | (?P<possessive>(?<=[\w.])['’][sS]\b)
      | (?P<quote>``|''|["'`“”‘’«»„]) | (?P<dash>[-‐‑–—―]+)
      | (?P<dots>\.\s?\.\s?\.+|…) | [^\xad\u200b-\u200f\ufeff])""",
    re.VERBOSE,
)
_NORMALISED: dict[str | None, str] = {
    "handle": NAME, "side": NAME, "number": NUMBER, "possessive": "'s", "quote": '"', "dash": "-", "dots": "...",
}  # fmt: skip
_POLITICAL_SIDES = frozenset(
    f"{prefix}{stem}{suffix}"
    for prefix in ("", "neo", "ultra")
    for stem in (
        "liberal", "conservative", "progressive", "leftist", "rightist", "socialist", "capitalist", "libertarian",
        "republican", "democrat", "nationalist", "traditionalist", "centrist", "trump", "labour",
    )
    for suffix in ("", "s")
) | {"democratic", "liberalism", "conservatism", "tory", "tories"}  # fmt: skip


class Token(NamedTuple):
    start: int
    end: int
    text: str


@cache
def load_common_words(directory: Path = WEIGHTS_DIRECTORY) -> frozenset[str]:
    """Return the words that are not masked when capitalised."""
    return frozenset((directory / COMMON_WORDS_FILE).read_text(encoding="utf-8").split())


def tokenize(text: str, sentence: Extent, common_words: Container[str]) -> list[Token]:
    """Return a token for each word, number and punctuation mark. Each word of a name has the text `NAME`."""
    is_upper_case = text[sentence.start : sentence.end].isupper()
    tokens = []
    for match in _TOKEN.finditer(text, *sentence):
        word = match[0]
        normalised = _NORMALISED.get(match.lastgroup) or word.lower().replace("’", "'")
        if normalised in _POLITICAL_SIDES:
            normalised = NAME
        elif match.lastgroup == "word" and not word.islower():
            is_acronym = len(word) in (2, 3) and word.isupper() and not is_upper_case
            if is_acronym or normalised not in common_words:
                normalised = NAME
        tokens.append(Token(match.start(), match.end(), normalised))
    return tokens


def is_name_continuation(tokens: Sequence[Token], index: int) -> bool:
    """Whether the token is a later word, or an inner hyphen, of a masked name."""
    if index == 0 or tokens[index].text not in (NAME, "-"):
        return False
    if tokens[index].text == "-":
        return index + 1 < len(tokens) and _is_hyphenated_name(*tokens[index - 1 : index + 2])
    return tokens[index - 1].text == NAME or (index > 1 and _is_hyphenated_name(*tokens[index - 2 : index + 1]))


def merge_names(tokens: Sequence[Token]) -> list[Token]:
    """Return one sentence's tokens with a single mask for each name, so that its word count is hidden too."""
    merged: list[Token] = []
    for index, token in enumerate(tokens):
        if is_name_continuation(tokens, index):
            merged[-1] = merged[-1]._replace(end=token.end)
        else:
            merged.append(token)
    return merged


def is_word(token_text: str) -> bool:
    return token_text[0].isalnum() or token_text == NAME


def _is_hyphenated_name(left: Token, middle: Token, right: Token) -> bool:
    return left.text == NAME == right.text and middle.text == "-" and left.end + 1 == right.start
