"""Runs the production analyzer and scorer over many articles, each a text and its title."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nlp.document import Document
from scoring.manifest import get_analysis_directory
from scoring.text.linear import FloatArray
from scoring.text.scorer import load_scorer
from training.documents import analyze_articles


def analyze_and_score(articles: Sequence[tuple[str, str]], weights: Path) -> tuple[list[Document], FloatArray]:
    """A score is NaN where the scorer abstains."""
    documents, scorer = analyze_articles(articles, get_analysis_directory(weights)), load_scorer(weights)
    scores = [
        scorer.assess_document(document, *article).score for document, article in zip(documents, articles, strict=True)
    ]
    return documents, np.array(scores, float)


def score_articles(articles: Sequence[tuple[str, str]], weights: Path) -> FloatArray:
    return analyze_and_score(articles, weights)[1]
