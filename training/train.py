"""Rebuilds every shipped text model, and the image heads that read their outputs."""

import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from nlp.manifest import compute_digest
from nlp.tokens import load_common_words
from scoring.manifest import compute_version, get_analysis_directory, write_manifest
from training.article_model import BASE_RATE, fit_article_model
from training.corpora import LabelledArticle, read_day_articles, read_jsonl
from training.labels.reader import LABELS_DIRECTORY
from training.leisure_model import fit_leisure_model
from training.rated import read_extra_rated_articles, read_rated_articles
from training.text.config import TrainingConfig
from training.text.train import train_analyzer

_IMAGE_FILES = ("memes/train.jsonl", "photos/train.jsonl")

log = logging.getLogger(__name__)


def train_all_models(corpus: Path, output_directory: Path, config: TrainingConfig) -> str:
    """Return the new model version. `output_directory` is written only after every model is trained."""
    with TemporaryDirectory() as name:
        directory = Path(name)
        train_analyzer(corpus, get_analysis_directory(directory), config)
        train_article_model(corpus, directory, config.seed)
        if all((corpus / filename).exists() for filename in _IMAGE_FILES):
            from training.images.train import train_image_heads  # Requires the `images` extra.

            train_image_heads(corpus, directory, config.seed)
        install_weights(directory, output_directory)
    return compute_version(output_directory)


def train_article_model(corpus: Path, weights: Path, seed: int) -> str:
    """Fit on the outputs of the analysis weights that belong to `weights`, write there, and return the version."""
    log.info("Fitting the article and leisure models")
    analysis_directory = get_analysis_directory(weights)
    articles = read_rated_articles(corpus, "train") + read_extra_rated_articles(corpus, "train")
    fit_article_model(articles, analysis_directory, seed).save(weights)
    day = read_day_articles(corpus)
    # Political articles from other days are negative examples, so that loaded language is not classified as leisure.
    political = [LabelledArticle(row.source, row.title, row.text, "") for row in articles if not row.is_from_real_day]
    fit_leisure_model(day + political, load_common_words(analysis_directory)).save(weights)
    return write_manifest(
        weights,
        "text",
        analysis_digest=compute_digest(analysis_directory),
        seed=seed,
        base_rate=BASE_RATE,
        training_data={
            "Model-labelled articles": len(articles),
            "Section-labelled articles": len(day),
        },
    )


def find_missing_files(corpus: Path) -> list[str]:
    """Return the files that training can do without, but without which it gives less than the shipped models."""
    labelled = {f"{label['corpus']}.jsonl.gz" for label in read_jsonl(LABELS_DIRECTORY / "rated.train.jsonl.gz")}
    return [filename for filename in (*sorted(labelled), *_IMAGE_FILES) if not (corpus / filename).exists()]


def install_weights(source: Path, destination: Path) -> None:
    """Copy the weights, with the analysis weights to where `get_analysis_directory` finds them."""
    analysis_source = get_analysis_directory(source)
    for path in filter(Path.is_file, source.rglob("*")):
        if path.parent == analysis_source:
            target = get_analysis_directory(destination) / path.name
        else:
            target = destination / path.relative_to(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
