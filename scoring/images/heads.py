"""The image scorer's trained layers: three gates, which pass positive logits, and the technique classifier."""

from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from scoring.images.result import IMAGE_TECHNIQUES, DetectedTechnique
from scoring.images.text_features import TEXT_FEATURE_COUNT

IMAGE_FEATURE_COUNT = 768
_FILENAME = "heads.safetensors"
# The gates' tensor name prefixes in the weights file.
_STORED_NAMES = {"early_exit_gate": "worth_studying", "ocr_gate": "worth_reading", "message_gate": "has_message"}


class Heads(nn.Module):
    thresholds: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.early_exit_gate = nn.Linear(IMAGE_FEATURE_COUNT, 1)
        self.ocr_gate = nn.Linear(2 * IMAGE_FEATURE_COUNT, 1)
        self.message_gate = nn.Linear(2 * IMAGE_FEATURE_COUNT + TEXT_FEATURE_COUNT, 1)
        self.techniques = nn.Linear(IMAGE_FEATURE_COUNT + TEXT_FEATURE_COUNT, len(IMAGE_TECHNIQUES))
        self.register_buffer("thresholds", torch.zeros(len(IMAGE_TECHNIQUES)))
        self.requires_grad_(False)

    def detect_techniques(self, image_features: torch.Tensor, text_features: torch.Tensor) -> list[DetectedTechnique]:
        """`image_features` is the early-layer features concatenated with the image embedding."""
        features = torch.cat([image_features, text_features])
        if not text_features.any() or self.message_gate(features) <= 0:
            return []
        probabilities = self.techniques(features[IMAGE_FEATURE_COUNT:]).sigmoid().tolist()
        rows = zip(IMAGE_TECHNIQUES, probabilities, self.thresholds.tolist(), strict=True)
        detected = [
            DetectedTechnique(name, round(probability, 3))
            for name, probability, threshold in rows
            if probability >= threshold
        ]
        return sorted(detected, key=lambda technique: -technique.confidence)

    def save(self, directory: Path) -> None:
        save_file({_get_stored_key(key): tensor for key, tensor in self.state_dict().items()}, directory / _FILENAME)
        (directory / _FILENAME).chmod(0o644)

    @classmethod
    def load(cls, directory: Path) -> Self:
        heads = cls()
        tensors = load_file(directory / _FILENAME)
        heads.load_state_dict({key: tensors[_get_stored_key(key)] for key in heads.state_dict()})
        return heads


def _get_stored_key(key: str) -> str:
    layer, separator, parameter = key.partition(".")
    return _STORED_NAMES.get(layer, layer) + separator + parameter
