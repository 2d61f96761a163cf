"""Scores images with a cascade ordered by inference cost. Each step receives only what the previous gate passed."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import torch
from PIL.Image import Image

from nlp.analyzer import load_analyzer
from scoring.images.devices import choose_device, is_out_of_memory
from scoring.images.heads import Heads
from scoring.images.ocr import OcrReader
from scoring.images.result import Device, ImageResult
from scoring.images.text_features import extract_text_features
from scoring.images.vision_encoder import VisionEncoder
from scoring.manifest import IMAGE_WEIGHTS, WEIGHTS, get_analysis_directory


class ImageScorer:
    def __init__(self, vision_encoder: VisionEncoder, weights: Path = WEIGHTS) -> None:
        self._vision_encoder, self._weights = vision_encoder, weights
        self._heads = Heads.load(weights / IMAGE_WEIGHTS.name)
        self.device = vision_encoder.device
        self.batch_size = 4 if self.device.type == "cpu" else 32

    def score_images(self, images: Iterable[Image]) -> list[ImageResult]:
        results, images = list[ImageResult](), iter(images)
        # Not itertools.batched: `batch_size` shrinks during iteration after an out-of-memory error.
        while batch := list(islice(images, self.batch_size)):
            vectors = self.encode_ocr_candidates(batch)
            results += (
                ImageResult() if vector is None else self._classify_image(image, vector)
                for image, vector in zip(batch, vectors, strict=True)
            )
        return results

    def encode_ocr_candidates(self, batch: Sequence[Image]) -> list[torch.Tensor | None]:
        """Return each image's features, or None if a gate rejects it. Halves `batch_size` when out of memory."""
        try:
            return self._encode_batch(batch)
        except RuntimeError as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
        self.batch_size = half = len(batch) // 2
        return self.encode_ocr_candidates(batch[:half]) + self.encode_ocr_candidates(batch[half:])

    @torch.inference_mode()
    def _encode_batch(self, batch: Sequence[Image]) -> list[torch.Tensor | None]:
        states, early_features = self._vision_encoder.encode_early_layers(batch)
        kept_indexes = (self._heads.early_exit_gate(early_features)[:, 0] > 0).nonzero()[:, 0].tolist()
        if not kept_indexes:
            return [None] * len(batch)
        embeddings = self._vision_encoder.encode_remaining_layers(states[kept_indexes])
        encoded = zip(kept_indexes, torch.cat([early_features[kept_indexes], embeddings], 1), strict=True)
        vectors = {index: vector for index, vector in encoded if self._heads.ocr_gate(vector) > 0}
        return list(map(vectors.get, range(len(batch))))

    def _classify_image(self, image: Image, vector: torch.Tensor) -> ImageResult:
        text = self._ocr_reader.read_text(image)
        text_features = extract_text_features(text, load_analyzer(get_analysis_directory(self._weights)))
        return ImageResult(text, self._heads.detect_techniques(vector, text_features))

    @cached_property
    def _ocr_reader(self) -> OcrReader:
        return OcrReader()


@cache
def load_image_scorer(device: Device, models_dir: Path | None) -> ImageScorer:
    return ImageScorer(VisionEncoder.load(choose_device(device), models_dir))
