"""`extract`, `score` and `cluster`: one result for each input, in order, with no database."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from datetime import datetime
from itertools import tee
from pathlib import Path

from app.errors import OperatorError
from app.schemas.responses import PUBLIC_ENTITY_TYPES
from app.settings import Settings, load_settings
from app.workers import functions
from app.workers.pool import LocalPool, WorkerFailure
from cli.terminal import print_result, report_problem, with_progress
from clustering.article import Article
from ingest.article import Content, Genre
from ingest.extraction.describe import build_content
from ingest.http.limits import MAX_PAGE_BYTES
from ingest.importers.article_files import ArticleFile, Record
from ingest.importers.spreadsheet import FileError
from ingest.outlets import Extractor
from ingest.urls import clean_url
from nlp.document import Document, Voice
from scoring.manifest import get_model_version
from scoring.text.assessment import Assessment, Span, get_band_name


def extract_pages(paths: list[Path]) -> None:
    failure_count = 0
    with LocalPool(min(load_settings().workers, len(paths))) as workers:
        results = workers.map(_extract_file, ((path,) for path in paths))
        for path, result in with_progress(zip(paths, results, strict=True), "extract", len(paths)):
            error = report_problem(str(path), result.cause) if isinstance(result, WorkerFailure) else None
            content = Content() if isinstance(result, WorkerFailure) else result
            published = content.published.isoformat() if content.published else None
            print_result({"file": str(path), **asdict(content), "published": published, "error": error})
            failure_count += bool(error)
    if failure_count == len(paths):
        raise OperatorError("no page could be read")


def score_articles(path: Path) -> None:
    records, for_workers = tee(_iter_records(ArticleFile(path)))
    with LocalPool(load_settings().workers) as workers:
        results = workers.map(functions.score_text, ((record.text, record.title) for record in for_workers))
        for record, result in with_progress(zip(records, results, strict=True), "score"):
            error = report_problem(record.location, result.cause) if isinstance(result, WorkerFailure) else record.error
            document, assessment = (None, Assessment()) if error or isinstance(result, WorkerFailure) else result
            fields = _serialize_assessment(assessment) | _serialize_document(document)
            print_result({"id": record.id, **fields, "model": get_model_version(), "error": error})


def cluster_articles(path: Path, day_first: bool | None) -> None:
    file = ArticleFile(path, day_first)
    records, articles = [], []
    for record in _iter_records(file):
        articles.append(_build_clustering_input(record, _parse_publication_time(file, record)))
        records.append(replace(record, text=""))  # one copy of a large file's texts is enough
    settings = load_settings()
    articles = _with_embeddings(articles, settings)
    copy_of = functions.find_originals(articles)
    events = sorted(functions.group_events(articles, copy_of, settings.clustering), key=len, reverse=True)
    numbers = {member: number for number, event in enumerate(events, 1) for member in event}
    for index, (record, original) in enumerate(zip(records, copy_of, strict=True)):
        original_id = None if original is None else records[original].id
        print_result({"id": record.id, "event": numbers.get(index), "copy_of": original_id, "error": record.error})


def _serialize_assessment(assessment: Assessment) -> dict[str, object]:
    def serialize_spans(spans: list[Span]) -> list[dict[str, object]]:
        return [{**span._asdict(), "quoted": span.voice is Voice.QUOTED} for span in spans]

    return {
        "score": assessment.score,
        "band": get_band_name(assessment.score),
        "reason": assessment.reason,
        "sentences": [sentence._asdict() for sentence in assessment.sentences],
        "spans": serialize_spans(assessment.spans),
        "quotes": [quote._asdict() for quote in assessment.quotes],
        "headline_spans": serialize_spans(assessment.headline_spans),
        "explanation": assessment.explanation,
        "influences": [influence._asdict() for influence in assessment.influences],
    }


def _serialize_document(document: Document | None) -> dict[str, object]:
    if not document:
        return {"genre": None, "attributions": [], "entities": []}
    return {
        "genre": document.genre,
        "attributions": [
            {**asdict(attribution), "source": attribution.source and attribution.source._asdict()}
            for attribution in document.attributions
        ],
        "entities": [asdict(entity) for entity in document.entities if entity.type in PUBLIC_ENTITY_TYPES],
    }


def _extract_file(path: Path) -> Content:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            body = file.read(MAX_PAGE_BYTES + 1)
    except (EOFError, zlib.error) as error:
        raise FileError(f"the gzip file is damaged: {error}") from error
    if len(body) > MAX_PAGE_BYTES:
        raise FileError(f"larger than the limit of {MAX_PAGE_BYTES / 1e6:g} MB")
    return functions.extract_page(body, None, None, Extractor.TRAFILATURA)


def _iter_records(file: ArticleFile) -> Iterator[Record]:
    valid_count = 0
    try:
        for record in file:
            if record.error:
                report_problem(record.location, record.error)
            valid_count += not record.error
            yield record
    except FileError as error:
        raise OperatorError(error) from error
    if not valid_count:
        raise OperatorError(f"{file.path}: holds no usable article")


def _parse_publication_time(file: ArticleFile, record: Record) -> datetime | None:
    try:
        return file.parse_published(record)
    except ValueError as error:
        report_problem(record.location, f"taken as undated: {error}")
        return None


def _build_clustering_input(record: Record, published: datetime | None) -> Article:
    content = build_content(clean_url(record.url), record.title, record.text)
    return Article(content.title, content.text, published, content.genre is Genre.LIVE_OR_DIGEST)


def _with_embeddings(articles: list[Article], settings: Settings) -> list[Article]:
    try:
        functions.check_embedder(settings.models_dir)
    except OperatorError as error:
        report_problem("Grouping by words alone, which is less accurate", str(error))
        return articles
    with LocalPool(settings.workers) as workers:
        vectors = workers.map(functions.embed_text, ((article.opening, settings.models_dir) for article in articles))
        return [
            article if isinstance(vector, WorkerFailure) else replace(article, embedding=vector)
            for article, vector in with_progress(zip(articles, vectors, strict=True), "cluster", len(articles))
        ]
