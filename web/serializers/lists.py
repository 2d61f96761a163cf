"""Builds a list response in the requested format."""

import threading
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import chain
from typing import Any

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sqlalchemy.orm import Session
from starlette.types import Receive, Scope, Send

from app.queries.paging import Page, Paginator
from app.schemas.filters import Filters
from app.schemas.responses import Listing
from app.submissions import UnavailableError
from web.serializers.atom import serialize_atom
from web.serializers.csv import iter_csv_chunks

MAX_CONCURRENT_EXPORTS = 16
"""Maximum concurrent exports. Each holds a database connection until its client finishes reading."""
_export_semaphore = threading.BoundedSemaphore(MAX_CONCURRENT_EXPORTS)

type PaginatorFactory = Callable[[Session], Paginator[Any]]


class _CsvResponse(StreamingResponse):
    def __init__(self, lines: Generator[str], file_name: str) -> None:
        # Generate the first line eagerly, so that errors are raised before the response status is sent.
        headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
        super().__init__(chain([next(lines)], lines), headers=headers, media_type="text/csv")
        self._lines = lines

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._lines):  # release the database snapshot if the client disconnects
            await super().__call__(scope, receive, send)


def build_list_response(
    request: Request, filters: Filters, item_model: type[BaseModel], create_paginator: PaginatorFactory
) -> Response:
    name = request.url.path.rpartition("/")[2]
    if filters.format == "csv":
        return _CsvResponse(_stream_csv(request, item_model, create_paginator), f"slantwise-{name}.csv")
    with request.app.state.database.read() as session:
        listing = build_listing(request, create_paginator(session).get_page())
    if filters.format == "atom":
        return Response(serialize_atom(request, name, listing), media_type="application/atom+xml")
    return Response(listing.model_dump_json(), media_type="application/json")


def build_listing(request: Request, page: Page[Any]) -> Listing[Any]:
    next_url = str(request.url.include_query_params(cursor=page.next_cursor)) if page.next_cursor else None
    return Listing(items=page.items, total=page.total, next=next_url)


def _stream_csv(request: Request, item_model: type[BaseModel], create_paginator: PaginatorFactory) -> Generator[str]:
    if not _export_semaphore.acquire(blocking=False):
        raise UnavailableError(f"{MAX_CONCURRENT_EXPORTS} exports are running already. Try again in a moment.")
    try:
        with request.app.state.database.read() as session:
            yield from iter_csv_chunks(item_model, create_paginator(session).iter_batches())
    finally:
        _export_semaphore.release()
