"""Backups: a zip file with a manifest and one JSON array for each row, which either database can restore.

Tables are reflected from the database rather than taken from the models, so an older release's backup is loaded into
that release's schema and then migrated.
"""

import base64
import json
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import batched
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from app.db import models
from app.db.database import Database
from app.db.migrations import is_latest_revision, upgrade_schema
from app.errors import OperatorError

FORMAT = "slantwise backup 1"
BATCH_SIZE = 500

_MANIFEST = "manifest.json"
_TABLE_NAMES = {*models.Base.metadata.tables, "versions"}
"""Of every released schema."""
_COUNTED_BY_TRIGGERS = ("tallies", "totals")
_DECODERS: dict[type, Callable[[str], object]] = {
    bytes: base64.b64decode,
    date: date.fromisoformat,
    datetime: datetime.fromisoformat,
}


def write_backup(database: Database, path: Path) -> dict[str, int]:
    """Read one snapshot, so that a run can continue concurrently. Return each table's row count."""
    counts = {}
    with database.read() as session, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        connection = session.connection()
        revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        is_latest_revision(revision)  # a newer release may have tables that the backup would omit
        for table in _reflect_tables(connection):
            columns = (
                sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column for column in table.columns
            )
            rows = connection.execute(sa.select(*columns).execution_options(yield_per=BATCH_SIZE))
            counts[table.name] = 0
            with archive.open(f"{table.name}.jsonl", "w", force_zip64=True) as file:
                file.write(_encode_row(table.columns.keys()))
                for batch in rows.partitions():
                    file.write(b"".join(_encode_row(list(row)) for row in batch))
                    counts[table.name] += len(batch)
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "revision": revision, "rows": counts}, indent=2))
    return counts


def read_manifest(path: Path) -> dict[str, Any] | None:
    """Return None if `path` is not a Slantwise backup."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = dict(json.loads(archive.read(_MANIFEST)))
    except zipfile.BadZipFile, KeyError, ValueError, TypeError:
        return None
    return manifest if manifest.get("format") == FORMAT else None


def restore_backup(database: Database, path: Path, overwrite: bool) -> dict[str, int]:
    """In one transaction: if anything fails, the database is unchanged."""
    if not (manifest := read_manifest(path)):
        raise OperatorError(f"{path} is not a Slantwise backup, or is truncated")
    is_latest_revision(manifest["revision"])
    with database.lock("run", wait=False), database.write() as session, zipfile.ZipFile(path) as archive:
        connection = session.connection()
        _drop_tables(connection, overwrite)
        upgrade_schema(connection, manifest["revision"])
        # The trigger-maintained tables are loaded last, replacing the triggers' counts.
        for table in sorted(_reflect_tables(connection), key=lambda table: table.name in _COUNTED_BY_TRIGGERS):
            _load_table(connection, table, archive)
            if connection.scalar(sa.select(sa.func.count()).select_from(table)) != manifest["rows"][table.name]:
                raise OperatorError(f"{path} is damaged: it lacks rows of {table.name}")
        upgrade_schema(connection)
    return dict(manifest["rows"])


def _reflect_tables(connection: sa.Connection) -> list[sa.Table]:
    """Return the tables in foreign key order."""
    metadata = sa.MetaData()
    with warnings.catch_warnings(action="ignore"):  # about expression indexes, which are not needed
        metadata.reflect(connection, only=lambda name, _: name in _TABLE_NAMES)
    return metadata.sorted_tables


def _drop_tables(connection: sa.Connection, overwrite: bool) -> None:
    existing = _reflect_tables(connection)
    if existing and not overwrite and connection.scalar(sa.text("SELECT 1 FROM articles LIMIT 1")):
        raise OperatorError("the database already holds articles; pass --overwrite to replace its contents")
    for name in (models.SEARCH.name, "alembic_version", *(table.name for table in reversed(existing))):
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {name}")


def _load_table(connection: sa.Connection, table: sa.Table, archive: zipfile.ZipFile) -> None:
    is_postgres = connection.dialect.name == "postgresql"
    # Without a type, a JSON column stores its text unchanged.
    columns = (
        sa.column(column.name, None if isinstance(column.type, sa.JSON) else column.type) for column in table.columns
    )
    target = sa.table(table.name, *columns)
    # A row may reference a later row of its own table, so those references are set last.
    self_references = [key.parent.name for key in table.foreign_keys if key.references(table)]
    references: list[dict[str, Any]] = []
    is_counted = is_postgres and connection.scalar(
        sa.text(f"SELECT 1 FROM pg_trigger WHERE tgname = 'count_{table.name}'")
    )
    if is_counted:  # the trigger takes quadratic time within one transaction
        connection.exec_driver_sql(f"ALTER TABLE {table.name} DISABLE TRIGGER count_{table.name}")
    connection.execute(table.delete())
    for batch in batched(_read_rows(table, archive), BATCH_SIZE, strict=False):
        references += (
            {"row": row["id"], **{name: row[name] for name in self_references}}
            for row in batch
            if any(map(row.get, self_references))
        )
        connection.execute(target.insert(), [row | dict.fromkeys(self_references) for row in batch])
    if references:
        connection.execute(target.update().where(target.c.id == sa.bindparam("row")), references)
    if is_counted:
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ENABLE TRIGGER count_{table.name}")
    if is_postgres and "id" in table.columns:
        connection.execute(
            sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(table.name, "id"), sa.func.max(table.c.id)))
        )


def _read_rows(table: sa.Table, archive: zipfile.ZipFile) -> Iterator[dict[str, Any]]:
    with archive.open(f"{table.name}.jsonl") as file:
        names = json.loads(next(file))
        decoders = {name: decode for name in names if (decode := _DECODERS.get(table.c[name].type.python_type))}
        for line in file:
            row = dict(zip(names, json.loads(line), strict=True))
            yield row | {name: decode(row[name]) for name, decode in decoders.items() if row[name] is not None}


def _encode_row(values: list[Any]) -> bytes:
    def encode_value(value: bytes | date) -> str:
        return base64.b64encode(value).decode() if isinstance(value, bytes) else value.isoformat()

    return json.dumps(values, default=encode_value).encode() + b"\n"
