"""Groups articles into events: density clustering, then average linkage to split and merge the clusters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.neighbors import sort_graph_by_row_values

from clustering.article import Algorithm, Article
from clustering.linkage import cluster_by_average_linkage
from clustering.neighbours import find_neighbour_pairs
from clustering.similarity import Floats, Indices, Points

CORE_SIMILARITY = 0.5
MIN_CORE_ARTICLES = 3
_MAX_SIMILARITY = 2.5  # boosts raise a similarity above 1, and distances must stay positive
_MIN_DISTANCE = 1e-6  # near-identical short texts without embeddings exceed `_MAX_SIMILARITY`

type Event = dict[int, float]
"""Maps each article's index to its similarity to the event's centroid."""


@dataclass(frozen=True)
class ClusteringConfig:
    algorithm: Algorithm = Algorithm.DBSCAN
    embedding_weight: float = 0.45
    """Its share of the similarity. Words have the remainder."""
    event_similarity: float = 0.37
    """The minimum mean similarity at which two clusters merge into one event."""


def find_events(articles: Sequence[Article], copy_of: Sequence[int | None], config: ClusteringConfig) -> list[Event]:
    """Return the events of two or more articles. A copy is assigned to the event of its original."""
    report_indices = np.array(
        [index for index, article in enumerate(articles) if copy_of[index] is None and not article.is_roundup]
    )
    if not len(report_indices):
        return []
    points = Points.from_articles(articles, config.embedding_weight)
    labels = np.full(len(articles), -1)
    labels[report_indices] = _cluster_points(points.select_rows(report_indices), config)
    centroids = points.average_by_label(labels)
    # Assign roundups last, to one event each, so that they neither connect two events nor shift a centroid.
    for index in (index for index, article in enumerate(articles) if article.is_roundup):
        labels[index] = points.find_nearest(index, centroids, config.event_similarity)
    for index, original in enumerate(copy_of):
        if original is not None:
            labels[index] = labels[original]
    members = np.flatnonzero(labels >= 0)
    centralities = points.compute_similarity(np.column_stack([members, labels[members]]), centroids)
    events: defaultdict[int, Event] = defaultdict(dict)
    for member, centrality in zip(members.tolist(), centralities.tolist(), strict=True):
        events[labels[member]][member] = centrality
    return [event for event in events.values() if len(event) > 1]


def _cluster_points(points: Points, config: ClusteringConfig) -> Indices:
    pairs = find_neighbour_pairs(points)
    regions = _find_dense_regions(len(points), pairs, points.compute_similarity(pairs), config.algorithm)
    first, second = regions[pairs].T
    cores = cluster_by_average_linkage(points, pairs[(first == second) & (first >= 0)], CORE_SIMILARITY)
    # In a large event, every neighbour of an article is in the same fragment, so rebuild the graph on fragments.
    fragments = points.average_by_label(cores)
    return cluster_by_average_linkage(fragments, find_neighbour_pairs(fragments), config.event_similarity)[cores]


def _find_dense_regions(point_count: int, pairs: Indices, similarity: Floats, algorithm: Algorithm) -> Indices:
    """Return each point's cluster label, or -1 for noise."""
    if point_count <= MIN_CORE_ARTICLES:
        return np.full(point_count, -1)
    distances = np.maximum(_MAX_SIMILARITY - similarity.astype(float), _MIN_DISTANCE)
    graph = sparse.csr_matrix((distances, pairs.T), shape=(point_count, point_count))
    if algorithm is Algorithm.HDBSCAN:
        # HDBSCAN rejects a disconnected graph, so add a path of maximum-distance edges.
        path = sparse.eye(point_count, k=1, format="csr") * _MAX_SIMILARITY
        graph += path - path.multiply(graph > 0)
        return _run_hdbscan(graph + graph.T)
    dbscan = DBSCAN(eps=_MAX_SIMILARITY - CORE_SIMILARITY, min_samples=MIN_CORE_ARTICLES, metric="precomputed")
    # An explicit diagonal keeps scikit-learn from inserting one, which would unsort the rows.
    graph = graph + graph.T + sparse.eye(point_count) * 1e-9
    return np.asarray(dbscan.fit_predict(sort_graph_by_row_values(graph, warn_when_not_sorted=False)))


def _run_hdbscan(distances: sparse.csr_matrix) -> Indices:
    try:
        import hdbscan  # slow to import, and rarely selected
    except ModuleNotFoundError:
        # The package has no wheel for Linux ARM. On a sparse graph, scikit-learn counts `min_samples` the same way.
        model = HDBSCAN(MIN_CORE_ARTICLES, min_samples=1, metric="precomputed", copy=True)
    else:
        model = hdbscan.HDBSCAN(MIN_CORE_ARTICLES, min_samples=1, metric="precomputed")
    return np.asarray(model.fit_predict(distances))
