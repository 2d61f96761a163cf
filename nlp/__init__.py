"""Text to `Document`: paragraphs, sentences, tokens, entities and attributions."""

import os

from nlp.document import Document

# By default these libraries send telemetry. Set here, since all model code imports this package first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Mirrors set this very high to mean no timeout, but httpcore2's connect raises OverflowError above 24 days.
_MAX_HUB_TIMEOUT_SECONDS = 86_400
for _name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
    if (_value := os.environ.get(_name, "")).isdecimal():
        os.environ[_name] = str(min(int(_value), _MAX_HUB_TIMEOUT_SECONDS))

__all__ = ["Document", "analyze_text"]


def analyze_text(text: str, title: str = "") -> Document:
    """Analyse an article with the shipped weights, which are loaded on the first call."""
    from nlp.analyzer import load_analyzer  # imports numpy and onnxruntime, which the web process must not load

    return load_analyzer().analyze_text(text, title)
