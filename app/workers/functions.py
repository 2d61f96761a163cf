"""The functions that workers execute. Each imports its libraries locally, so that the caller loads none of them."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import repeat, tee
from pathlib import Path
from typing import NamedTuple, Self

from PIL.Image import Image

from app.errors import OperatorError
from app.settings import Settings
from clustering.article import Algorithm, Article
from ingest.article import Content
from ingest.images import ImageError, compute_fingerprint, create_thumbnail, decode_image
from ingest.outlets import Extractor
from nlp.document import Document
from nlp.hub import ModelUnavailableError, get_hub_files
from scoring.images.result import (
    BASE_MODEL,
    BASE_MODEL_FILES,
    Device,
    DeviceError,
    ImageResult,
    get_image_model_version,
    is_installed,
)
from scoring.text.assessment import Assessment

CLUSTERING_TIMEOUT_SECONDS = 3600
DOWNLOAD_TIMEOUT_SECONDS = 1800
IMAGE_TIMEOUT_SECONDS = 300
IMAGES_EXTRA_MISSING = "Slantwise was installed without its `images` extra"


class ImageScorerConfig(NamedTuple):
    device: Device
    models_dir: Path | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        return cls(settings.device, settings.models_dir)


class ScoredText(NamedTuple):
    document: Document | None
    """None for a text that is not English."""
    assessment: Assessment


@dataclass(frozen=True)
class ProcessedImage:
    thumbnail: bytes
    fingerprint: bytes
    finding: ImageResult | None = None


def extract_page(body: bytes, url: str | None, content_type: str | None, extractor: Extractor) -> Content:
    from ingest.extraction.page import extract_content

    return extract_content(body, url, content_type, extractor)


def score_text(text: str, title: str, document: Document | None = None) -> ScoredText:
    """`document` is the stored analysis of this text, if that is current, which saves running the encoder."""
    from scoring.text.scorer import analyze_and_assess, load_scorer

    if document:
        return ScoredText(document, load_scorer().assess_document(document, text, title))
    return ScoredText(*analyze_and_assess(text, title))


def find_originals(articles: Sequence[Article]) -> list[int | None]:
    from clustering.copies import find_copies

    return find_copies(articles)


def check_embedder(models_dir: Path | None) -> None:
    from nlp.embeddings import get_model_files

    with _translate_model_errors():
        get_model_files(models_dir)


def embed_text(text: str, models_dir: Path | None) -> bytes:
    from nlp.embeddings import embed_to_bytes

    return embed_to_bytes(text, models_dir)


def find_nearest_event(opening: str, centroids: bytes, models_dir: Path | None) -> tuple[int, float] | None:
    from clustering.stories import find_nearest_centroid

    return find_nearest_centroid(embed_text(opening, models_dir), centroids)


def group_events(
    articles: Sequence[Article], copy_of: Sequence[int | None], algorithm: Algorithm
) -> list[dict[int, float]]:
    from clustering.events import ClusteringConfig, find_events

    return find_events(articles, copy_of, ClusteringConfig(algorithm))


def link_stories(
    events: Sequence[tuple[datetime, bytes]], vectors: Mapping[int, Sequence[bytes]]
) -> dict[int, tuple[bytes, int | None]]:
    """`events` are start times and centroids. For each index in `vectors`, return its new centroid and predecessor."""
    from clustering.stories import EventCentroid, compute_centroid, find_earlier_events

    centroids = {index: compute_centroid(embeddings) for index, embeddings in vectors.items()}
    candidates = [
        EventCentroid(start, centroids.get(index, centroid)) for index, (start, centroid) in enumerate(events)
    ]
    earlier_indexes = find_earlier_events([candidates[index] for index in centroids], candidates)
    return dict(zip(centroids, zip(centroids.values(), earlier_indexes, strict=True), strict=True))


def check_image_scorer(config: ImageScorerConfig) -> str:
    """Return the model version and its device. Raises OperatorError if images cannot be scored."""
    if not is_installed():
        raise OperatorError(IMAGES_EXTRA_MISSING)
    with _translate_model_errors():
        get_hub_files(BASE_MODEL, BASE_MODEL_FILES, config.models_dir)
    try:
        from scoring.images.scorer import load_image_scorer

        return f"{get_image_model_version()} on {load_image_scorer(*config).device}"
    except DeviceError as error:
        raise OperatorError(f"SLANTWISE_DEVICE is {config.device}, but {error}") from error
    except Exception as error:  # otherwise it would be recorded as a failure of every image
        raise OperatorError(f"its model does not load: {error}") from error


def process_images(files: Sequence[bytes], config: ImageScorerConfig | None) -> list[ProcessedImage | ImageError]:
    """Without `config`, nothing is scored."""
    with ThreadPoolExecutor(2) as decoders:  # decoding overlaps with inference
        prepared, for_scoring = tee(decoders.map(_prepare_image, files))
        results: Iterator[ImageResult | None] = repeat(None)
        if config:
            from scoring.images.scorer import load_image_scorer

            results = iter(load_image_scorer(*config).score_images(image for _, image in for_scoring if image))
        return [
            replace(outcome, finding=next(results)) if isinstance(outcome, ProcessedImage) else outcome
            for outcome, _ in prepared
        ]


def _prepare_image(file: bytes) -> tuple[ProcessedImage | ImageError, Image | None]:
    try:
        image = decode_image(file)
    except ImageError as error:
        return error, None
    return ProcessedImage(create_thumbnail(image), compute_fingerprint(image)), image


@contextmanager
def _translate_model_errors() -> Iterator[None]:
    try:
        yield
    except ModelUnavailableError as error:
        raise OperatorError(f"{error}; SLANTWISE_MODELS_DIR can name a directory that contains the model") from error
