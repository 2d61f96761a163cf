"""Extracts text from an image with OCR."""

import re

import numpy as np
from PIL.Image import Image
from rapidocr import RapidOCR

_OPTIONS = {
    "Global.log_level": "critical",
    "Global.use_cls": False,  # Skip orientation detection: images are upright.
    "Det.limit_type": "max",  # The default upscales small images, which is slower and detects no more text.
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
}
# Textures are often misrecognised as a single letter or a Chinese character.
_WORD_PATTERN = re.compile(r"[A-Za-z0-9]{2}|^[AI]$")


class OcrReader:
    def __init__(self) -> None:
        self._ocr = RapidOCR(params=_OPTIONS)

    def read_text(self, image: Image) -> str:
        """Return the lines of text in `image`, from top to bottom."""
        # Pass an array, in OpenCV's BGR order: rapidocr downloads any URL that it is given.
        lines = getattr(self._ocr(np.asarray(image)[:, :, ::-1]), "txts", None) or ()
        return "\n".join(line.strip() for line in lines if _WORD_PATTERN.search(line))
