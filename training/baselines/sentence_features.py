"""The sentence-level paper's feature families, with local libraries instead of its cloud service."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from empath import Empath
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from textblob import en as pattern
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from nlp.embeddings import load_embedder
from nlp.words import split_lowercase_words
from scoring.text.features.lexicons import LEXICONS
from scoring.text.features.readability import compute_readability
from training.baselines.proppy import build_measure_pipeline

WORDNET = Path("/usr/share/wordnet")
"""The install path of Debian's wordnet-base package."""
_EMOTIONS = ("sadness", "joy", "fear", "disgust", "anger")


def _score_subjectivity_and_polarity(sentence: str) -> list[float]:
    polarity, subjectivity = pattern.sentiment(sentence)
    return [subjectivity, (polarity + 1) / 2]


def _score_sentiment(sentence: str) -> list[float]:
    return list(_load_vader().polarity_scores(sentence).values())


def _count_proper_nouns(sentence: str) -> list[float]:
    return [_count_pos_tags(sentence)["NNP"], _count_pos_tags(sentence)["NNPS"]]


def _count_loaded_words(sentence: str) -> list[float]:
    words = split_lowercase_words(sentence)
    return [sum(word in LEXICONS[name] for word in words) for name in ("loaded", "praise", "alarm")]


def _count_lexical_features(sentence: str) -> list[float]:
    tags = _count_pos_tags(sentence)
    kinds = [sum(count for tag, count in tags.items() if tag.startswith(kind)) for kind in ("JJ", "RB", "PRP", "")]
    return [*kinds, *map(sentence.count, "!?.")]


def _count_emotion_words(sentence: str) -> list[float]:
    words = split_lowercase_words(sentence)
    return [sum(word in lexicon for word in words) for lexicon in _load_emotion_lexicons()]


def _count_word_senses(sentence: str) -> list[float]:
    words = split_lowercase_words(sentence)
    return [sum(senses.get(word, 0) for word in words) for senses in _load_sense_counts()]


def _map_sentences(feature: Callable[[str], object], sentences: Sequence[str]) -> list[object]:
    return list(map(feature, sentences))


def _build_feature_pipeline(feature: Callable[[str], object]) -> BaseEstimator:
    return make_pipeline(FunctionTransformer(partial(_map_sentences, feature)), StandardScaler())


def build_feature_families() -> dict[str, BaseEstimator]:
    return {
        "Subjectivity and polarity": _build_feature_pipeline(_score_subjectivity_and_polarity),
        "Sentiment": _build_feature_pipeline(_score_sentiment),
        "TF-IDF": TfidfVectorizer(),
        "Proper nouns": _build_feature_pipeline(_count_proper_nouns),
        "Loaded language": _build_feature_pipeline(_count_loaded_words),
        "Lexical features": _build_feature_pipeline(_count_lexical_features),
        "Emotion": _build_feature_pipeline(_count_emotion_words),
        "Confusing words": _build_feature_pipeline(_count_word_senses),
        "Readability": build_measure_pipeline(compute_readability),
        "Embeddings": FunctionTransformer(partial(_map_sentences, load_embedder().embed_text)),
    }


@cache
def _count_pos_tags(sentence: str) -> Counter[str]:
    return Counter(tag for _, tag in pattern.tag(sentence))


@cache
def _load_vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


@cache
def _load_emotion_lexicons() -> list[set[str]]:
    categories = Empath().cats
    return [set(categories[emotion]) for emotion in _EMOTIONS]


@cache
def _load_sense_counts() -> list[dict[str, int]]:
    if not WORDNET.is_dir():
        raise FileNotFoundError(f"WordNet is not in {WORDNET}; install the package wordnet-base")
    indexes = ((WORDNET / f"index.{part}").read_text(encoding="utf-8") for part in ("noun", "verb", "adj", "adv"))
    entries = ([line.split() for line in index.splitlines() if not line.startswith(" ")] for index in indexes)
    return [{entry[0]: int(entry[2]) for entry in index} for index in entries]
