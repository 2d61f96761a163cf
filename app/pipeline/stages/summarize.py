"""Updates the summary of each event whose articles or scores have changed."""

from typing import override

from sqlalchemy.orm import Session

from app.db.models import StageName
from app.db.repositories.summaries import summarize_events
from app.pipeline.stage import Batch, DatabaseStage, Failures


class SummarizeStage(DatabaseStage):
    name = StageName.SUMMARIZE

    @override
    def store_result(self, session: Session, batch: Batch, result: None) -> Failures:
        summarize_events(session, batch)
        self.log.count_outcome("events", len(batch))
        return {}
