"""Status routes: the dashboard, its JSON API, Prometheus metrics and the health check."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import select

from app.clock import get_utc_now
from app.operations.overview import RunFilters, RunItem, Status, build_overview, list_runs
from app.schemas.responses import Listing
from web.dependencies import ReadSession
from web.errors import ERROR_RESPONSES
from web.ops.access import get_csrf_token, has_valid_token, is_signed_in, render_sign_in_page, require_token
from web.ops.metrics import serialize_metrics
from web.rendering import render_page
from web.serializers.lists import build_listing

MAX_DISPLAYED_RUNS = 60

router = APIRouter()
_OPERATOR_DEPENDENCIES = [Depends(require_token)]


@router.get("/ops", include_in_schema=False)
def show_dashboard(
    request: Request, session: ReadSession, is_authenticated: Annotated[bool, Depends(has_valid_token)], done: str = ""
) -> Response:
    if not (is_authenticated or is_signed_in(request)):
        return render_sign_in_page(request)
    now, jobs = get_utc_now(), request.app.state.jobs
    status, days, grid = build_overview(session, request.app.state.settings, now)
    runs = list_runs(session, RunFilters(limit=MAX_DISPLAYED_RUNS)).get_page().items
    page = render_page(
        request,
        "ops.html",
        report=status,
        days=days,
        grid=grid,
        runs=runs,
        now=now,
        done=done,
        key=get_csrf_token(request),
        is_scheduled=bool(jobs and jobs.is_scheduled),
    )
    page.headers["Cache-Control"] = "no-store"
    return page


@router.get("/api/v1/ops/status", name="status", dependencies=_OPERATOR_DEPENDENCIES, responses=ERROR_RESPONSES)
def get_status(request: Request, session: ReadSession) -> Status:
    """Each job's state, the warnings and the backlog. For operators."""
    return build_overview(session, request.app.state.settings, get_utc_now())[0]


@router.get("/api/v1/ops/runs", name="runs", dependencies=_OPERATOR_DEPENDENCIES, responses=ERROR_RESPONSES)
def get_runs(request: Request, session: ReadSession, filters: Annotated[RunFilters, Query()]) -> Listing[RunItem]:
    """Runs with their stages, newest first. For operators."""
    return build_listing(request, list_runs(session, filters).get_page())


@router.get("/metrics", dependencies=_OPERATOR_DEPENDENCIES, include_in_schema=False)
def get_metrics(request: Request, session: ReadSession) -> Response:
    last_runs = list_runs(session, RunFilters(limit=1)).get_page().items
    return Response(serialize_metrics(get_status(request, session), last_runs), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/healthz", include_in_schema=False)
def check_health(session: ReadSession) -> Response:
    session.execute(select(1))
    return PlainTextResponse("ok")
