"""An article, its copies and its thumbnail."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from app.queries.articles import find_article
from app.queries.copies import list_copies
from app.queries.events import find_event_item
from app.queries.images import find_thumbnail
from app.schemas.filters import CopyFilters
from web.dependencies import FullText, ReadSession, RowId, parse_known_parameters, require_found
from web.rendering import render_page

router = APIRouter(include_in_schema=False)


@router.get("/articles/{article_id}")
def show_article(request: Request, session: ReadSession, article_id: RowId, full_text: FullText) -> Response:
    article = require_found(find_article(session, article_id, full_text), "article")
    if article.id != article_id:
        return RedirectResponse(f"/articles/{article.id}", 301)
    event = find_event_item(session, article.event_id) if article.event_id else None
    has_history = len(article.versions) > 1 or any(len(version.scores) > 1 for version in article.versions)
    return render_page(request, "article.html", article=article, event=event, has_history=has_history)


@router.get("/articles/{article_id}/copies")
def show_copies(
    request: Request,
    session: ReadSession,
    article_id: RowId,
    filters: Annotated[CopyFilters, parse_known_parameters(CopyFilters)],
    full_text: FullText,
) -> Response:
    page = require_found(list_copies(session, article_id, filters, full_text), "article").get_page()
    return render_page(request, "copies.html", page=page, filters=filters)


@router.get("/images/{image_id}.webp")
def get_thumbnail(session: ReadSession, image_id: RowId) -> Response:
    webp = require_found(find_thumbnail(session, image_id), "image")
    return Response(webp, media_type="image/webp", headers={"Cache-Control": "max-age=3600"})
