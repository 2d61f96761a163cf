"""The `train`, `train-images` and `evaluate` commands. Each imports the `training` extra lazily."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.table import Table

from app.errors import OperatorError
from scoring.manifest import IMAGE_WEIGHTS, MANIFEST_FILENAME, WEIGHTS, get_analysis_directory, read_manifest
from training.evaluation.reports import Estimate, Report

log = logging.getLogger(__name__)


def train_models(corpus: Path, output_directory: Path, seed: int) -> None:
    with _require_training_extras():
        from training.text.config import TrainingConfig
        from training.train import find_missing_files, train_all_models

        if missing_files := find_missing_files(corpus):
            problem = f"{corpus} lacks {', '.join(missing_files)}"
            if output_directory.resolve() == WEIGHTS.resolve():
                raise OperatorError(f"{problem}, so the result would be worse than the shipped weights; pass --out")
            log.warning("%s, so the result will be worse than the shipped weights", problem)
        version = train_all_models(corpus, output_directory, TrainingConfig(seed=seed))
    print(f"Wrote model {version} to {output_directory}")


def train_images(corpus: Path, output_directory: Path, seed: int) -> None:
    with _require_training_extras():
        from training.images.train import train_image_heads

        version = train_image_heads(corpus, output_directory, seed)
    print(f"Wrote model {version} to {output_directory / IMAGE_WEIGHTS.name}")


def evaluate_models(corpus: Path, parts: list[str], weights: Path, record: bool) -> None:
    for part in parts:
        with _require_training_extras():
            for report in _iter_reports(part, corpus, weights):
                Console(markup=False).print(_build_table(report))
        if record and part in ("scores", "images"):
            # The last report of these parts holds the figures that the method page shows.
            _record_figures(report, weights / IMAGE_WEIGHTS.name if part == "images" else weights)


def _iter_reports(part: str, corpus: Path, weights: Path) -> Iterator[Report]:
    from training.evaluation import analysis, articles, events, extraction, fairness, summary, techniques

    match part:
        case "extraction":
            yield extraction.build_extraction_report(corpus)
        case "scores":
            score_report = articles.build_score_report(corpus, weights)
            yield score_report
            analysis_report = analysis.build_analysis_report(corpus, get_analysis_directory(weights))
            yield analysis_report
            yield techniques.build_technique_report(corpus, weights)
            yield summary.build_summary_report([score_report, analysis_report])
        case "fairness":
            yield fairness.build_fairness_report(corpus, weights)
        case "proppy":
            yield articles.build_proppy_report(corpus)
        case "ensemble":
            from training.evaluation.ensemble import build_ensemble_report

            yield build_ensemble_report(corpus, weights)
        case "events":
            yield from events.build_event_reports(corpus)
        case "images":
            from training.evaluation.images import iter_image_reports

            yield from iter_image_reports(corpus, weights)


@contextmanager
def _require_training_extras() -> Iterator[None]:
    logging.getLogger("training").setLevel(logging.INFO)
    try:
        yield
    except ModuleNotFoundError as error:
        raise OperatorError(f"{error}; install Slantwise's `training` and `images` extras") from error


def _build_table(report: Report) -> Table:
    table = Table("", *report.columns, title=report.title)
    for name, cells in report.rows.items():
        table.add_row(
            name, *("" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        )
    return table


def _record_figures(report: Report, directory: Path) -> None:
    figures = {
        name: round(cells[-1].value, 3) for name, cells in report.rows.items() if isinstance(cells[-1], Estimate)
    }
    manifest = read_manifest(directory) | {"figures": figures}
    (directory / MANIFEST_FILENAME).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
