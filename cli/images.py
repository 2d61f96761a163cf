"""`score-image`: one result for each file, in order, with no database."""

from collections.abc import Iterator, Sequence
from itertools import batched
from math import ceil
from pathlib import Path

from app.errors import OperatorError
from app.settings import load_settings
from app.workers import functions
from app.workers.functions import ImageScorerConfig
from app.workers.pool import LocalPool, WorkerFailure, WorkerPool
from cli.terminal import print_result, report_problem, with_progress
from ingest.http.limits import MAX_IMAGE_BYTES
from scoring.images.result import ImageResult, get_image_model_version

MAX_BATCH_SIZE = 32


def score_images(paths: list[Path]) -> None:
    settings = load_settings()
    # A worker takes seconds to load its models, so one is started only for each full batch.
    worker_count = min(settings.workers, ceil(len(paths) / MAX_BATCH_SIZE))
    batches = list(batched(paths, min(MAX_BATCH_SIZE, ceil(len(paths) / worker_count)), strict=False))
    failure_count = 0
    with LocalPool(worker_count) as workers:
        outcomes = zip(paths, _iter_outcomes(workers, batches, ImageScorerConfig.from_settings(settings)), strict=True)
        for path, outcome in with_progress(outcomes, "score-image", len(paths)):
            error = report_problem(str(path), outcome) if isinstance(outcome, str) else None
            result = ImageResult() if isinstance(outcome, str) else outcome
            techniques = [technique._asdict() for technique in result.techniques]
            row = {"file": str(path), "text": result.text, "techniques": techniques}
            print_result({**row, "model": get_image_model_version(), "error": error})
            if error:
                failure_count += 1
    if failure_count == len(paths):
        raise OperatorError("no image could be read")


def _iter_outcomes(
    workers: WorkerPool, batches: Sequence[Sequence[Path]], config: ImageScorerConfig
) -> Iterator[ImageResult | str]:
    inputs = ((batch, config) for batch in batches)
    responses = workers.map(_score_files, inputs, timeout_seconds=functions.DOWNLOAD_TIMEOUT_SECONDS)
    for batch, response in zip(batches, responses, strict=True):
        if not isinstance(response, WorkerFailure):
            yield from response
        elif len(batch) == 1:
            yield response.cause
        else:
            yield from _iter_outcomes(workers, [[path] for path in batch], config)  # isolates the faulty file


def _score_files(paths: Sequence[Path], config: ImageScorerConfig) -> list[ImageResult | str]:
    """Return each file's result, or its error message."""
    functions.check_image_scorer(config)
    files = list(map(_read_file, paths))
    processed = iter(functions.process_images([file for file in files if isinstance(file, bytes)], config))
    outcomes = (next(processed) if isinstance(file, bytes) else file for file in files)
    return [
        outcome.finding or ImageResult() if isinstance(outcome, functions.ProcessedImage) else str(outcome)
        for outcome in outcomes
    ]


def _read_file(path: Path) -> bytes | str:
    try:
        with path.open("rb") as file:
            return file.read(MAX_IMAGE_BYTES + 1)
    except OSError as error:
        return error.strerror or str(error)
