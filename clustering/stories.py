"""Links an event to the earlier event whose story it continues."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MIN_CONTINUATION_SIMILARITY = 0.72
MIN_NEAREST_SIMILARITY = 0.5
MIN_START_GAP = timedelta(hours=12)
"""An event that started less than this before another is concurrent with it, not its predecessor."""


class EventCentroid(NamedTuple):
    start_time: datetime
    centroid: bytes


def compute_centroid(embeddings: Sequence[bytes]) -> bytes:
    mean = _decode_embeddings(embeddings).mean(axis=0)
    return bytes((mean / np.linalg.norm(mean)).astype(np.float16).tobytes())


def find_earlier_events(events: Sequence[EventCentroid], candidates: Sequence[EventCentroid]) -> list[int | None]:
    """Return, for each event, the index of the candidate that it continues, or None."""
    if not events or not candidates:
        return [None] * len(events)
    centroids = _decode_embeddings([candidate.centroid for candidate in candidates])
    start_times = np.array([candidate.start_time.timestamp() for candidate in candidates])
    earlier_indices = []
    for event, centroid in zip(events, _decode_embeddings([event.centroid for event in events]), strict=True):
        similarity = centroids @ centroid * (start_times <= (event.start_time - MIN_START_GAP).timestamp())
        earlier_indices.append(int(similarity.argmax()) if similarity.max() >= MIN_CONTINUATION_SIMILARITY else None)
    return earlier_indices


def find_nearest_centroid(embedding: bytes, centroids: bytes) -> tuple[int, float] | None:
    """Return the index and cosine of the nearest of the concatenated `centroids`, or None if none is near."""
    similarity = (
        np.frombuffer(centroids, np.float16).astype(np.float32).reshape(-1, len(embedding) // 2)
        @ _decode_embeddings([embedding])[0]
    )
    best_index = int(similarity.argmax())
    return (
        (best_index, round(float(similarity[best_index]), 3))
        if similarity[best_index] >= MIN_NEAREST_SIMILARITY
        else None
    )


def _decode_embeddings(embeddings: Sequence[bytes]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(embeddings), np.float16).reshape(len(embeddings), -1).astype(np.float32)
