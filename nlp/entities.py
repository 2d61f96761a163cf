"""Finds entity mentions, and resolves surnames and acronyms to the fullest name in the article."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nlp.channels import ENTITY_COLUMNS
from nlp.characters import normalize_line
from nlp.document import SENTIMENT_THRESHOLD, Entity, EntityType
from nlp.encoder import Predictions
from nlp.parsing import Flag, ParsedText
from nlp.runs import find_runs, to_slice, trim_punctuation
from nlp.thresholds import calibrate_probability
from nlp.tokens import NAME

MAX_MENTION_TOKENS = 12

_CHANNEL_TYPES = (EntityType.PERSON, EntityType.ORGANISATION, EntityType.PLACE, EntityType.OTHER)
_NAME_SUFFIXES = frozenset({"jr", "sr", "ii", "iii"})


class Mention(NamedTuple):
    tokens: range
    entity: Entity


def decode_mentions(parsed: ParsedText, predictions: Predictions, sentiment_threshold: float) -> list[Mention]:
    type_probabilities = predictions.tokens[:, ENTITY_COLUMNS][:, 1:]
    starts_mention = (predictions.get_token_channel("entity_start") >= 0.5) | parsed.has_flag(Flag.SENTENCE_START)
    runs = [
        trimmed
        for run in find_runs(type_probabilities.sum(1) >= 0.5, starts_mention)
        if 0 < len(trimmed := trim_punctuation(run, parsed.tokens)) <= MAX_MENTION_TOKENS and _is_name(trimmed, parsed)
    ]
    surfaces = [normalize_line(parsed.text[slice(*parsed.get_extent(run))]) for run in runs]
    keys = list(map(_normalise_name, surfaces))
    # Mentions with one spelling share a type, since most have too little context of their own.
    type_sums: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(_CHANNEL_TYPES)))
    for key, run in zip(keys, runs, strict=True):
        type_sums[key] += type_probabilities[to_slice(run)].mean(0)
    types = {key: _CHANNEL_TYPES[sums.argmax()] for key, sums in type_sums.items()}
    for key in types.keys() & _load_countries():
        if types[key] is not EntityType.PERSON:
            types[key] = EntityType.COUNTRY
    full_keys = _resolve_short_names(keys, types)
    # The last assignment wins: the first spelling that is not all upper case.
    names = dict(sorted(zip(keys, surfaces, strict=True), key=lambda pair: pair[1].isupper())[::-1])
    polarity = predictions.get_token_channel("positive") - predictions.get_token_channel("negative")
    mentions = []
    for key, run in zip(keys, runs, strict=True):
        full_key = full_keys.get(key, key)
        sentiment = _calibrate_sentiment(float(polarity[to_slice(run)].mean()), sentiment_threshold)
        mentions.append(Mention(run, Entity(*parsed.get_extent(run), names[full_key], types[full_key], sentiment)))
    return mentions


def _is_name(run: range, parsed: ParsedText) -> bool:
    """Reject a mention that has no capital, or whose only capital is that of a common word opening a sentence."""
    return any(
        flags & (Flag.CAPITALISED | Flag.UPPER_CASE) and (token.text == NAME or not flags & Flag.SENTENCE_START)
        for token, flags in zip(parsed.tokens[to_slice(run)], parsed.flags[to_slice(run)].tolist(), strict=True)
    )


def _calibrate_sentiment(polarity: float, threshold: float) -> float:
    magnitude = round(calibrate_probability(abs(polarity), threshold, SENTIMENT_THRESHOLD), 2)
    return magnitude if polarity >= 0 else 0 - magnitude


def _normalise_name(name: str) -> str:
    return name.casefold().replace(".", "").replace("’", "'")


@cache
def _load_countries() -> frozenset[str]:
    lines = Path(__file__).with_name("countries.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(map(_normalise_name, lines))


def _resolve_short_names(keys: Sequence[str], types: dict[str, EntityType]) -> dict[str, str]:
    """Map each short form to a full name. Of several, the most frequent wins, and then the earliest."""
    full_keys: dict[str, str] = {}
    for key, _ in Counter(keys).most_common():
        for short_key in _get_short_forms(key.split(), types[key]):
            if short_key != key and types.get(short_key) is not EntityType.COUNTRY:
                full_keys.setdefault(short_key, key)
    return {short_key: full_keys.get(key, key) for short_key, key in full_keys.items()}


def _get_short_forms(words: list[str], entity_type: EntityType) -> Iterator[str]:
    if len(words) < 2:
        return
    if entity_type is EntityType.PERSON and words[-1] not in _NAME_SUFFIXES:
        yield from (" ".join(words[start:]) for start in range(1, len(words)))
        yield words[0]
        yield f"{words[0]} {words[-1]}"
    elif entity_type is EntityType.ORGANISATION:
        yield "".join(word[0] for word in words)
        yield "".join(word[0] for word in words if word not in ("of", "and", "for", "the", "on"))
