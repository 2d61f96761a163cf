"""The API route that analyses a submission."""

from fastapi import APIRouter, Request

from app.schemas.analysis import Analysis, Submission
from web.errors import ERROR_RESPONSES
from web.submissions import analyze_submission, parse_submission

_SCHEMA = Submission.model_json_schema()
_IMAGE = {"type": "string", "format": "binary", "description": "JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF."}
_BODIES = {
    "application/json": {"schema": _SCHEMA, "example": {"title": "Toll approved", "text": "The council voted ..."}},
    "multipart/form-data": {"schema": {**_SCHEMA, "properties": {**_SCHEMA["properties"], "image": _IMAGE}}},
}

router = APIRouter()


@router.post(
    "/api/v1/analyze",
    name="analyze",
    responses=ERROR_RESPONSES,
    openapi_extra={"requestBody": {"required": True, "content": _BODIES}},
)
async def create_analysis(request: Request) -> Analysis:
    """Score a text, a page or an image, and find the nearest event. Nothing is stored."""
    return await analyze_submission(request, *await parse_submission(request))
