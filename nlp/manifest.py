"""The shipped analysis weights and what is recorded about them. Cheap to import."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")
MANIFEST_FILE = "manifest.json"
THRESHOLDS_FILE = "thresholds.json"
CODE_REVISION = 2
"""Increment when a change to this package changes a `Document`. The golden-output test detects such a change."""


@cache
def read_manifest(directory: Path = WEIGHTS_DIRECTORY) -> dict[str, Any]:
    return dict(json.loads((directory / MANIFEST_FILE).read_text(encoding="utf-8")))


def get_version(directory: Path = WEIGHTS_DIRECTORY) -> str:
    """Return the identifier of the analysis output: the hash of the weights directory, and the code revision."""
    return f"analysis-{read_manifest(directory)['digest']}.{CODE_REVISION}"


@cache
def get_named_techniques(directory: Path = WEIGHTS_DIRECTORY) -> list[str]:
    """Return the techniques that a span can have with `is_named` set."""
    return list(json.loads((directory / THRESHOLDS_FILE).read_text(encoding="utf-8"))["naming"])


def hash_weights(directory: Path) -> str:
    """Return the SHA-256 of the files in `directory` other than the manifest, concatenated in name order."""
    paths = sorted(path for path in directory.iterdir() if path.is_file() and path.name != MANIFEST_FILE)
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def compute_digest(directory: Path) -> str:
    return hash_weights(directory)[:8]


def write_manifest(directory: Path, metadata: dict[str, Any]) -> None:
    content = {**metadata, "digest": compute_digest(directory)}
    (directory / MANIFEST_FILE).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    read_manifest.cache_clear()
    get_named_techniques.cache_clear()
