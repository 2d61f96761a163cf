"""A fictional fortnight of news, scored and clustered by the real models."""

import asyncio
import hashlib
import logging
from pathlib import Path

from sqlalchemy import select

from app.db.models import Article
from app.db.repositories.images import attach_image, store_image
from app.pipeline.context import Context, open_context
from app.pipeline.runs import import_files
from app.pipeline.stages.images import load_scorer_config
from app.settings import Settings
from app.workers.functions import ProcessedImage
from app.workers.images import process_files
from ingest.importers.article_files import ArticleFile

DIRECTORY = Path(__file__).parent
IMAGE_ARTICLE_IDS = {
    "bridge": ("1", "2", "3"),
    "card": ("4",),
    "flood": ("7", "9", "10"),
    "ferry": ("12", "14"),
    "square": ("17",),
}
"""The project's own drawings, and the imported ids of the articles that use each."""

logger = logging.getLogger(__name__)


def load_demo(settings: Settings, data_dir: Path) -> Settings:
    """Import the sample into `data_dir`, and return the settings that serve it."""
    overrides = {"data_dir": data_dir, "database_url": None, "dask_scheduler": None, "full_text": True}
    settings = settings.model_copy(update=overrides | {"outlets": DIRECTORY / "outlets.csv"})
    logger.info("Scoring and clustering the fictional sample.")
    with open_context(settings) as context:
        import_files(context, [ArticleFile(DIRECTORY / name) for name in ("day.jsonl", "fortnight.jsonl")])
        asyncio.run(_add_images(context))
    return settings


async def _add_images(context: Context) -> None:
    files = [(DIRECTORY / f"{name}.webp").read_bytes() for name in IMAGE_ARTICLE_IDS]
    with context.log.record_stage("images") as log:
        outcomes = await process_files(context.workers, files, await load_scorer_config(context, log))
    with context.database.write() as session:
        for file, outcome, imported_ids in zip(files, outcomes, IMAGE_ARTICLE_IDS.values(), strict=True):
            assert isinstance(outcome, ProcessedImage), outcome
            image = store_image(session, hashlib.sha256(file).hexdigest(), outcome, context.clock())
            article_ids = session.scalars(select(Article.id).where(Article.imported_id.in_(imported_ids))).all()
            attach_image(session, article_ids, image.id)
