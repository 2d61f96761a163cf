"""The short phrases of a text that could name or describe something."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from comparison.house_style import normalize_word

MAX_PHRASE_WORDS = 4

_OPENERS = """a an the this that these those his her its their our of in on at by for from with into over under between
against among across near amid as and or to through during after before about some many several"""
_EMPTY = """is are was were be been being has have had having do does did will would can could may might must should
shall not no nor but so if then than when while where which who whom whose what why how it he she they we you i me him
them us my your there here also just only even still yet now very more most much less least such other another any all
each both few own same up down out off back away again once since until because although though however including
according per via upon within without despite like one two three four five six seven eight nine ten first second third
last next new said say says saying told tell tells added adding wrote asked called calling announced reported noted
stated explained made make makes making take takes took taken taking get gets got go goes went going come comes came
coming see saw seen give gave given know known think want need use used using continue continued remain remains
remained began set put left year years month months week weeks day days hour hours time times today yesterday tomorrow
morning afternoon evening night monday tuesday wednesday thursday friday saturday sunday january february march april
june july august september october november december jan feb aug sept oct nov dec mr mrs ms dr percent per cent
million billion earlier later ago recent recently around well way part whether following ahead already longer move
decision statement report reports conference comment comments previous specific individual current latest
position"""
_OPENING_WORDS = frozenset(_OPENERS.split())
_EMPTY_WORDS = _OPENING_WORDS | frozenset(_EMPTY.split())
_JOINERS = {"and", "of"}
_TOKEN = re.compile(r"(?P<word>(?:[A-Za-z]\.){2,}|[^\W\d_]+(?:-[^\W\d_]+)*)(?P<clitic>['’]\w*)?|\d\w*|\S")
_ADJECTIVE = re.compile(r".+-.+|\w{3,}(?:ous|ive|ist|ic|ful|less|ary|al|ent|ant|ile)")
_PARTICIPLE = re.compile(r"\w{3,}(?:ed|ing)")
_VERB_LIKE = re.compile(r"\w{3,}(?:ed|ing|ly)")
_LABEL = re.compile(r"\w{3,}(?:ters|ators|ists|ants|ees)|rebels|insurgents|dissidents")
_SPEAKING = {"said", "says", "told", "wrote", "added"}
_TITLES = {"mr", "mrs", "ms", "dr", "sen", "rep", "gov", "president", "minister", "secretary"}

Key = tuple[str, ...]


class Phrase(NamedTuple):
    key: Key
    """Alike in every house style, and in singular and plural."""
    start: int
    end: int
    neighbours: list[Key]
    """The words in front of it, back to the last that means something; and the next word, if that does."""
    is_whole: bool
    """It names something, rather than being a piece of a clause."""
    is_described: bool
    """Its first word reads as an adjective, as in "occupied territory"."""
    is_label: bool
    """It ends as words for kinds of people do."""
    is_name: bool
    is_speaker: bool


class _Word(NamedTuple):
    start: int
    end: int
    text: str
    lower: str


def iter_phrases(sentence: str) -> Iterator[Phrase]:
    for run in _iter_word_runs(sentence):
        for first, word in enumerate(run):
            if _is_stop_word(word):
                continue
            previous = run[first - 1].lower if first else ""
            is_described = _is_adjective(word, previous)
            opens = is_described or not previous or previous in _OPENING_WORDS or word.text[0].isupper()
            for last in range(first, min(first + MAX_PHRASE_WORDS, len(run))):
                if _is_stop_word(run[last]):
                    if run[last].lower in _JOINERS:
                        continue
                    break
                words = run[first : last + 1]
                following = run[last + 1] if last + 1 < len(run) else None
                is_name = all(each.text[0].isupper() or each.lower in _JOINERS for each in words)
                speaks = (following and following.lower in _SPEAKING) or previous in _SPEAKING | _TITLES
                yield Phrase(
                    tuple(_normalize_key(each.lower) for each in words),
                    word.start,
                    run[last].end,
                    [
                        _get_left_context(run[:first]),
                        (f">{following.lower}",) if following and not _is_stop_word(following) else (),
                    ],
                    opens and _is_complete_phrase(words, following, is_described),
                    is_described,
                    bool(_LABEL.fullmatch(run[last].text)),
                    is_name,
                    is_name and speaks,
                )


def _is_adjective(word: _Word, previous: str) -> bool:
    if word.start and word.text.istitle():
        return word.lower.endswith("ist")
    if _PARTICIPLE.fullmatch(word.lower):
        return previous in ("a", "an", "the") or (
            previous in _OPENING_WORDS - {"and", "or"} and word.lower.endswith("ed")
        )
    return bool(_ADJECTIVE.fullmatch(word.lower))


def _is_complete_phrase(words: list[_Word], following: _Word | None, is_described: bool) -> bool:
    """Whether these words hold no verb, and end where the naming does. With no parser at hand, endings decide."""
    head_words = words[1:] if is_described else words
    if any(_VERB_LIKE.fullmatch(word.text) and word.text.islower() for word in head_words):
        return False
    last = words[-1].text
    return not following or _is_stop_word(following) or bool(_VERB_LIKE.fullmatch(following.text)) or last.endswith("s")


def _iter_word_runs(sentence: str) -> Iterator[list[_Word]]:
    """Words that no punctuation, number or possessive parts."""
    run = []
    for token in _TOKEN.finditer(sentence):
        if word := token["word"]:
            if not (token["clitic"] or "").endswith("t"):  # "don" is no word
                run.append(_Word(*token.span("word"), word, word.lower()))
            if not token["clitic"]:
                continue
        yield run
        run = []
    yield run


def _get_left_context(words: list[_Word]) -> Key:
    kept: list[str] = []
    for word in reversed(words[-4:]):
        if word.lower not in ("a", "an", "the"):
            kept.append(_normalize_key(word.lower))
        if not _is_stop_word(word):
            return tuple(kept)
    return ()


def _is_stop_word(word: _Word) -> bool:
    return len(word.text) < 2 or (word.lower in _EMPTY_WORDS and word.text != "US")


@lru_cache(maxsize=50_000)
def _normalize_key(word: str) -> str:
    key = normalize_word(word)
    return re.sub(r"(?<=\w\w)ies$", "y", key).removesuffix("s") if len(key) > 3 and not key.endswith("ss") else key
