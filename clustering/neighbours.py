"""Builds the sparse nearest-neighbour graph, whose edges are the pairs to compare in full."""

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.utils import gen_batches

from clustering.similarity import Indices, Points, compute_time_factor

NEIGHBOUR_COUNT = 12
MAX_EXACT_POINTS = 10_000
"""Above this count, neighbours are searched only within overlapping cells, which keeps the cost linear."""
POINTS_PER_CELL = 1000
CELLS_PER_POINT = 3
_ROWS_PER_BATCH = 256


def find_neighbour_pairs(points: Points) -> Indices:
    """Return the unique pairs of each point and its nearest neighbours by embedding and time."""
    return deduplicate_pairs(
        np.concatenate([_find_pairs_in_cell(points, cell) for cell in _partition_into_cells(points)])
    )


def deduplicate_pairs(pairs: Indices) -> Indices:
    keys = np.unique(pairs.min(axis=1) << 32 | pairs.max(axis=1))
    pairs = np.column_stack([keys >> 32, keys & 0xFFFFFFFF])
    return pairs.compress(pairs[:, 0] != pairs[:, 1], axis=0)


def _partition_into_cells(points: Points) -> list[Indices]:
    if len(points) <= MAX_EXACT_POINTS:
        return [np.arange(len(points))]
    kmeans = MiniBatchKMeans(len(points) // POINTS_PER_CELL, random_state=0).fit(points.dense)
    # Assign by cosine: by Euclidean distance, every point would be near the few centroids close to the origin.
    centroids = kmeans.cluster_centers_ / (np.linalg.norm(kmeans.cluster_centers_, axis=1, keepdims=True) + 1e-9)
    nearest = np.argpartition(points.dense @ -centroids.T, CELLS_PER_POINT, axis=1)[:, :CELLS_PER_POINT]
    cells = (np.flatnonzero((nearest == cell).any(axis=1)) for cell in range(len(centroids)))
    return [cell for cell in cells if len(cell)]


def _find_pairs_in_cell(points: Points, cell: Indices) -> Indices:
    dense, days = points.dense[cell], points.days[cell].astype(np.float32)
    neighbour_count = min(NEIGHBOUR_COUNT + 1, len(cell))
    pairs = []
    for rows in gen_batches(len(cell), _ROWS_PER_BATCH):
        similarity = dense[rows] @ dense.T * compute_time_factor(days[rows, None] - days)
        nearest = np.argpartition(similarity, -neighbour_count, axis=1)[:, -neighbour_count:]
        pairs.append(np.column_stack([np.repeat(cell[rows], neighbour_count), cell[nearest.ravel()]]))
    return np.concatenate(pairs)
