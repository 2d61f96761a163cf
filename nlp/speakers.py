"""Resolves each source ("she", "the senator", "Vale's lawyer Ann Roe") to the name of a speaker, if it has one."""

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nlp.document import EntityType
from nlp.encoder import Predictions
from nlp.entities import Mention
from nlp.parsing import ParsedText
from nlp.runs import to_slice
from nlp.selector import Features, Selector
from nlp.voices import OWN, VoiceCodes

MAX_CANDIDATE_COUNT = 8
MAX_ANTECEDENT_SENTENCES = 12
MAX_ANTECEDENT_COUNT = 30
SOURCE_SALIENCE, SUBJECT_SALIENCE = 2.5, 1.0
"""How many sentences of distance it outweighs to have been a source, or the first person in a sentence."""

_PRONOUN_GENDERS = {"he": "m", "his": "m", "him": "m", "he's": "m", "she": "f", "her": "f", "she's": "f"}
_HONORIFIC_GENDERS = {"mr": "m", "sir": "m", "spokesman": "m", "mrs": "f", "ms": "f", "spokeswoman": "f"}
_PREPOSITIONS = frozenset({"at", "by", "for", "from", "in", "of", "on", "to", "with"})


class SpeakerCandidates:
    """The mentions inside a source, with features that tell its speaker from the other names in it."""

    def __init__(self, parsed: ParsedText, predictions: Predictions, mentions: Sequence[Mention]) -> None:
        self.parsed, self.mentions = parsed, mentions
        self._predictions = predictions
        self._name_counts = Counter(mention.entity.name for mention in mentions)

    def find_candidates(self, source: range) -> tuple[Sequence[Mention], Features]:
        first = bisect_right(self.mentions, source.start, key=lambda mention: mention.tokens.stop)
        stop = bisect_left(self.mentions, source.stop, key=lambda mention: mention.tokens.start)
        candidates = self.mentions[first:stop][:MAX_CANDIDATE_COUNT]
        return candidates, np.array([self._compute_features(source, mention, candidates) for mention in candidates])

    def _compute_features(self, source: range, mention: Mention, candidates: Sequence[Mention]) -> list[float]:
        tokens, entity = mention
        before = [token.text for token in self.parsed.tokens[source.start : tokens.start]]
        after = [token.text for token in self.parsed.tokens[tokens.stop : source.stop]]
        persons = [other for other in candidates if other.entity.type is EntityType.PERSON]
        channels = (self._predictions.get_token_channel(name)[to_slice(tokens)] for name in ("speaker", "source"))
        counts = len(before), len(after), len(tokens), len(entity.name.split()), self._name_counts[entity.name]
        return [
            *(entity.type is entity_type for entity_type in EntityType),
            *(float(probabilities.mean()) for probabilities in channels),
            *np.log1p(counts).tolist(),
            bool(persons),
            persons[:1] == [mention],
            candidates[-1] == mention,
            entity.name.isupper(),
            "," in before,
            not _PREPOSITIONS.isdisjoint(before),
            before[-1:] == ["the"],
            after[:1] == [","],
            after[:1] == ["'s"],
            bool(after) and after[0].isalpha() and after[0] not in _PREPOSITIONS,
        ]


class _Antecedent(NamedTuple):
    sentence_index: int
    salience: float
    name: str | None


class SpeakerResolver:
    """Reads an article's sources and mentions in order, and remembers whom a later pronoun or title could mean."""

    def __init__(self, candidates: SpeakerCandidates, voices: VoiceCodes, selector: Selector, threshold: float) -> None:
        self._candidates, self._voices, self._selector, self._threshold = candidates, voices, selector, threshold
        self._parsed = candidates.parsed
        self._sentences = self._parsed.get_sentence_indexes()
        self._antecedents: list[_Antecedent] = []
        self._genders: dict[str | None, str] = {}
        self._names_by_title: dict[str, str] = {}

    def resolve_sources(self, sources: Sequence[range]) -> dict[range, str | None]:
        """`sources` must be sorted and disjoint."""
        speakers: dict[range, str | None] = {}
        pending = deque(self._candidates.mentions)
        for source in sources:
            while pending and pending[0].tokens.start < source.start:
                self._record_mention(pending.popleft())
            speakers[source] = self._resolve_source(source)
        return speakers

    def _record_mention(self, mention: Mention) -> None:
        tokens, entity = mention
        if entity.type is EntityType.ORGANISATION and len(tokens) > 1:
            for index in (tokens.start, tokens.stop - 1):  # "Ministry of Health", "Transport Ministry"
                self._names_by_title[self._parsed.tokens[index].text] = entity.name
        if entity.type is not EntityType.PERSON:
            return
        title = [
            token.text for token in self._parsed.tokens[max(0, tokens.start - 2) : tokens.start] if token.text != "."
        ]
        if title and title[-1] in _HONORIFIC_GENDERS:
            self._genders[entity.name] = _HONORIFIC_GENDERS[title[-1]]
        if title and title[-1].isalpha():
            self._names_by_title[title[-1]] = entity.name
        sentence_index = self._sentences[tokens.start]
        is_first = not self._antecedents or self._antecedents[-1].sentence_index != sentence_index
        salience = SUBJECT_SALIENCE * is_first if self._voices[tokens.start] == OWN else -SOURCE_SALIENCE
        self._antecedents.append(_Antecedent(sentence_index, salience, entity.name))

    def _resolve_source(self, source: range) -> str | None:
        words = [token.text for token in self._parsed.tokens[to_slice(source)]]
        sentence_index = self._sentences[source.start]
        if len(words) == 1 and words[0] in _PRONOUN_GENDERS:
            name, is_person = self._resolve_pronoun(_PRONOUN_GENDERS[words[0]], sentence_index), True
        elif mention := self._selector.select_candidate(*self._candidates.find_candidates(source), self._threshold):
            name, is_person = mention.entity.name, mention.entity.type is EntityType.PERSON
        else:
            is_definite = words[0] == "the" and len(words) == 2 and words[1].isalpha()
            name = self._names_by_title.get(words[1]) if is_definite else None
            is_person = name is not None or words[0] in ("a", "an", "one")
        if is_person:
            self._antecedents.append(_Antecedent(sentence_index, SOURCE_SALIENCE, name))
        return name

    def _resolve_pronoun(self, gender: str, sentence_index: int) -> str | None:
        candidates = [
            antecedent
            for antecedent in reversed(self._antecedents[-MAX_ANTECEDENT_COUNT:])
            if sentence_index - antecedent.sentence_index <= MAX_ANTECEDENT_SENTENCES
            and self._genders.get(antecedent.name, gender) == gender
        ]
        best = max(candidates, key=lambda antecedent: antecedent.sentence_index + antecedent.salience, default=None)
        if best and best.name:
            self._genders[best.name] = gender
        return best.name if best else None
