"""Fails when a scorer's output changes and its model version does not.

After an intended change, increment the code revision in scoring/manifest.py if the version is unchanged, and run
`python -m tests.scoring.test_golden_outputs` to record the new outputs.
"""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
from PIL import Image

from scoring.images.result import Device, get_image_model_version
from scoring.images.scorer import load_image_scorer
from scoring.manifest import get_model_version
from scoring.text.scorer import analyze_and_assess

GOLDEN_DIRECTORY = Path(__file__).with_name("golden")
TOLERANCE = 0.03
"""Absolute, for every float: int8 and bfloat16 kernels differ between CPUs."""
MIN_SPAN_CONFIDENCE = 0.6
"""Less confident spans are not compared, because numerical noise can add, drop or resize them."""


def compute_text_outputs():
    outputs = {}
    for name, article in json.loads((GOLDEN_DIRECTORY / "articles.json").read_text(encoding="utf-8")).items():
        _, assessment = analyze_and_assess(article["text"], article["title"])
        outputs[name] = {
            "score": assessment.score,
            "reason": assessment.reason,
            "is_leisure": assessment.is_leisure,
            "quotes": assessment.quotes,
            "sentences": [(sentence.start, sentence.end, sentence.score) for sentence in assessment.sentences],
            "spans": select_confident_spans(assessment.spans),
            "headline_spans": select_confident_spans(assessment.headline_spans),
            "effects": {influence.family: influence.effect for influence in assessment.influences},
        }
    return outputs


def select_confident_spans(spans):
    return [span[:5] for span in spans if span.confidence >= MIN_SPAN_CONFIDENCE]


def compute_image_outputs():
    paths = sorted(GOLDEN_DIRECTORY.glob("*.webp"))
    results = load_image_scorer(Device.CPU, None).score_images(Image.open(path).convert("RGB") for path in paths)
    # The order of techniques with similar confidences is not stable, so they are keyed by name.
    return {
        path.stem: asdict(result) | {"techniques": dict(result.techniques)}
        for path, result in zip(paths, results, strict=True)
    }


def flatten_values(value, path=""):
    """Return each scalar by its path, because `pytest.approx` does not support nested containers."""
    if not isinstance(value, dict | list | tuple):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {key: leaf for name, item in items for key, leaf in flatten_values(item, f"{path}/{name}").items()}


def read_golden_file(kind):
    return json.loads((GOLDEN_DIRECTORY / f"{kind}.json").read_text(encoding="utf-8"))


def approximate_outputs(outputs):
    return pytest.approx(flatten_values(outputs), abs=TOLERANCE)


def assert_matches_golden_file(kind, version, outputs):
    golden = read_golden_file(kind)
    assert outputs
    assert version == golden["version"], f"The {kind} model version changed: record the golden outputs again."
    assert flatten_values(outputs) == approximate_outputs(golden["outputs"]), (
        f"The output of {version} changed: increment {kind.upper()}_CODE_REVISION in scoring/manifest.py."
    )


def record_golden_file(kind, version, outputs):
    path = GOLDEN_DIRECTORY / f"{kind}.json"
    if path.exists() and read_golden_file(kind)["version"] == version:
        # Recording must not hide a changed output under an unchanged version.
        assert_matches_golden_file(kind, version, outputs)
    else:
        path.write_text(json.dumps({"version": version, "outputs": outputs}, indent=1) + "\n", encoding="utf-8")


def test_text_output_matches_version():
    assert_matches_golden_file("text", get_model_version(), compute_text_outputs())


def test_image_output_matches_version(base_models):
    assert_matches_golden_file("image", get_image_model_version(), compute_image_outputs())


def test_changed_output_fails_comparison(monkeypatch):
    monkeypatch.setattr("scoring.text.features.ngrams.NGRAM_SIZES", (3,))
    with pytest.raises(AssertionError, match="increment TEXT_CODE_REVISION"):
        assert_matches_golden_file("text", get_model_version(), compute_text_outputs())


if __name__ == "__main__":
    record_golden_file("text", get_model_version(), compute_text_outputs())
    record_golden_file("image", get_image_model_version(), compute_image_outputs())
