"""Average linkage on a sparse graph. The implementations in SciPy and scikit-learn need all pairs for an exact mean."""

import numpy as np

from clustering.neighbours import deduplicate_pairs
from clustering.similarity import Indices, Points


def cluster_by_average_linkage(points: Points, pairs: Indices, threshold: float) -> Indices:
    """Merge adjacent clusters while their mean similarity is at least `threshold`. Return labels from 0."""
    labels = np.arange(len(points))
    active_labels = labels.copy()  # the label that each active point represents
    while len(pairs):
        similarity = points.compute_similarity(pairs)
        # A mean cannot exceed its largest term, so edges below the threshold can be dropped.
        pairs = pairs[np.argsort(-similarity, kind="stable")[: (similarity >= threshold).sum()]]
        if not len(pairs):
            break
        active, first_occurrence = np.unique(pairs, return_index=True)
        best_edge = np.zeros(len(points), int)
        best_edge[active] = first_occurrence // 2
        kept, merged = pairs[(best_edge[pairs] == np.arange(len(pairs))[:, None]).all(axis=1)].T
        labels[active_labels[merged]] = active_labels[kept]

        remaining = np.setdiff1d(active, merged)
        groups = np.full(len(points), -1)
        groups[remaining] = np.arange(len(remaining))
        groups[merged] = groups[kept]
        points, pairs, active_labels = (
            points.average_by_label(groups),
            deduplicate_pairs(groups[pairs]),
            active_labels[remaining],
        )
    while (labels[labels] != labels).any():
        labels = labels[labels]
    return np.unique(labels, return_inverse=True)[1]
