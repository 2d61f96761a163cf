"""Downloads and extracts pages: sequentially for each outlet, and concurrently across outlets."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import NamedTuple, override

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.db.models import Article, ArticleState, StageName
from app.db.repositories.pages import store_page
from app.http_client import create_client
from app.pipeline.stage import Batch, Failures, Lane, Stage
from app.pipeline.task_queue import Failure
from app.workers import functions
from app.workers.pool import WorkerFailure
from ingest.article import Content
from ingest.extraction.describe import build_content
from ingest.extraction.version import get_extractor_version
from ingest.http.errors import FetchError
from ingest.http.limits import MAX_CONNECTIONS
from ingest.outlets import Outlet, OutletIndex
from ingest.reasons import Reason
from ingest.urls import clean_url, get_url_key, is_index_page, is_same_brand

_OTHER_PAGE_TYPES = ("text/plain", "application/xml", "text/xml")


class FetchedPage(NamedTuple):
    url: str
    """After redirects."""
    content: Content
    extractor_version: str | None = None


class FetchStage(Stage[FetchedPage]):
    name = StageName.FETCH
    max_concurrent_lanes = MAX_CONNECTIONS  # also bounds the pages that wait in memory for a worker

    @override
    async def prepare_run(self, resources: AsyncExitStack) -> None:
        self._client = await resources.enter_async_context(create_client(self.context.settings))
        self._targets: dict[int, tuple[Outlet, str]] = {}

    @override
    def plan_lanes(self, session: Session, due_ids: Select[int]) -> Sequence[Lane]:
        outlets = {outlet_id: outlet for outlet, outlet_id in self.context.outlet_ids.items()}
        lanes = defaultdict(list)
        due = select(Article.id, Article.outlet_id, Article.url).where(Article.id.in_(due_ids))
        for article_id, outlet_id, url in session.execute(due.order_by(Article.id)):
            if outlet_id in outlets:  # one that has left the outlets file is not requested
                lanes[outlet_id].append([article_id])
                self._targets[article_id] = outlets[outlet_id], url or ""
        return list(lanes.values())

    @override
    async def process_batch(self, batch: Batch) -> FetchedPage:
        outlet, url = self._targets[batch[0]]
        try:
            return await self._fetch_page(outlet, url)
        except FetchError as error:
            self.log.add_error(f"{url}: {error}")
            return FetchedPage(url, Content(reason=error.reason))

    @override
    def store_result(self, session: Session, batch: Batch, result: FetchedPage) -> Failures:
        article = session.get_one(Article, batch[0])
        url, content, extractor_version = result
        if article.state is ArticleState.MERGED:
            self.log.count_outcome("already known")
            return {}
        if content.reason and not content.title:
            # The URL and the listed headline still give the genre and the section.
            content = replace(build_content(url, article.title, ""), title="", reason=content.reason)
        self.log.count_outcome(store_page(session, article, url, content, self.context.clock(), extractor_version))
        return {article.id: Failure(content.reason)} if content.reason and content.reason.is_transient else {}

    @override
    def store_exhausted(self, session: Session, subject_ids: Batch) -> None:
        article = session.get_one(Article, subject_ids[0])
        if article.state is ArticleState.LISTED:
            page = FetchedPage(article.url or "", Content(reason=Reason.EXTRACTION_FAILED))
            self.store_result(session, subject_ids, page)

    async def _fetch_page(self, outlet: Outlet, url: str) -> FetchedPage:
        """Raises FetchError."""
        response = await self._client.get(url, self.context.page_policy)
        final_url = clean_url(response.url) or url
        media_type = (response.content_type or "text/html").partition(";")[0].lower()
        if "html" not in media_type and media_type not in _OTHER_PAGE_TYPES:
            raise FetchError(Reason.NOT_AN_ARTICLE, f"its media type is {media_type}")
        if is_index_page(final_url):
            reason = Reason.NOT_AN_ARTICLE if get_url_key(final_url) == get_url_key(url) else Reason.GONE
            raise FetchError(reason, f"it resolves to the index page {final_url}")
        content = await self.context.workers.try_call(
            functions.extract_page, response.body, final_url, response.content_type, outlet.extractor
        )
        if isinstance(content, WorkerFailure):
            raise FetchError(Reason.EXTRACTION_FAILED, content.cause)
        # Another site's text must never be scored under this outlet's name.
        is_own_site = OutletIndex([outlet]).find(final_url) or is_same_brand(url, final_url)
        if not is_own_site and content.reason is not Reason.CONSENT_WALL:
            raise FetchError(Reason.OTHER_SITE, f"it redirects to {final_url}")
        return FetchedPage(final_url, content, get_extractor_version(outlet.extractor))
