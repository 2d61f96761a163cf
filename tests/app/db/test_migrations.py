"""Data from each released format opens without loss. The fixtures were written by those releases."""

import gzip
import json
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import URL, text

from app.db.backup import restore_backup, write_backup
from app.db.database import Database
from app.db.models import ArticleText, Base, Embedding, Fetch, Revision, Task, is_declared
from app.db.repositories.revisions import hash_content, hash_text
from app.errors import OperatorError
from app.pipeline.upgrade import finish_upgrade
from nlp.hub import EMBEDDING_MODEL
from scoring.manifest import get_model_version
from tests.support import news
from tests.support.harness import NOW, on_both_databases
from tests.support.lists import fetch_all_items

FIXTURES = Path(__file__).with_name("fixtures")
REVERTED_ID, SCORING_FAILED_ID, UNREACHABLE_ID, IMAGE_PENDING_ID = 7, 4, 9, 5


@pytest.fixture(params=["sqlite file", "backup into sqlite", "backup into postgresql"])
def upgraded(request, harness, tmp_path):
    """Format 0004, with a reverted edit, a copy, a duplicate, a takedown and unfinished work for each stage."""
    harness.database.close()
    url = f"sqlite:///{tmp_path}/old.db"
    harness.update_settings(
        database_url=request.getfixturevalue("postgres_url") if "postgresql" in request.param else url
    )
    if request.param == "sqlite file":
        (tmp_path / "old.db").write_bytes(gzip.decompress((FIXTURES / "format-0004.db.gz").read_bytes()))
    harness.database = Database.open(harness.settings)
    if request.param != "sqlite file":
        restore_backup(harness.database, FIXTURES / "format-0004.zip", overwrite=False)
    harness.now = NOW + timedelta(2)
    return harness


def keep_expected_keys(actual, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {key: keep_expected_keys(actual[key], expected[key]) for key in expected if key in actual}
    if isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        return list(map(keep_expected_keys, actual, expected, strict=True))
    return actual


@on_both_databases
def test_the_migrations_build_the_schema_of_the_models(harness):
    with harness.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": is_declared})
        assert compare_metadata(context, Base.metadata) == []


@on_both_databases
def test_a_database_from_a_newer_release_is_refused(harness):
    with harness.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(OperatorError, match="newer"):
        Database.open(harness.settings)


@on_both_databases
def test_format_0001_opens_without_loss(harness, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript((FIXTURES / "format-0001.sql").read_text())
    with closing(Database(URL.create("sqlite", database=str(tmp_path / "old.db")))) as old_database:
        write_backup(old_database, tmp_path / "old.zip")
    restore_backup(harness.database, tmp_path / "old.zip", overwrite=False)
    finish_upgrade(harness.database, harness.settings)
    client = harness.create_client()
    [event] = fetch_all_items(client, "/api/v1/events?q=spineless&date=2025-11-17")
    assert event["article_count"] == 3
    assert event["disagreement"] > 0.5
    for query, expected_count in {"": 3, "kind=agency": 1, "q=kessen": 3}.items():
        assert len(fetch_all_items(client, f"/api/v1/articles?{query}")) == expected_count
    assert "Loaded Language" in {span["technique"] for span in fetch_all_items(client, "/api/v1/spans")}
    assert harness.import_rows(news.BRIDGE)["import"].counts == {"already known": 1}


def test_format_0004_gives_the_responses_that_its_release_gave(upgraded):
    responses = json.loads(gzip.decompress((FIXTURES / "format-0004-responses.json.gz").read_bytes()))
    assert len(responses) == 21
    client = upgraded.create_client()
    for path, expected in responses.items():
        actual = keep_expected_keys(client.get(f"/api/v1/{path}").json(), expected)
        for response in (actual, expected):
            for version in response.get("versions", []):
                for score in version["scores"]:
                    del score["scored_at"]  # equal contents now share the earliest
        assert actual == expected, path


def test_format_0004_becomes_tasks_revisions_and_fetches(upgraded):
    assert {(task.stage, task.subject_id, task.attempt_count) for task in upgraded.load_rows(Task)} == {
        ("fetch", UNREACHABLE_ID, 1),
        ("score", SCORING_FAILED_ID, 0),
        ("images", IMAGE_PENDING_ID, 2),
        ("copies", IMAGE_PENDING_ID, 0),
        ("cluster", IMAGE_PENDING_ID, 0),
        ("copies", 3, 0),
    }
    first, edited, reverted = (row for row in upgraded.load_rows(Revision) if row.article_id == REVERTED_ID)
    assert first.content_hash == reverted.content_hash != edited.content_hash
    assert first.content_hash == hash_content(news.BRIDGE["title"], hash_text(news.BRIDGE["text"]))
    assert [row.body for row in upgraded.load_rows(ArticleText)].count(news.BRIDGE["text"]) == 1
    fetches = [(fetch.article_id, fetch.reason) for fetch in upgraded.load_rows(Fetch)]
    assert fetches.count((REVERTED_ID, None)) == 3
    assert (UNREACHABLE_ID, "server_error") in fetches
    assert {row.model for row in upgraded.load_rows(Embedding)} == {EMBEDDING_MODEL}


def test_a_run_on_format_0004_finishes_its_work_and_keeps_the_earlier_scores(upgraded):
    upgraded.import_rows({**news.BRIDGE_OPINION, "text": news.BRIDGE_OPINION["text"] + "\nZebras agree."})
    client = upgraded.create_client()
    assert client.get(f"/api/v1/articles/{SCORING_FAILED_ID}").json()["score"] is not None
    scores = client.get(f"/api/v1/articles/{REVERTED_ID}").json()["versions"][-1]["scores"]
    assert [score["model"] for score in scores] == ["text-56eb1fb9", get_model_version()]
    assert [item["id"] for item in fetch_all_items(client, "/api/v1/articles?q=zebras")] == [10]
    assert len(fetch_all_items(client, "/api/v1/articles?date=2025-11-17")) == len(upgraded.load_articles())
    assert {task.stage for task in upgraded.load_rows(Task)} == {"fetch", "images"}
