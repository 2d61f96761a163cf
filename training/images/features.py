"""Extracts features from corpus images with the frozen production models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import torch
from joblib import Memory
from PIL.Image import Image
from platformdirs import user_cache_path

from nlp.analyzer import load_analyzer
from nlp.hub import REVISIONS, VISION_REPOSITORY
from scoring.images.devices import choose_device
from scoring.images.ocr import OcrReader
from scoring.images.result import IMAGE_TECHNIQUES, Device
from scoring.images.text_features import extract_text_features
from scoring.images.vision_encoder import EARLY_LAYER_COUNT, VisionEncoder
from scoring.manifest import IMAGE_CODE_REVISION, get_analysis_directory
from training.corpora import LabelledImage
from training.images.augmentation import Augmentation, augment_image

_ENCODER_CONFIG = (EARLY_LAYER_COUNT, IMAGE_CODE_REVISION, REVISIONS[VISION_REPOSITORY])
_cache_on_disk = Memory(user_cache_path("slantwise") / "images", verbose=0).cache


@dataclass(frozen=True)
class Features:
    """Each field has one row per image and augmentation."""

    early_features: torch.Tensor
    embeddings: torch.Tensor
    text_features: torch.Tensor
    labels: torch.Tensor
    names: list[str]

    @classmethod
    def from_images(
        cls, images: Sequence[LabelledImage], augmentations: Sequence[Augmentation], weights: Path, use_ocr: bool = True
    ) -> Self:
        rows: list[Any] = [
            (image, *_encode_image(augment_image(image, augmentation), _ENCODER_CONFIG))
            for augmentation in augmentations
            for image in images
        ]
        model = load_analyzer(get_analysis_directory(weights))
        return cls(
            torch.stack([torch.from_numpy(early) for _, early, _, _ in rows]),
            torch.stack([torch.from_numpy(vector) for _, _, vector, _ in rows]),
            torch.stack(
                [extract_text_features(ocr_text if use_ocr else image.text, model) for image, _, _, ocr_text in rows]
            ),
            build_label_matrix([image.techniques for image, *_ in rows]),
            [image.path.name for image, *_ in rows],
        )


def build_label_matrix(techniques: Sequence[Sequence[str]]) -> torch.Tensor:
    return torch.tensor([[name in labels for name in IMAGE_TECHNIQUES] for labels in techniques], dtype=torch.float32)


@_cache_on_disk  # type: ignore[untyped-decorator]
def _encode_image(image: Image, encoder_config: tuple[int, int, str]) -> tuple[object, object, str]:
    """`encoder_config` is used only in the cache key."""
    vision_encoder, reader = load_frozen_models()
    with torch.inference_mode():
        states, early_features = vision_encoder.encode_early_layers([image])
        return (
            early_features[0].numpy(),
            vision_encoder.encode_remaining_layers(states)[0].numpy(),
            reader.read_text(image),
        )


@cache
def load_frozen_models() -> tuple[VisionEncoder, OcrReader]:
    return VisionEncoder.load(choose_device(Device.AUTO), None), OcrReader()
