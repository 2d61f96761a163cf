"""Fits the sport and entertainment classifier to the sections that a day's URLs name."""

from collections.abc import Container, Sequence

from sklearn.linear_model import LogisticRegression

from scoring.text.leisure import LeisureModel, build_opening_passage
from training.corpora import LEISURE, LabelledArticle
from training.style_model import build_ngram_matrix, compute_idf


def fit_leisure_model(articles: Sequence[LabelledArticle], common_words: Container[str]) -> LeisureModel:
    passages = [build_opening_passage(article.text, article.title, common_words) for article in articles]
    idf = compute_idf(passages)
    # Many URLs name no section, so leisure is under-labelled. Balanced class weights compensate.
    fitted = LogisticRegression(alpha=0.3, class_weight="balanced", max_iter=500).fit(
        build_ngram_matrix(passages, idf), [article.label == LEISURE for article in articles]
    )
    return LeisureModel(idf, fitted.coef_[0], float(fitted.intercept_[0]))
