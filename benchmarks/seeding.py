"""A database of any size: one real day's rows, repeated on the days before it. No model runs."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, Date, DateTime, func, select

from app.db.backup import restore_backup, write_backup
from app.db.database import Database
from app.db.models import Article, Base
from app.settings import Settings

# For each table, its id columns and the table that each references.
_ID_COLUMNS = {
    "events": {"id": "events", "merged_into_id": "events", "earlier_id": "events", "headline_article_id": "articles"},
    "event_days": {"event_id": "events"},
    "articles": {"id": "articles", "merged_into_id": "articles", "copy_of_id": "articles", "event_id": "events"},
    "revisions": {"id": "revisions", "article_id": "articles"},
    "spans": {"id": "spans", "article_id": "articles"},
}
# Each copied day gets its own texts and scores, so that those tables grow as they do with real news.
_HASH_COLUMNS = {"texts": ("hash", "text_hash"), "scores": ("content_hash", "content_hash")}


def seed_database(day_directory: Callable[[], Path], url: str, article_count: int) -> None:
    """Does nothing if the database already has `article_count` articles."""
    database = Database.open(Settings(database_url=url))
    with database.read() as session:
        if (session.scalar(select(func.max(Article.id))) or 0) >= article_count:
            return
    with TemporaryDirectory() as directory:
        write_backup(Database.open(Settings(data_dir=day_directory(), database_url=None)), Path(directory) / "day")
        restore_backup(database, Path(directory) / "day", overwrite=True)
    is_postgres = database.engine.dialect.name == "postgresql"
    with database.write() as session:
        execute_sql = session.connection().exec_driver_sql
        max_ids = {
            name: execute_sql(f"SELECT max(id) FROM {name}").scalar_one()
            for name in _ID_COLUMNS
            if "id" in _ID_COLUMNS[name]
        }
        if is_postgres:  # copying tsvectors and building the index once is much faster
            execute_sql("ALTER TABLE revisions DISABLE TRIGGER index_words; DROP INDEX ix_search")
    day_count = -(-article_count // max_ids["articles"])
    for day in range(1, day_count):
        with database.write() as session:
            _copy_day(session.connection(), max_ids, day, day_count - day)
    if is_postgres:
        with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("SET maintenance_work_mem = '2GB'")
            connection.exec_driver_sql("CREATE INDEX ix_search ON search USING gin (search)")
            connection.exec_driver_sql("ALTER TABLE revisions ENABLE TRIGGER index_words")
            for name in max_ids:
                connection.exec_driver_sql(f"SELECT setval('{name}_id_seq', max(id)) FROM {name}")
            connection.exec_driver_sql("VACUUM ANALYZE")


def _copy_day(connection: Connection, max_ids: dict[str, int], copy_index: int, days_back: int) -> None:
    is_postgres = connection.dialect.name == "postgresql"
    for name, (key, revision_column) in _HASH_COLUMNS.items():
        names = Base.metadata.tables[name].columns.keys()
        selected = ", ".join(f"'~{copy_index}' || {key}" if column == key else column for column in names)
        first_day = f"SELECT {revision_column} FROM revisions WHERE id <= {max_ids['revisions']}"
        select_sql = f"SELECT {selected} FROM {name} WHERE {key} IN ({first_day})"
        connection.exec_driver_sql(f"INSERT INTO {name} ({', '.join(names)}) {select_sql}")
    for name, id_columns in _ID_COLUMNS.items():
        table, values = Base.metadata.tables[name], []
        for column in table.columns:
            column_type = getattr(column.type, "impl", column.type)
            if column.name in id_columns:
                values.append(f"{column.name} + {copy_index * max_ids[id_columns[column.name]]}")
            elif name == "revisions" and column.name.endswith("_hash"):
                values.append(f"'~{copy_index}' || {column.name}")
            elif not isinstance(column_type, Date | DateTime):
                values.append(column.name)
            elif is_postgres:
                values.append(f"{column.name} - interval '{days_back} days'")
            else:
                values.append(f"date({column.name}, '-{days_back} days') || substr({column.name}, 11)")
        key_column, referenced_table = next(iter(id_columns.items()))
        select_sql = f"SELECT {', '.join(values)} FROM {name} WHERE {key_column} <= {max_ids[referenced_table]}"
        connection.exec_driver_sql(f"INSERT INTO {name} ({', '.join(table.columns.keys())}) {select_sql}")
    if is_postgres:
        max_id = max_ids["articles"]
        select_sql = f"SELECT rowid + {copy_index * max_id}, search FROM search WHERE rowid <= {max_id}"
        connection.exec_driver_sql(f"INSERT INTO search {select_sql}")
