import zipfile
from datetime import timedelta

import pytest

from app.db.backup import restore_backup, write_backup
from app.db.database import Database
from app.db.models import Base
from app.errors import OperatorError
from tests.support import news
from tests.support.harness import NOW, on_both_databases
from tests.support.images import encode_image, load_drawing
from tests.support.lists import fetch_all_items
from tests.support.processes import run_command


def dump_tables(database):
    with database.read() as session:
        return {
            name: sorted(map(repr, session.execute(table.select()))) for name, table in Base.metadata.tables.items()
        }


def fill_database(harness):
    image = harness.courier.add("/a.jpg", encode_image(load_drawing("bridge")))
    harness.list_in_feed(harness.courier.add("/a", news.build_page(news.MOTH, image=image)))
    harness.collect()
    harness.now = NOW + timedelta(3)
    harness.import_rows(*reversed(news.DEMO))  # so that copies point at later rows


def test_everything_moves_from_sqlite_to_postgresql_and_back(harness, postgres_url, tmp_path):
    fill_database(harness)
    before = dump_tables(harness.database)
    assert before["thumbnails"]
    for url in (postgres_url, f"sqlite:///{tmp_path}/new/again.db"):
        assert run_command("backup", tmp_path / "backup", env=harness.environment).returncode == 0
        harness.update_settings(database_url=url)
        result = run_command("restore", tmp_path / "backup", env=harness.environment)
        assert result.returncode == 0, result.stderr
        harness.database = Database.open(harness.settings)
        assert dump_tables(harness.database) == before
        harness.import_rows({"title": f"Zebra {url[:3]}", "text": ""})
        assert len(fetch_all_items(harness.create_client(), "/api/v1/articles?q=kessen")) == 6
        assert len(fetch_all_items(harness.create_client(), "/api/v1/articles")) == len(before["articles"]) + 1
        before = dump_tables(harness.database)


@on_both_databases
def test_restore_overwrites_only_when_asked_and_only_with_a_whole_archive(harness, tmp_path):
    harness.import_rows(news.BRIDGE)
    good, damaged = tmp_path / "good", tmp_path / "damaged"
    with harness.database.lock("run", wait=False):  # as during a run
        write_backup(harness.database, good)
    harness.import_rows(news.MOTH)
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(damaged, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).splitlines()[0] if name == "scores.jsonl" else source.read(name))
    for path, overwrite, cause in (
        (good, False, "--overwrite"),
        (damaged, True, "damaged"),
        (news.DEMO_FILE, True, "not a"),
    ):
        with pytest.raises(OperatorError, match=cause):
            restore_backup(harness.database, path, overwrite)
        assert len(fetch_all_items(harness.create_client(), "/api/v1/articles?q=the")) == 2
    restore_backup(harness.database, good, overwrite=True)
    assert [article.title for article in harness.load_articles()] == [news.BRIDGE["title"]]


def test_backup_never_writes_over_another_kind_of_file(harness, tmp_path):
    result = run_command("backup", tmp_path / "test.db", env=harness.environment)
    assert result.returncode == 1
    assert "not overwritten" in result.stderr
    assert harness.load_articles() == []
