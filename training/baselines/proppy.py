"""The Proppy baseline as published: unmasked text, outlet-level labels and scikit-learn's defaults."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from nlp.paragraphs import split_paragraphs
from nlp.sentences import split_sentences
from scoring.text.features.lexicons import compute_lexicon_rates
from scoring.text.features.passage import Passage
from scoring.text.features.readability import compute_readability
from scoring.text.features.richness import compute_richness
from scoring.text.features.style import compute_style_rates
from training.corpora import MAINSTREAM, LabelledArticle

Measure = Callable[[Passage], dict[str, float]]


def build_unmasked_passage(text: str) -> Passage:
    found = (sentence.of(text).lower().replace("’", "'") for sentence in split_sentences(text, split_paragraphs(text)))
    return Passage([re.findall(r"\w+(?:'\w+)*|\S", sentence) for sentence in found])


def build_measure_pipeline(*measures: Measure) -> Pipeline:
    """Return a transformer from texts to the standardised values of `measures`."""
    return make_pipeline(FunctionTransformer(partial(_compute_feature_rows, measures)), StandardScaler())


FAMILIES: dict[str, Callable[[], BaseEstimator]] = {
    "Word n-grams": lambda: TfidfVectorizer(ngram_range=(1, 3), min_df=5),
    "Character 3-grams": lambda: TfidfVectorizer(analyzer="char", ngram_range=(3, 3)),
    "Lexicons": lambda: build_measure_pipeline(compute_lexicon_rates),
    "Vocabulary richness": lambda: build_measure_pipeline(compute_richness),
    "Readability": lambda: build_measure_pipeline(compute_readability),
    "Style": lambda: build_measure_pipeline(compute_style_rates),
    "All but word n-grams": lambda: make_union(
        FAMILIES["Character 3-grams"](),
        build_measure_pipeline(compute_lexicon_rates, compute_richness, compute_readability, compute_style_rates),
    ),
}


def select_propaganda_and_mainstream(articles: Sequence[LabelledArticle]) -> list[LabelledArticle]:
    return [article for article in articles if article.label in (MAINSTREAM, "propaganda")]


def fit_proppy(articles: Sequence[LabelledArticle], family: str = "All but word n-grams") -> Pipeline:
    articles = select_propaganda_and_mainstream(articles)
    model = make_pipeline(FAMILIES[family](), LogisticRegression(max_iter=500))
    return model.fit([article.text for article in articles], [article.is_slanted for article in articles])


def _compute_feature_rows(measures: Sequence[Measure], texts: Sequence[str]) -> list[list[float]]:
    passages = map(build_unmasked_passage, texts)
    return [[value for measure in measures for value in measure(passage).values()] for passage in passages]
