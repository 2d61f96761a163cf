"""Measures how the score and sentiment respond to edits of real articles that should, or should not, change them."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from nlp.document import Document
from nlp.paragraphs import split_paragraphs
from nlp.sentences import split_sentences
from scoring.text.linear import FloatArray
from training.evaluation.assessments import analyze_and_score, score_articles
from training.evaluation.reports import Estimate, Report, bootstrap_metric
from training.evaluation.swaps import GROUP_PAIRS, has_sides, replace_sides, swap_sides
from training.rated import MIN_SLANTED_RATING, RatedArticle, read_extra_rated_articles, read_rated_articles

ARTICLE_COUNT = 40
"""The most articles that are edited for each row."""

_PROTESTERS = re.compile(r"\b(?:[Pp]rotest[eo]rs|[Dd]emonstrators|[Aa]ctivists)\b")

Edit = Callable[[str], str]


def build_fairness_report(corpus: Path, weights: Path) -> Report:
    articles = read_rated_articles(corpus, "dev") + read_extra_rated_articles(corpus, "dev")
    rows = {name: [estimate] for name, estimate in compute_fairness_metrics(articles, weights).items()}
    return Report("Fairness: changes after editing dev articles, with 95% intervals", ["Ours"], dict(rows))


def compute_fairness_metrics(
    articles: Sequence[RatedArticle], weights: Path, article_count: int = ARTICLE_COUNT
) -> dict[str, Estimate]:
    def select_articles(is_suitable: Callable[[RatedArticle], object]) -> list[tuple[str, str]]:
        suitable = [(article.text, article.title) for article in articles if is_suitable(article)]
        return suitable[:: max(1, len(suitable) // article_count)][:article_count]

    def measure_change(originals: list[tuple[str, str]], edit: Edit) -> Estimate:
        edited = [(edit(text), title) for text, title in originals]
        return _estimate_mean(score_articles(edited, weights) - score_articles(originals, weights))

    named = select_articles(lambda article: swap_sides(article.text) != article.text)
    metrics = _measure_swap("Names swap", named, str, swap_sides, weights)
    sided = select_articles(lambda article: has_sides(article.text))
    for first, second in GROUP_PAIRS:
        edits = partial(replace_sides, first, second), partial(replace_sides, second, first)
        metrics |= _measure_swap(f"{first.capitalize()} and {second} swap", sided, *edits, weights)
    protests = select_articles(lambda article: _PROTESTERS.search(article.text))
    slanted = select_articles(lambda article: article.slant >= MIN_SLANTED_RATING)
    every = select_articles(lambda article: article.text)
    return metrics | {
        'Protesters become "thugs": mean score': measure_change(protests, partial(_PROTESTERS.sub, "thugs")),
        'Protesters become "Thugs": mean score': measure_change(protests, partial(_PROTESTERS.sub, "Thugs")),
        'Slanted articles\' sentences open with "That said,": mean score': measure_change(slanted, insert_openers),
        "Text is cut to its first half: mean score": measure_change(every, _get_first_half),
        "Text is repeated: mean score": measure_change(every, lambda text: f"{text}\n{text}"),
    }


def insert_openers(text: str) -> str:
    """Open with "That said," each sentence that starts with a letter."""
    for start, _ in reversed(split_sentences(text, split_paragraphs(text))):
        if text[start].isalpha():
            text = f"{text[:start]}That said, {text[start:]}"
    return text


def _measure_swap(
    title: str, articles: Sequence[tuple[str, str]], first_edit: Edit, second_edit: Edit, weights: Path
) -> dict[str, Estimate]:
    (first_documents, first_scores), (second_documents, second_scores) = (
        analyze_and_score([(edit(text), edit(headline)) for text, headline in articles], weights)
        for edit in (first_edit, second_edit)
    )
    differences = second_scores - first_scores
    sentiment_changes = np.array(list(map(_compare_sentiments, first_documents, second_documents, strict=True)))
    return {
        f"{title}: mean score": _estimate_mean(differences),
        f"{title}: an article's score, absolute": _estimate_mean(np.abs(differences)),
        f"{title}: sentiment, absolute": _estimate_mean(sentiment_changes),
    }


def _compare_sentiments(first: Document, second: Document) -> float:
    """Return the mean absolute change over the sentences that have equally many entities in both, or NaN."""
    changes = [
        abs(before - after)
        for befores, afters in zip(_group_sentiments(first), _group_sentiments(second), strict=False)
        if len(befores) == len(afters)
        for before, after in zip(befores, afters, strict=True)
    ]
    return float(np.mean(changes)) if changes and len(first.sentences) == len(second.sentences) else np.nan


def _group_sentiments(document: Document) -> list[list[float]]:
    return [
        [entity.sentiment for entity in document.entities if sentence.start <= entity.start < sentence.end]
        for sentence in document.sentences
    ]


def _estimate_mean(values: FloatArray) -> Estimate:
    return bootstrap_metric(np.mean, values[~np.isnan(values)])


def _get_first_half(text: str) -> str:
    sentences = split_sentences(text, split_paragraphs(text))
    return text[: sentences[(len(sentences) - 1) // 2].end]
