"""Training of the article model on a minimal synthetic corpus, over the shipped analysis weights."""

import shutil

import numpy as np
import pytest

from nlp.manifest import WEIGHTS_DIRECTORY, hash_weights
from scoring.manifest import WEIGHTS, read_manifest
from scoring.text.scorer import analyze_and_assess
from tests.support.news import BRIDGE, BRIDGE_OPINION, BRIDGE_RANT, DEMO, FLOOD_RANT
from tests.support.processes import run_command
from tests.training.test_text_data import write_jsonl
from training import corpora, train
from training.article_model import fit_ordinal_weights
from training.text.config import TrainingConfig

RANTS = (BRIDGE_RANT, BRIDGE_OPINION, FLOOD_RANT)


@pytest.fixture
def small_corpus(tmp_path, monkeypatch):
    """The encoder's training has its own test, so here it is replaced by a copy of the shipped weights."""
    monkeypatch.setattr(train, "train_analyzer", lambda _, directory, __: shutil.copytree(WEIGHTS_DIRECTORY, directory))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    rows = [{**row, "slant": 3 * (row in RANTS), "genre": "news", "corpus": "days/2019-11-18"} for row in DEMO[:10]]
    write_jsonl(tmp_path / "corpus/rated/train.jsonl.gz", rows * 2)
    day = [*DEMO, {**DEMO[-1], "url": "https://courier.example/sport/moths"}]
    write_jsonl(tmp_path / "corpus" / corpora.REAL_DAY, day)
    return tmp_path / "corpus"


def test_trained_weights_score_a_rant_above_a_report(small_corpus, tmp_path):
    weights = tmp_path / "weights"
    train.train_all_models(small_corpus, weights, TrainingConfig())
    report, rant = (analyze_and_assess(story["text"], story["title"], weights)[1] for story in (BRIDGE, BRIDGE_RANT))
    assert report.score < 0.25
    assert rant.score > 0.5
    assert read_manifest(weights)["training_data"]["Model-labelled articles"] == 20


def test_failure_after_the_encoder_is_trained_writes_nothing(small_corpus, tmp_path):
    (small_corpus / "rated/train.jsonl.gz").unlink()
    with pytest.raises(FileNotFoundError):
        train.train_all_models(small_corpus, tmp_path / "weights", TrainingConfig())
    assert not (tmp_path / "weights").exists()


def test_train_refuses_to_replace_shipped_weights_from_an_incomplete_corpus(tmp_path):
    original_hash = hash_weights(WEIGHTS)
    result = run_command("train", tmp_path)
    assert result.returncode == 1
    assert "memes/train.jsonl" in result.stderr
    assert "--out" in result.stderr
    assert hash_weights(WEIGHTS) == original_hash


def test_signal_that_predicts_lower_ratings_gets_zero_weight():
    ratings = np.linspace(0, 3, 50)
    weights = fit_ordinal_weights(np.column_stack([ratings - 1.5, 1.5 - ratings]), ratings)
    assert weights[0] > 1
    assert weights[1] == 0


def test_qprop_rows_are_read_with_their_labels(tmp_path):
    (tmp_path / "articles").mkdir()
    rows = (["Text", *[""] * 9, "outlet", "", "", "", label] for label in ("1", "-1"))
    (tmp_path / "articles/qprop.train.tsv").write_text("".join("\t".join(cells) + "\n" for cells in rows))
    assert [article.label for article in corpora.read_outlet_articles(tmp_path, "train")] == [
        "propaganda",
        "mainstream",
    ]


def test_restricted_corpora_are_never_fitted_on(tmp_path):
    rows = [{**BRIDGE, "outlet_class": "mainstream", "corpus": name} for name in ("ppn", "recovery", "allsides")]
    write_jsonl(tmp_path / "articles/outlets.train.jsonl.gz", rows)
    assert len(corpora.read_outlet_articles(tmp_path, "train")) == 1
