"""Lower bounds on the measured metrics, to detect quality regressions."""

from functools import partial

import pytest

from clustering.events import ClusteringConfig
from scoring.images.result import Device
from scoring.images.scorer import load_image_scorer
from scoring.manifest import WEIGHTS
from tests.training.test_text_data import write_jsonl
from training import corpora
from training.baselines.sentence_features import WORDNET
from training.evaluation import articles, ensemble
from training.evaluation.assessments import score_articles
from training.evaluation.events import EventDataset, compute_copy_recall
from training.evaluation.extraction import compute_extraction_metrics
from training.evaluation.images import compute_end_to_end_metrics
from training.images.augmentation import Augmentation, augment_image
from training.rated import read_rated_articles

score_with_shipped_weights = partial(score_articles, weights=WEIGHTS)


def test_extraction(corpus):
    metrics = compute_extraction_metrics(corpus)
    assert min(metrics["Body F1, zyte"], metrics["Body F1, fundus"]) >= 0.96
    assert min(metrics["Title exactly right, fundus"], metrics["Time right to the minute, fundus"]) >= 0.85


def test_article_score_on_model_labelled_dev(corpus):
    metrics = articles.compute_rating_metrics(read_rated_articles(corpus, "dev"), score_with_shipped_weights)
    assert metrics["Spearman"].value >= 0.58
    assert metrics["Spearman, news only"].value >= 0.505
    assert metrics["pairs within an event in the right order"].value >= 0.78
    assert metrics["slanted shown as Plain"].value <= 0.18
    assert metrics["straight shown as Mixed or above"].value <= 0.09


def test_article_score_on_peoples_labels(corpus):
    sample = corpora.read_hyperpartisan_articles(corpus)[::5]
    assert articles.compute_hyperpartisan_metrics(sample, score_with_shipped_weights)["Hyperpartisan AUC"].value >= 0.84


@pytest.mark.parametrize(("name", "minimum_f1"), [("ecbplus", 0.87), ("groundnews", 0.835)])
def test_events(corpus, base_models, name, minimum_f1):
    assert EventDataset.load(corpus / "events" / f"{name}.jsonl.gz").compute_f1(ClusteringConfig()) >= minimum_f1


def test_images_on_dev(corpus, base_models):
    metrics = compute_end_to_end_metrics(corpora.read_images(corpus, "memes", "dev"), [], WEIGHTS)
    assert metrics["Micro F1, memes as they are"].value >= 0.58


def test_reshaped_photos_with_logos_rarely_get_techniques(corpus, base_models):
    photos = corpora.read_images(corpus, "photos", "test")[:30]
    results = load_image_scorer(Device.CPU, None).score_images(
        augment_image(photo, Augmentation.LOGO) for photo in photos
    )
    assert len(results) == 30
    assert sum(bool(result.techniques) for result in results) <= 1


def test_copies(corpus):
    assert compute_copy_recall(corpus) >= 0.98


def test_ensemble_of_the_papers_families_beats_chance_on_a_sample(corpus, base_models, tmp_path):
    if not WORDNET.is_dir():
        pytest.skip("needs WordNet (wordnet-base)")
    for split in ("train", "dev", "test"):
        rows = corpora.read_jsonl(corpus / f"ptc/{split}.jsonl.gz")
        write_jsonl(tmp_path / f"ptc/{split}.jsonl.gz", [row for row in rows if len(row["text"]) < 4000][:12])
    report = ensemble.build_ensemble_report(tmp_path, WEIGHTS)
    for name in (ensemble.ENCODER, "Stack without the encoder", "Stack of all"):
        assert report.rows[name][report.columns.index("Accuracy")] >= 0.6
