"""Exception handlers: a JSON `Problem` under /api, and an HTML page elsewhere."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException

from app.queries.articles import TakenDownError
from app.schemas.filters import InvalidParameterError
from app.submissions import UnavailableError
from web.rendering import render_page

log = logging.getLogger("app.web")


class Problem(BaseModel):
    error: str = Field(examples=["limit: Input should be less than or equal to 500"])
    parameter: str | None = Field(default=None, description="The parameter at fault, if one is.", examples=["limit"])


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "A bad request."},
    503: {"model": Problem, "description": "Overloaded, or the database is unavailable."},
}


def convert_validation_error(error: Mapping[str, Any]) -> InvalidParameterError:
    """Convert one entry of a pydantic `ValidationError.errors()` list."""
    names = [part for part in error["loc"] if isinstance(part, str) and part != "query"]
    message = "no such parameter" if error["type"] == "extra_forbidden" else error["msg"]
    if len(names) > 1 and names[0] == "body":
        return InvalidParameterError(names[1], message)
    return InvalidParameterError(names[0] if names else "body", message)


def register_error_handlers(application: FastAPI) -> None:
    @application.exception_handler(HTTPException)
    def handle_http_error(request: Request, error: HTTPException) -> Response:
        return _build_error_response(request, error.status_code, Problem(error=error.detail), error.headers)

    @application.exception_handler(RequestValidationError)
    def handle_validation_error(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        if first["loc"][0] == "path":
            return _build_error_response(request, 404, Problem(error="There is nothing at this address."))
        return handle_invalid_parameter(request, convert_validation_error(first))

    @application.exception_handler(InvalidParameterError)
    def handle_invalid_parameter(request: Request, error: InvalidParameterError) -> Response:
        return _build_error_response(
            request, 422, Problem(error=f"{error.parameter}: {error}", parameter=error.parameter)
        )

    @application.exception_handler(TakenDownError)
    def handle_taken_down(request: Request, error: TakenDownError) -> Response:
        return _build_error_response(request, 410, Problem(error=str(error)))

    @application.exception_handler(UnavailableError)
    def handle_unavailable(request: Request, error: UnavailableError) -> Response:
        return _build_error_response(request, 503, Problem(error=str(error)), {"Retry-After": "10"})

    @application.exception_handler(OperationalError)
    def handle_database_error(request: Request, error: OperationalError) -> Response:
        log.error("Database operation failed: %s", error.orig)
        return handle_unavailable(request, UnavailableError("The database is unavailable."))


def _build_error_response(
    request: Request, status: int, problem: Problem, headers: Mapping[str, str] | None = None
) -> Response:
    is_api = request.scope["path"].startswith("/api/")
    response = (
        JSONResponse(problem.model_dump(), status)
        if is_api
        else render_page(request, "error.html", status, problem=problem)
    )
    response.headers.update(headers or {})
    return response
