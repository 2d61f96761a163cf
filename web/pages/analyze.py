"""The analysis form and its result."""

from fastapi import APIRouter, Request, Response

from app.schemas.analysis import Submission
from app.schemas.filters import InvalidParameterError
from web.rendering import render_page
from web.submissions import analyze_submission, parse_submission

router = APIRouter(include_in_schema=False)


@router.get("/analyze")
def show_analysis_form(request: Request) -> Response:
    return render_page(request, "analyze.html", submission=Submission(), analysis=None, problem=None)


@router.post("/analyze")
async def submit_analysis_form(request: Request) -> Response:
    submission = Submission()
    try:
        submission, image = await parse_submission(request)
        analysis = await analyze_submission(request, submission, image)
    except InvalidParameterError as error:
        return render_page(
            request, "analyze.html", 422, submission=submission, analysis=None, problem=f"{error.parameter}: {error}"
        )
    return render_page(request, "analyze.html", submission=submission, analysis=analysis, problem=None)
