"""The image scorer's result types and constants. Importable without the `images` extra."""

from dataclasses import dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from typing import NamedTuple

from nlp.hub import VISION_REPOSITORY
from nlp.techniques import TECHNIQUES
from scoring.manifest import IMAGE_WEIGHTS, load_manifest

IMAGE_TECHNIQUES = (
    *TECHNIQUES,
    "Smears",
    "Glittering generalities (Virtue)",
    "Transfer",
    "Appeal to (Strong) Emotions",
)
SCORING_IS_OFF = "Image scoring is off"
BASE_MODEL = VISION_REPOSITORY
BASE_MODEL_FILES = ("config.json", "model.safetensors")


class Device(StrEnum):
    AUTO = "auto"
    CUDA = "cuda"
    MPS = "mps"
    CPU = "cpu"


class DeviceError(RuntimeError):
    pass


class DetectedTechnique(NamedTuple):
    technique: str
    confidence: float


@dataclass(frozen=True)
class ImageResult:
    """An ordinary photo has no techniques, and usually no `text` because a gate rejects it before OCR."""

    text: str = ""
    techniques: list[DetectedTechnique] = field(default_factory=list)
    """Sorted by descending confidence."""


def get_image_model_version() -> str:
    return str(load_manifest(IMAGE_WEIGHTS)["version"])


def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "safetensors", "torch", "transformers")))
