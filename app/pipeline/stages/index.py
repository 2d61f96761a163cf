"""Indexes the scores of articles that were stored before the `spans` table existed."""

from typing import override

from sqlalchemy.orm import Session

from app.db.models import StageName
from app.db.repositories.indexing import index_articles
from app.pipeline.stage import Batch, DatabaseStage, Failures


class IndexStage(DatabaseStage):
    name = StageName.INDEX

    @override
    def store_result(self, session: Session, batch: Batch, result: None) -> Failures:
        index_articles(session, batch)
        self.log.count_outcome("indexed", len(batch))
        return {}
