import shutil
import subprocess
import sys

import pytest

from nlp import hub
from nlp import manifest as analysis_manifest
from nlp.manifest import WEIGHTS_DIRECTORY
from scoring import manifest
from scoring.images.result import get_image_model_version
from scoring.manifest import (
    IMAGE_WEIGHTS,
    WEIGHTS,
    compute_version,
    get_analysis_directory,
    hash_weights,
    read_manifest,
    write_manifest,
)


@pytest.fixture
def weights(tmp_path, monkeypatch):
    """An editable copy of the weights and lexicons, without the large ONNX files."""
    monkeypatch.setattr(manifest, "LEXICONS_PATH", manifest.LEXICONS_PATH.copy_into(tmp_path))
    directory = shutil.copytree(WEIGHTS, tmp_path / "weights")
    shutil.copytree(WEIGHTS_DIRECTORY, get_analysis_directory(directory), ignore=shutil.ignore_patterns("*.onnx"))
    return directory


def compute_versions(weights):
    return {compute_version(weights), compute_version(weights / "images")}


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("directory", [WEIGHTS, IMAGE_WEIGHTS], ids=["text", "image"])
def test_manifest_hash_matches_shipped_files(directory):
    assert read_manifest(directory)["weights_sha256"] == hash_weights(directory)


@pytest.mark.parametrize("directory", [WEIGHTS, IMAGE_WEIGHTS], ids=["text", "image"])
def test_models_were_fitted_on_shipped_analysis_weights(directory):
    assert read_manifest(directory)["analysis_digest"] == analysis_manifest.read_manifest()["digest"]


def test_versions_do_not_read_onnx_file(weights):
    assert compute_versions(weights) == {manifest.get_model_version(), get_image_model_version()}


def test_versions_import_no_model_library():
    script = (
        "import sys; from scoring.images.result import get_image_model_version; get_image_model_version();"
        "print(sorted({'numpy', 'torch', 'huggingface_hub'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_new_analysis_weights_change_both_versions(weights):
    original_versions = compute_versions(weights)
    analysis_manifest.write_manifest(get_analysis_directory(weights), {})  # The copy lacks the ONNX files.
    assert compute_versions(weights).isdisjoint(original_versions)


def test_analysis_code_revision_changes_both_versions(weights, monkeypatch):
    original_versions = compute_versions(weights)
    monkeypatch.setattr(analysis_manifest, "CODE_REVISION", analysis_manifest.CODE_REVISION + 1)
    assert compute_versions(weights).isdisjoint(original_versions)


def test_editing_lexicons_changes_only_text_version(weights):
    original_versions = compute_versions(weights)
    replace_text(manifest.LEXICONS_PATH, "monday ", "")
    assert compute_versions(weights) & original_versions == {compute_version(weights / "images")}


def test_reformatting_lexicons_preserves_versions(weights):
    original_versions = compute_versions(weights)
    replace_text(manifest.LEXICONS_PATH, "monday tuesday", "tuesday  monday")
    assert compute_versions(weights) == original_versions


@pytest.mark.parametrize(("kind", "path"), [("text", "article.npz"), ("image", "images/heads.safetensors")])
def test_new_weights_change_version(weights, kind, path):
    directory = (weights / path).parent
    original_version = write_manifest(directory, kind)
    (weights / path).write_bytes(b"retrained")
    assert write_manifest(directory, kind) != original_version


def test_text_code_revision_changes_only_text_version(weights, monkeypatch):
    original_versions = compute_versions(weights)
    monkeypatch.setattr(manifest, "TEXT_CODE_REVISION", manifest.TEXT_CODE_REVISION + 1)
    assert compute_versions(weights) & original_versions == {compute_version(weights / "images")}


def test_image_code_revision_changes_only_image_version(weights, monkeypatch):
    original_versions = compute_versions(weights)
    monkeypatch.setattr(manifest, "IMAGE_CODE_REVISION", manifest.IMAGE_CODE_REVISION + 1)
    assert compute_versions(weights) & original_versions == {compute_version(weights)}


def test_base_model_revision_changes_only_image_version(weights, monkeypatch):
    original_versions = compute_versions(weights)
    monkeypatch.setitem(hub.REVISIONS, hub.VISION_REPOSITORY, "0" * 40)
    assert compute_versions(weights) & original_versions == {compute_version(weights)}
