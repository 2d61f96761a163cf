"""The frozen SigLIP vision encoder, split in two to allow an early exit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np
import torch
from PIL import Image
from transformers import SiglipVisionModel
from transformers.utils import logging

from nlp.hub import get_hub_files
from scoring.images.devices import choose_dtype
from scoring.images.result import BASE_MODEL, BASE_MODEL_FILES

EARLY_LAYER_COUNT = 4


class VisionEncoder:
    def __init__(self, model: SiglipVisionModel, device: torch.device) -> None:
        self.device, self._dtype = device, choose_dtype(device)
        self._image_size = cast(int, model.config.image_size)
        self._model = model.requires_grad_(False).train(False).to(device, self._dtype)

    @classmethod
    def load(cls, device: torch.device, models_dir: Path | None) -> Self:
        logging.set_verbosity_error()  # Suppress the warning about the unused text encoder weights.
        logging.disable_progress_bar()
        directory = get_hub_files(BASE_MODEL, BASE_MODEL_FILES, models_dir)[0].parent
        return cls(SiglipVisionModel.from_pretrained(directory), device)

    def encode_early_layers(self, images: Sequence[Image.Image]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the patch states after `EARLY_LAYER_COUNT` layers, and their mean for each image."""
        resized_images = [
            image.resize((self._image_size, self._image_size), Image.Resampling.BICUBIC) for image in images
        ]
        pixels = torch.from_numpy(np.stack(list(map(np.asarray, resized_images)))).to(self.device).permute(0, 3, 1, 2)
        states = self._model.embeddings((pixels / 127.5 - 1).to(self._dtype))
        for layer in self._model.encoder.layers[:EARLY_LAYER_COUNT]:
            states = layer(states, None)
        return states, states.float().mean(dim=1).cpu()

    def encode_remaining_layers(self, states: torch.Tensor) -> torch.Tensor:
        """Return one embedding per image from the `states` of `encode_early_layers`."""
        for layer in self._model.encoder.layers[EARLY_LAYER_COUNT:]:
            states = layer(states, None)
        vectors: torch.Tensor = self._model.head(self._model.post_layernorm(states))
        return vectors.float().cpu()
