"""Analyses many articles in parallel."""

from collections.abc import Iterable
from pathlib import Path

from sklearn.utils.parallel import Parallel, delayed

from nlp.analyzer import load_analyzer
from nlp.document import Document


def analyze_articles(articles: Iterable[tuple[str, str]], analysis_directory: Path) -> list[Document]:
    """Each of `articles` is a text and its title."""
    return list(Parallel(n_jobs=-1)(delayed(_analyze_article)(*article, analysis_directory) for article in articles))


def _analyze_article(text: str, title: str, analysis_directory: Path) -> Document:
    return load_analyzer(analysis_directory).analyze_text(text, title)
