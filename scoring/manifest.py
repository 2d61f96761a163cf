"""The manifests of the shipped weights, and the model versions derived from them. Imports no model library."""

import hashlib
import json
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from nlp.hub import REVISIONS, VISION_REPOSITORY
from nlp.manifest import WEIGHTS_DIRECTORY, get_version, hash_weights

WEIGHTS = Path(__file__).with_name("weights")
IMAGE_WEIGHTS = WEIGHTS / "images"
LEXICONS_PATH = Path(__file__).parent / "text/features/lexicons.toml"
MANIFEST_FILENAME = "manifest.json"

# Increment when a code change alters that scorer's output, so that stored results are recomputed.
TEXT_CODE_REVISION = 2
IMAGE_CODE_REVISION = 1


def get_analysis_directory(weights: Path) -> Path:
    """Return the directory of the analysis weights that the scoring weights in `weights` were fitted on."""
    return WEIGHTS_DIRECTORY if weights.resolve() == WEIGHTS.resolve() else weights / "analysis"


@cache
def load_manifest(directory: Path = WEIGHTS) -> dict[str, Any]:
    """Return the fields of the manifest in `directory`, and the computed `version`."""
    return read_manifest(directory) | {"version": compute_version(directory)}


def read_manifest(directory: Path) -> dict[str, Any]:
    return dict(json.loads((directory / MANIFEST_FILENAME).read_text(encoding="utf-8")))


def write_manifest(directory: Path, kind: Literal["text", "image"], **metadata: object) -> str:
    """Record the hash of the files in `directory` with `metadata`, and return the model version."""
    manifest = {"kind": kind, "weights_sha256": hash_weights(directory), **metadata}
    (directory / MANIFEST_FILENAME).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return compute_version(directory)


def compute_version(directory: Path) -> str:
    """Hash every input that determines the model's output. The manifest's hash represents the large files."""
    manifest = read_manifest(directory)
    inputs: list[object]
    if manifest["kind"] == "image":
        analysis_version = get_version(get_analysis_directory(directory.parent))
        inputs = [IMAGE_CODE_REVISION, VISION_REPOSITORY, REVISIONS[VISION_REPOSITORY], analysis_version]
    else:
        inputs = [TEXT_CODE_REVISION, read_lexicons(), get_version(get_analysis_directory(directory))]
    digest = hashlib.sha256(json.dumps([manifest["weights_sha256"], *inputs]).encode()).hexdigest()
    return f"{manifest['kind']}-{digest[:8]}"


def read_lexicons() -> dict[str, list[str]]:
    """Return each lexicon's words, sorted so that reformatting the file does not change the model version."""
    lexicons = tomllib.loads(LEXICONS_PATH.read_text(encoding="utf-8"))
    return {name: sorted(words.split()) for name, words in lexicons.items()}


def get_model_version() -> str:
    return str(load_manifest()["version"])
