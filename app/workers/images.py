"""Sends image files to the workers in batches."""

from collections.abc import Sequence

from app.workers.functions import IMAGE_TIMEOUT_SECONDS, ImageScorerConfig, ProcessedImage, process_images
from app.workers.pool import WorkerFailure, WorkerPool
from ingest.images import ImageError
from ingest.reasons import ImageReason


async def process_files(
    workers: WorkerPool, files: Sequence[bytes], config: ImageScorerConfig | None
) -> list[ProcessedImage | ImageError]:
    """If the batch crashes or times out, each file is processed alone, so that only the faulty one fails."""
    if not files:
        return []
    outcomes = await workers.try_call(
        process_images, files, config, timeout_seconds=IMAGE_TIMEOUT_SECONDS, prefer_gpu=True
    )
    if not isinstance(outcomes, WorkerFailure):
        return outcomes
    if len(files) == 1:
        return [ImageError(ImageReason.PROCESSING_FAILED, outcomes.cause)]
    return [outcome for file in files for outcome in await process_files(workers, [file], config)]
