"""The method page and the API reference."""

from fastapi import APIRouter, Request, Response

from app.queries.outlets import list_outlets
from app.schemas.filters import OutletFilters
from scoring.manifest import IMAGE_WEIGHTS, load_manifest
from web.dependencies import ReadSession
from web.rendering import render_page

router = APIRouter(include_in_schema=False)


@router.get("/method")
def show_method(request: Request, session: ReadSession) -> Response:
    outlets = [outlet for outlet in next(list_outlets(session, OutletFilters()).iter_batches()) if outlet.is_collected]
    return render_page(
        request, "method.html", outlets=outlets, text_model=load_manifest(), image_model=load_manifest(IMAGE_WEIGHTS)
    )


@router.get("/docs")
def show_api_docs(request: Request) -> Response:
    return render_page(request, "docs.html", spec=request.app.openapi())
