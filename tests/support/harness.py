"""A whole installation: a database, workers, a GDELT and two outlets on loopback, and a clock."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select
from sqlalchemy.orm import joinedload, selectinload

from app.db.database import Database
from app.db.models import IS_PUBLIC, Article, Revision, RunKind
from app.pipeline import runs
from app.pipeline.context import Context
from app.pipeline.plan import Scope
from app.pipeline.run_log import RunLog
from app.settings import Settings
from ingest.http.limits import Policy
from ingest.importers.article_files import ArticleFile
from ingest.sources.doc_api import RateLimitConfig
from tests.support import news
from web.application import create_application

# Early in the day, so that a run for it has only four slots to read.
NOW = datetime(2025, 11, 17, 2, 0, tzinfo=UTC)
on_both_databases = pytest.mark.parametrize("harness", ["sqlite", "postgresql"], indirect=True)

TOKEN = "letmein"
AS_OPERATOR = {"Authorization": f"Bearer {TOKEN}"}
MIDNIGHT = NOW.replace(hour=0)
TODAY = Scope(RunKind.DATES, (NOW.date(), NOW.date()))


class RecordingJobs(list):
    """Records the runs that the application requests, without starting them."""

    is_scheduled = False

    def start(self, *options):
        self.append(options)


class AppHarness:
    def __init__(self, directory, workers, start_server, database_url=None):
        self.directory, self.workers, self.now = directory, workers, NOW
        self.gdelt, self.courier, self.clarion = (start_server(f"127.0.0.{number}") for number in (1, 2, 3))
        self.gdelt.fallback = news.build_gkg_zip()
        self.gdelt.add("/doc", "{}")
        feed = self.courier.add("/feed", news.build_rss())
        outlets = directory / "outlets.csv"
        outlets.write_text(f"name,domains,feed_url\nCourier,127.0.0.2,{feed}\nClarion,127.0.0.3,\n")
        self.variables = {
            "data_dir": str(directory),
            "database_url": database_url or f"sqlite:///{directory}/test.db",
            "outlets": str(outlets),
            "gdelt_files_url": self.gdelt.origin,
            "gdelt_api_url": f"{self.gdelt.origin}/doc",
            "allowed_networks": "127.0.0.0/30",
            "host_delay": "0",
            "ops_token": TOKEN,
        }
        self.settings = Settings(**self.variables)
        self.database = Database.open(self.settings)
        self.jobs = RecordingJobs()

    @property
    def environment(self):
        return os.environ | {f"SLANTWISE_{name.upper()}": value for name, value in self.variables.items()}

    def update_settings(self, **variables):
        self.variables |= variables
        self.settings = Settings(**self.variables)

    def create_client(self, **settings):
        application = create_application(self.database, self.settings.model_copy(update=settings), self.jobs)
        return TestClient(application, follow_redirects=False)

    def list_in_gdelt(self, *urls, slot=MIDNIGHT, title="Listed headline"):
        rows = (news.build_gkg_row(url, title) for url in urls)
        self.gdelt.add(f"/{slot:%Y%m%d%H%M%S}.gkg.csv.zip", news.build_gkg_zip(*rows))

    def list_in_feed(self, *urls, title="Listed headline"):
        self.courier.add("/feed", news.build_rss(*((url, title, MIDNIGHT + timedelta(minutes=5)) for url in urls)))

    def collect(self, scope=TODAY):
        context = self.create_context()
        runs.collect_news(context, scope)
        return {stage.name: stage for stage in context.log.stages}

    def import_rows(self, *rows):
        context = self.create_context()
        runs.import_files(context, [ArticleFile(news.write_jsonl(self.directory / "rows.jsonl", rows))])
        return {stage.name: stage for stage in context.log.stages}

    def load_articles(self):
        query = select(Article).where(IS_PUBLIC).order_by(Article.id)
        with self.database.read() as session:
            return session.scalars(
                query.options(selectinload(Article.revisions).undefer(Revision.text), joinedload(Article.outlet))
            ).all()

    def load_rows(self, table):
        with self.database.read() as session:
            return session.scalars(select(table).order_by(*table.__table__.primary_key)).all()

    def create_context(self):
        def get_now():
            return self.now

        log = RunLog(self.database, get_now)
        short_timeouts = {
            "page_policy": Policy(timeout_seconds=3, max_attempts=1),
            "doc_rate_limit": RateLimitConfig(0.01, 10),
        }
        return Context(self.settings, self.database, self.workers, get_now, log, **short_timeouts)
