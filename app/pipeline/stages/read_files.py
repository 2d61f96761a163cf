"""Imports articles from files."""

from collections.abc import Iterator, Sequence
from itertools import batched

from app.db.repositories.imports import ImportedArticle, store_imported
from app.errors import OperatorError
from app.pipeline.context import Context
from app.pipeline.run_log import StageLog
from ingest.importers.article_files import ArticleFile
from ingest.importers.spreadsheet import FileError

BATCH_SIZE = 500


def read_files(context: Context, files: Sequence[ArticleFile]) -> None:
    """Invalid rows are skipped. Raises OperatorError, after all other files, if one is unusable."""
    file_errors: list[str] = []
    with context.log.record_stage("import") as log:
        for file in files:
            for batch in batched(_iter_valid_rows(file, log, file_errors), BATCH_SIZE, strict=False):
                with context.database.write() as session:
                    log.counts.update(store_imported(session, batch, context.clock()))
                log.done += len(batch)
    if file_errors:
        raise OperatorError("; ".join(file_errors))


def _iter_valid_rows(file: ArticleFile, log: StageLog, file_errors: list[str]) -> Iterator[ImportedArticle]:
    valid_count = 0
    try:
        for record in file:
            try:
                if record.error:
                    raise ValueError(record.error)
                yield ImportedArticle.from_record(record, file.parse_published(record))
                valid_count += 1
            except ValueError as error:
                log.done += 1
                log.count_outcome("refused")
                log.add_error(f"{record.location}: {error}")
        if not valid_count:
            raise FileError(f"{file.path}: holds no usable article")
    except FileError as error:
        file_errors.append(str(error))
