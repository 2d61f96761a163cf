"""Rebuilds nlp/weights from the corpora."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from nlp.encoder import Encoder, Predictions
from nlp.manifest import get_version, write_manifest
from nlp.parsing import ParsedText, parse_text
from nlp.tokens import load_common_words
from training.corpora import read_jsonl, read_ptc_articles
from training.evaluation.analysis import Row
from training.labels.reader import read_model_labelled
from training.text.config import TrainingConfig
from training.text.distillation import distil_student
from training.text.examples import Example, read_examples
from training.text.export import export_student
from training.text.pool import read_pool
from training.text.selectors import fit_selectors
from training.text.statements import build_statement_examples
from training.text.supervised import fit_supervised_student
from training.text.thresholds import DevPredictions, fit_thresholds

SELECTOR_POLNEAR_COUNT, SELECTOR_RATED_COUNT = 120, 300

log = logging.getLogger(__name__)


def train_analyzer(corpus_directory: Path, output_directory: Path, config: TrainingConfig | None = None) -> str:
    """Write every analysis model to `output_directory`, only once all are trained, and return their version."""
    config = config or TrainingConfig()
    examples, dev_examples = read_training_examples(corpus_directory, config)
    with TemporaryDirectory() as temporary:
        directory = Path(temporary)
        train_student = distil_student if config.uses_teacher else fit_supervised_student
        student, figures = train_student(examples, dev_examples, directory, config)
        export_student(student, directory)
        fit_decoders(corpus_directory, directory, config.seed)
        write_manifest(directory, describe_training(config, examples) | {"dev_figures": figures})
        output_directory.mkdir(parents=True, exist_ok=True)
        for path in directory.iterdir():
            shutil.copyfile(path, output_directory / path.name)
    return get_version(output_directory)


def read_training_examples(corpus_directory: Path, config: TrainingConfig) -> tuple[list[Example], list[Example]]:
    """Return the examples to fit on, labelled or not, and the dev examples."""
    labelled, dev = (read_examples(corpus_directory, split, config.seed) for split in ("train", "dev"))
    statements = build_statement_examples(labelled, config.statement_count, config.seed)
    return labelled + statements + read_pool(corpus_directory, labelled, dev), dev


def fit_decoders(corpus_directory: Path, directory: Path, seed: int) -> None:
    """Fit the selectors and the thresholds to the exported encoder in `directory`, and write them there."""
    encoder, common_words = Encoder(directory), load_common_words(directory)

    def predict_text[T](gold: T, text: str, title: str = "") -> tuple[T, ParsedText, Predictions]:
        parsed = parse_text(text, title, common_words)
        return gold, parsed, encoder.predict(parsed)

    def predict_rows(rows: Iterable[Row]) -> Iterator[tuple[Row, ParsedText, Predictions]]:
        return (predict_text(row, row["text"], row.get("title") or "") for row in rows)

    log.info("Fitting the source and speaker selectors")
    polnear, rated = (read_jsonl(corpus_directory / name / "train.jsonl.gz") for name in ("polnear", "rated"))
    rng = random.Random(seed)
    selectors = fit_selectors(
        predict_rows(rng.sample(polnear, min(len(polnear), SELECTOR_POLNEAR_COUNT))),
        predict_rows(rng.sample(rated, min(len(rated), SELECTOR_RATED_COUNT))),
        seed,
    )
    selectors.save(directory)
    log.info("Setting thresholds")
    rated = read_jsonl(corpus_directory / "rated/dev.jsonl.gz") + read_model_labelled(corpus_directory, "dev")
    dev = DevPredictions(
        rated=list(predict_rows(rated)),
        tone=list(predict_rows(read_jsonl(corpus_directory / "tone/dev.jsonl.gz"))),
        ptc=[predict_text(article, article.text) for article in read_ptc_articles(corpus_directory, "dev")],
    )
    fit_thresholds(dev, selectors).save(directory)


def describe_training(config: TrainingConfig, examples: Iterable[Example]) -> dict[str, object]:
    rates = (config.student_schedule if config.uses_teacher else config.supervised_schedule).sampling_rates
    return {
        "student_model": config.student_model,
        "teacher_model": config.teacher_model if config.uses_teacher else None,
        "entity_model": config.entity_model,
        "seed": config.seed,
        "example_counts": dict(Counter(example.corpus for example in examples if rates[example.corpus])),
    }
