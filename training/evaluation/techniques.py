"""Evaluates technique spans against PTC's annotations."""

from pathlib import Path

from nlp.techniques import TECHNIQUES
from scoring.manifest import get_analysis_directory
from training.corpora import read_ptc_articles
from training.documents import analyze_articles
from training.evaluation.reports import Report
from training.evaluation.spans import SpanCounts, count_span_matches, sum_span_counts


def build_technique_report(corpus: Path, weights: Path) -> Report:
    articles = read_ptc_articles(corpus, "test")
    documents = analyze_articles([(article.text, "") for article in articles], get_analysis_directory(weights))
    pairs = list(zip(articles, documents, strict=True))
    predicted = [count_span_matches(document.spans, article.spans) for article, document in pairs]
    named = [
        count_span_matches((span for span in document.spans if span.is_named), article.spans)
        for article, document in pairs
    ]
    report = Report(
        "Techniques, PTC test", ["Annotated", "Found", "Precision", "Recall", "Named", "Precision if named"], {}
    )
    for technique in TECHNIQUES:
        all_counts, named_counts = (
            sum_span_counts(counts.get(technique, SpanCounts()) for counts in span_counts)
            for span_counts in (predicted, named)
        )
        report.rows[technique] = [
            all_counts.gold,
            all_counts.predicted,
            all_counts.precision if all_counts.predicted else None,
            all_counts.recall,
            named_counts.predicted,
            named_counts.precision if named_counts.predicted else None,
        ]
    return report
