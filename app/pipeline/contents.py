"""Inputs and results of the stages that compute one output for each distinct headline and text."""

from dataclasses import dataclass

from sqlalchemy import Exists, select
from sqlalchemy.orm import Session

from app.db.models import Revision
from app.pipeline.run_log import StageLog
from app.pipeline.stage import Batch, Failures
from app.pipeline.task_queue import Failure
from app.workers.pool import WorkerFailure


@dataclass(frozen=True)
class ContentResults[Output]:
    hashes: dict[int, str]
    """The content hash by article id."""
    outputs: dict[str, Output | WorkerFailure]
    """By content hash, for those that had no stored output."""

    @property
    def successes(self) -> dict[str, Output]:
        return {key: output for key, output in self.outputs.items() if not isinstance(output, WorkerFailure)}

    def collect_failures(self, log: StageLog) -> Failures:
        failures = {}
        for article_id, content_hash in self.hashes.items():
            if isinstance(output := self.outputs.get(content_hash), WorkerFailure):
                log.add_error(f"article {article_id}: {output.cause}")
                failures[article_id] = Failure(output.cause)
        return failures


def load_contents(
    session: Session, article_ids: Batch, has_output: Exists
) -> tuple[dict[int, str], dict[str, tuple[str, str]]]:
    """Return each public article's content hash, and the title and text for each hash that lacks an output."""
    query = select(Revision.article_id, Revision.content_hash, Revision.title, Revision.text, has_output)
    hashes, contents = {}, {}
    for article_id, content_hash, title, text, is_stored in session.execute(
        query.where(Revision.article_id.in_(article_ids), Revision.is_current)
    ):
        hashes[article_id] = content_hash
        if not is_stored:
            contents[content_hash] = title, text
    return hashes, contents
