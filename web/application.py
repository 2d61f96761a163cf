"""Builds the web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles

from app.db.database import Database
from app.operations.jobs import Jobs
from app.settings import Settings
from app.submissions import SubmissionAnalyzer
from web import errors
from web.api import analysis, resources
from web.middleware.caching import CacheMiddleware
from web.middleware.guards import GuardMiddleware
from web.middleware.rate_limit import RateLimiter
from web.ops import access, actions, dashboard
from web.pages import about, analyze, articles, events, explore, outlets

DESCRIPTION = (
    "The day's news as events, with each article scored by how propagandistic its wording is. "
    "A score is no verdict on truth, intent or an outlet. "
    "Links come from the GDELT Project (https://www.gdeltproject.org/) and from the outlets' feeds."
)


def create_application(
    database: Database, settings: Settings, jobs: Jobs | None = None, is_demo: bool = False
) -> FastAPI:
    """If `jobs` is None, runs cannot be started. If `settings.ops_token` is unset, operator routes return 401."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with closing(application.state.analyzer):
            yield

    # FastAPI's own documentation pages load scripts from another origin; ours is at /docs.
    application = FastAPI(
        title="Slantwise",
        version=version("slantwise"),
        description=DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    application.state.database = database
    application.state.settings = settings
    application.state.jobs = jobs
    application.state.is_demo = is_demo
    application.state.analyzer = SubmissionAnalyzer(database, settings)
    application.state.rate_limiter = RateLimiter()
    for module in (events, articles, explore, outlets, about, analyze, resources, analysis, access, dashboard, actions):
        application.include_router(module.router)
    application.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    errors.register_error_handlers(application)
    application.add_middleware(CacheMiddleware, database)
    application.add_middleware(
        CORSMiddleware, allow_origins=["*"], allow_headers=["If-None-Match"], expose_headers=["ETag"]
    )
    application.add_middleware(GuardMiddleware)
    return application
