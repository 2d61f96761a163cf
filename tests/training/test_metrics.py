import numpy as np
import pytest

from nlp.document import Span, Voice
from nlp.paragraphs import Extent
from training.evaluation.articles import compare_event_pairs
from training.evaluation.events import compute_b_cubed
from training.evaluation.fairness import insert_openers
from training.evaluation.spans import count_span_matches
from training.evaluation.swaps import replace_sides
from training.rated import RatedArticle


def test_event_pairs_need_one_event_and_half_a_point_between_ratings():
    rows = [("a", 0, 0.2), ("a", 0.25, 0.1), ("a", 0.5, 0.2), ("a", 2, 0.15), ("b", 3, 0.9), (None, 0, 0), (None, 4, 1)]
    articles = [RatedArticle("", "", "", slant, "news", event, False) for event, slant, _ in rows]
    pairs = compare_event_pairs(articles, np.array([score for *_, score in rows]))
    assert pairs == [("a", 0.5), ("a", 0), ("a", 1), ("a", 0)]


def test_replace_sides_keeps_roles():
    assert replace_sides("landlords", "tenants", "Democrats sued the police.") == "landlords sued the tenants."


def test_insert_openers_skips_quotations():
    assert insert_openers('It rose. "No," he said.') == 'That said, It rose. "No," he said.'


def test_span_metric_merges_overlaps_and_credits_partial_matches():
    predicted = [Span(start, end, "Doubt", 1, Voice.OWN, False) for start, end in ((0, 6), (4, 10), (50, 60))]
    counts = count_span_matches(predicted, [(Extent(5, 25), "Doubt"), (Extent(50, 60), "Slogans")])["Doubt"]
    assert counts.precision == 0.25
    assert counts.recall == 0.25


def test_b_cubed_matches_known_values():
    assert compute_b_cubed([0, 0, -1, -1], ["a", "a", "b", "b"]) == pytest.approx(2 * 0.75 / 1.75)
    assert compute_b_cubed([0, 0], ["a", None]) == pytest.approx(2 * 0.5 / 1.5)
