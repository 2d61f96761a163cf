"""Measures `Document`s against labelled corpora: slanted sentences, attribution, speakers, sentiment and genre."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

from nlp.analyzer import load_analyzer
from nlp.document import FLAG_THRESHOLD, SENTIMENT_THRESHOLD, Document, Genre, Span, Voice
from nlp.manifest import WEIGHTS_DIRECTORY, get_named_techniques
from nlp.paragraphs import Extent, merge_extents
from training.corpora import AnnotatedArticle, read_jsonl, read_ptc_articles
from training.evaluation.reports import Estimate, Report, bootstrap_metric
from training.labels.reader import read_model_labelled
from training.text.selectors import count_overlap, has_matching_name

Row = dict[str, Any]
Analysed = Sequence[tuple[Row, Document]]
Estimates = dict[str, Estimate]

_WORD = re.compile(r"\w+")


def build_analysis_report(
    corpus_directory: Path, weights_directory: Path = WEIGHTS_DIRECTORY, ptc_split: str = "test"
) -> Report:
    analyzer = load_analyzer(weights_directory)

    def analyze_rows(rows: list[Row]) -> Analysed:
        return [(row, analyzer.analyze_text(row["text"], row.get("title") or "")) for row in rows]

    def analyze_dev(corpus: str) -> Analysed:
        return analyze_rows(read_jsonl(corpus_directory / corpus / "dev.jsonl.gz"))

    ptc = [(article, analyzer.analyze_text(article.text)) for article in read_ptc_articles(corpus_directory, ptc_split)]
    sections = {
        "rated/dev (model-labelled)": measure_rated(analyze_dev("rated")),
        "Second dev set (model-labelled)": measure_rated(analyze_rows(read_model_labelled(corpus_directory, "dev"))),
        "BABE dev": measure_bias(analyze_dev("babe")),
        "PolNeAR dev": measure_attribution(analyze_dev("polnear")),
        "NewsMTSC dev": measure_sentiment(analyze_dev("tone")),
        f"PTC {ptc_split}": measure_ptc(ptc, get_named_techniques(weights_directory)),
    }
    rows = {f"{title}: {name}": [figure] for title, figures in sections.items() for name, figure in figures.items()}
    return Report("Analysis", ["Value (95% interval)"], dict(rows))


def measure_rated(articles: Analysed) -> Estimates:
    if not articles:
        return {}
    groups, labels, flags = zip(
        *(
            (index, is_slanted, any(sentence.is_flagged and sentence.voice is Voice.OWN for sentence in sentences))
            for index, (row, document) in enumerate(articles)
            for extent, is_slanted in iter_rated_sentences(row)
            for sentences in [[item for item in document.sentences if extent.overlap(Extent(item.start, item.end))]]
        ),
        strict=True,
    )
    speakers = np.array([count_speakers(row, document.speakers) for row, document in articles])
    genres = np.array([(row["genre"], document.genre.value) for row, document in articles])
    slants = np.array([(row["slant"], document.scores.slant) for row, document in articles])
    return {
        "own-voice flags, precision": bootstrap_metric(precision_score, labels, flags, groups=groups),
        "own-voice flags, recall": bootstrap_metric(recall_score, labels, flags, groups=groups),
        "speakers, precision": bootstrap_metric(_divide_sums, speakers[:, 0], speakers[:, 1]),
        "speakers, recall": bootstrap_metric(_divide_sums, speakers[:, 2], speakers[:, 3]),
        "genre accuracy": bootstrap_metric(np.mean, genres[:, 0] == genres[:, 1]),
        "opinion F1": bootstrap_metric(f1_score, *(genres == Genre.OPINION.value).T),
        "encoder's slant, Spearman": bootstrap_metric(lambda *columns: spearmanr(*columns).statistic, *slants.T),
    }


def iter_rated_sentences(row: Row) -> Iterator[tuple[Extent, bool]]:
    """Yield the body's sentences and whether each is slanted, without those that two ratings dispute."""
    for number, extent in enumerate(row["sentences"], 1):
        if number not in row.get("disputed", []):
            yield Extent(*extent), number in row["slanted"]


def count_speakers(row: Row, names: Sequence[str]) -> tuple[int, int, int, int]:
    """Return the counts of correct names, predicted names, recalled gold names and gold names.

    A predicted name that matches only a disputed one is not counted.
    """
    gold = row["speakers"]
    correct_count = sum(has_matching_name(name, gold) for name in names)
    wrong_count = sum(not has_matching_name(name, gold + row.get("disputed_speakers", [])) for name in names)
    return correct_count, correct_count + wrong_count, sum(has_matching_name(name, names) for name in gold), len(gold)


def measure_bias(sentences: Analysed) -> Estimates:
    labels = [row["label"] for row, _ in sentences]
    return {
        f"AUC of `{field}`": bootstrap_metric(
            roc_auc_score,
            labels,
            [max((getattr(item, field) for item in document.sentences), default=0) for _, document in sentences],
        )
        for field in ("bias", "score")
    }


def measure_attribution(articles: Analysed) -> Estimates:
    counts = np.array([_count_attribution(row, document) for row, document in articles]).T
    shared, predicted, gold, given_to_outlet, correct_sources, found, with_source = counts
    return {
        "F1 of others' words": bootstrap_metric(_divide_sums, 2 * shared, predicted + gold),
        "others' words in the own voice": bootstrap_metric(_divide_sums, given_to_outlet, gold),
        "right source, of attributions found": bootstrap_metric(_divide_sums, correct_sources, found),
        "right source, of all attributions": bootstrap_metric(_divide_sums, correct_sources, with_source),
    }


def _count_attribution(row: Row, document: Document) -> tuple[int, ...]:
    is_gold = np.zeros(len(row["text"]), bool)
    for item in row["attributions"]:
        for start, end in item["content"]:
            is_gold[start:end] = True
    offsets = [word.start() for word in _WORD.finditer(row["text"])]
    gold = is_gold[offsets]
    predicted = np.array([document.get_attribution(offset) is not None for offset in offsets], bool)
    own = np.array([document.get_voice(offset) is Voice.OWN for offset in offsets], bool)
    with_source = [item for item in row["attributions"] if item["source"] and item["content"]]
    found_count = correct_count = 0
    for item in with_source:
        overlaps = [count_overlap(Extent(found.start, found.end), item["content"]) for found in document.attributions]
        if any(overlaps):
            source = document.attributions[np.argmax(overlaps)].source
            found_count += 1
            correct_count += bool(source and count_overlap(source, item["source"]))
    word_counts = (gold & predicted).sum(), predicted.sum(), gold.sum(), (gold & own).sum()
    return *map(int, word_counts), correct_count, found_count, len(with_source)


def measure_sentiment(sentences: Analysed) -> Estimates:
    """A target that overlaps no entity, such as a pronoun, counts as neutral in the figure for all targets."""
    tones, sentiments = pair_sentiments(sentences)
    is_entity = ~np.isnan(sentiments)
    predicted = classify_sentiments(np.nan_to_num(sentiments), SENTIMENT_THRESHOLD)
    return {
        "macro F1, targets found as entities": bootstrap_metric(
            compute_macro_f1, tones[is_entity], predicted[is_entity]
        ),
        "targets found as entities": bootstrap_metric(np.mean, is_entity),
        "macro F1, all targets": bootstrap_metric(compute_macro_f1, tones, predicted),
    }


def pair_sentiments(sentences: Analysed) -> tuple[np.ndarray, np.ndarray]:
    """Return each target's gold tone, and the sentiment of the entity that overlaps it most, or NaN."""
    pairs = []
    for row, document in sentences:
        for target in row["targets"]:
            extent = Extent(target["start"], target["end"])
            overlaps = [extent.overlap(Extent(entity.start, entity.end)) for entity in document.entities]
            pairs.append(
                (target["tone"], document.entities[np.argmax(overlaps)].sentiment if any(overlaps) else np.nan)
            )
    tones, sentiments = np.array(pairs).T
    return tones, sentiments


def classify_sentiments(sentiments: np.ndarray, threshold: float) -> np.ndarray:
    return np.select([sentiments <= -threshold, sentiments >= threshold], [-1, 1], 0)


def compute_macro_f1(expected: np.ndarray, actual: np.ndarray) -> float:
    return float(f1_score(expected, actual, average="macro"))


def measure_ptc(articles: Sequence[tuple[AnnotatedArticle, Document]], techniques: Sequence[str]) -> Estimates:
    labels = [label for article, _ in articles for label in article.line_labels]
    groups = [index for index, (article, _) in enumerate(articles) for _ in article.lines]
    figures = {
        f"sentence F1 of `{field}`": bootstrap_metric(
            f1_score, labels, score_lines(articles, field) >= FLAG_THRESHOLD, groups=groups
        )
        for field in ("loaded", "score")
    }
    for technique in techniques:
        shares = [
            compute_span_precision(span, article)
            for article, document in articles
            for span in document.spans
            if span.is_named and span.technique == technique
        ]
        if shares:
            figures[f"precision of {len(shares)} spans named {technique}"] = bootstrap_metric(np.mean, shares)
    return figures


def score_lines(articles: Sequence[tuple[AnnotatedArticle, Document]], field: str) -> np.ndarray:
    """Return, for each line, the highest value of the `Sentence` field among the sentences that overlap it."""
    return np.concatenate(
        [
            article.get_line_maxima(
                [(Extent(item.start, item.end), getattr(item, field)) for item in document.sentences]
            )
            for article, document in articles
        ]
    )


def compute_span_precision(span: Span, article: AnnotatedArticle) -> float:
    """Return the share of the span's characters that lie in gold spans of its technique."""
    gold = merge_extents([extent for extent, technique in article.spans if technique == span.technique])
    return count_overlap(Extent(span.start, span.end), gold) / (span.end - span.start)


def _divide_sums(numerators: np.ndarray, denominators: np.ndarray) -> float:
    return float(numerators.sum() / max(1, denominators.sum()))
