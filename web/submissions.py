"""Parses and dispatches a submission, for both the analyze page and its API route."""

from typing import Any

from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from app.schemas.analysis import Analysis, Submission
from app.schemas.filters import InvalidParameterError
from app.submissions import SubmissionAnalyzer
from nlp.paragraphs import MAX_TEXT_CHARS
from web.errors import convert_validation_error

_MAX_FIELD_BYTES = MAX_TEXT_CHARS * 12  # maximum length of a percent-encoded character


async def analyze_submission(request: Request, submission: Submission, image: bytes | None) -> Analysis:
    analyzer: SubmissionAnalyzer = request.app.state.analyzer
    if sum(map(bool, (submission.text, submission.url, image))) != 1:
        raise InvalidParameterError("text", "give exactly one of a text, a URL and an image")
    if image:
        return await analyzer.analyze_image(image)
    if submission.url:
        return await analyzer.analyze_page(submission.url.strip())
    return await analyzer.analyze_text(submission.text or "", submission.title)


async def parse_submission(request: Request) -> tuple[Submission, bytes | None]:
    request.app.state.rate_limiter.check_request(request)
    media_type = request.headers.get("Content-Type", "").lower()
    try:
        if media_type.startswith("image/"):
            return Submission(), await request.body()
        if not media_type.startswith(("multipart/", "application/x-www-form")):
            return Submission.model_validate_json(await request.body()), None
        async with request.form(max_files=1, max_fields=10, max_part_size=_MAX_FIELD_BYTES) as form:
            fields: dict[str, Any] = {name: value for name, value in form.items() if isinstance(value, str)}
            files = [await value.read() for value in form.values() if isinstance(value, UploadFile)]
        if "text" in fields:
            fields["text"] = fields["text"].replace("\r\n", "\n")  # undo the browser's newline normalisation
        return Submission.model_validate(fields), next(iter(files), None)
    except ValidationError as error:
        raise convert_validation_error(error.errors()[0]) from error
