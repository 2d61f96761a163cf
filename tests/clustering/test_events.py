import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from clustering import neighbours
from clustering.article import Algorithm, Article
from clustering.events import ClusteringConfig, find_events
from clustering.linkage import cluster_by_average_linkage
from clustering.similarity import Points
from ingest.dates import parse_time
from nlp.embeddings import embed_to_bytes
from tests.support.news import BRIDGE, DEMO, FLOOD

EXPECTED_EVENTS = [set(range(6)), set(range(6, 11)), set(range(11, 15))]


def add_embedding(article):
    return replace(article, embedding=embed_to_bytes(article.opening))


@pytest.fixture
def articles(base_models):
    return [add_embedding(Article(row["title"], row["text"], parse_time(row["published"]))) for row in DEMO]


def find_event_sets(articles, algorithm=Algorithm.DBSCAN):
    return sorted(map(set, find_events(articles, [None] * len(articles), ClusteringConfig(algorithm))), key=min)


@pytest.mark.parametrize("algorithm", list(Algorithm))
def test_each_story_is_one_event_with_its_headline_only_article(articles, algorithm):
    assert find_event_sets(articles, algorithm) == EXPECTED_EVENTS


def test_undated_articles_are_clustered(articles):
    assert (
        find_event_sets(
            [replace(article, published=None) if index % 2 else article for index, article in enumerate(articles)]
        )
        == EXPECTED_EVENTS
    )


def test_small_input_is_clustered_without_embeddings(articles):
    assert find_event_sets([replace(article, embedding=None) for article in articles]) == EXPECTED_EVENTS


def test_similar_article_a_month_later_is_excluded_from_the_event(articles):
    articles[8] = replace(articles[8], published=articles[8].published + timedelta(30))
    assert find_event_sets(articles)[1] == EXPECTED_EVENTS[1] - {8}


def test_digest_does_not_merge_events(articles):
    digest = add_embedding(Article("Toll and flood", f"{BRIDGE['text'][:300]}\n{FLOOD['text']}", is_roundup=True))
    event_sets = find_event_sets(articles + [digest] * 8)
    assert [event & set(range(len(articles))) for event in event_sets] == EXPECTED_EVENTS


@pytest.mark.parametrize("titles", [[], [""], ["", ""], ["the", "of", "!", "a"]])
def test_empty_input_gives_no_event(titles):
    assert find_event_sets([Article(title, "") for title in titles]) == []


def test_identical_short_texts_are_clustered_without_embeddings():
    articles = [Article("Council approves toll on Averley bridge", "")] * 5
    assert find_event_sets(articles) == [set(range(5))]


def test_hdbscan_falls_back_to_scikit_learn_without_the_package(articles, monkeypatch):
    monkeypatch.setitem(sys.modules, "hdbscan", None)
    assert find_event_sets(articles, Algorithm.HDBSCAN) == EXPECTED_EVENTS


def generate_points(seed, point_count, cluster_count):
    rng = np.random.default_rng(seed)
    dense = (
        rng.normal(size=(cluster_count, 30))[np.arange(point_count) % cluster_count]
        + rng.normal(size=(point_count, 30)) * 0.7
    )
    dense = (dense / np.linalg.norm(dense, axis=1, keepdims=True)).astype(np.float32)
    terms = sparse.csr_array((point_count, 1), dtype=np.float32)
    return Points(dense, terms, np.full(point_count, np.nan), np.zeros(point_count), np.ones(point_count, np.float32))


@pytest.mark.parametrize("seed", range(5))
def test_linkage_matches_scipy_on_a_complete_graph(seed):
    points = generate_points(seed, 80, 9)
    labels = cluster_by_average_linkage(points, np.column_stack(np.triu_indices(80, 1)), 0.62)
    assert adjusted_rand_score(labels, fcluster(linkage(points.dense, "average", "cosine"), 0.38, "distance")) == 1


def test_approximate_neighbour_search_recalls_the_exact_pairs(monkeypatch):
    points = generate_points(0, 2000, 100)
    exact_pairs = set(map(tuple, neighbours.find_neighbour_pairs(points)))
    assert len(exact_pairs) >= len(points)
    monkeypatch.setattr(neighbours, "MAX_EXACT_POINTS", 100)
    monkeypatch.setattr(neighbours, "POINTS_PER_CELL", 100)
    assert len(exact_pairs & set(map(tuple, neighbours.find_neighbour_pairs(points)))) >= 0.97 * len(exact_pairs)
