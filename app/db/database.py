"""Connections, transactions and locks, on SQLite or PostgreSQL."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import filelock
from sqlalchemy import URL, Connection, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from app.db.migrations import is_latest_revision, upgrade_schema
from app.errors import OperatorError
from app.settings import Settings

BUSY_TIMEOUT_SECONDS = 60
MAX_EXTRA_CONNECTIONS = 60
# A prepared statement's generic plan ignores the selectivity of its parameters.
_POSTGRES_CONNECT_ARGS = {"connect_timeout": 10, "prepare_threshold": None}


class LockHeldError(OperatorError):
    pass


class Database:
    def __init__(self, url: URL) -> None:
        self._file = Path(url.database or "").resolve() if url.get_backend_name() == "sqlite" else None
        if self._file:
            self.engine = create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_SECONDS}, max_overflow=-1)
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _emit_sqlite_begin)
        else:
            self.engine = create_engine(
                url, pool_pre_ping=True, max_overflow=MAX_EXTRA_CONNECTIONS, connect_args=_POSTGRES_CONNECT_ARGS
            )
            event.listen(self.engine, "begin", _acquire_write_lock)
        self._run_lock: Any = None
        self._writer = self.engine.execution_options(writes=True)
        # One snapshot for a whole read, as on SQLite, so that a list's total and its items agree.
        snapshots = self.engine if self._file else self.engine.execution_options(isolation_level="REPEATABLE READ")
        self._read_sessions = sessionmaker(snapshots)
        self._write_sessions = sessionmaker(self._writer, expire_on_commit=False)

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        try:
            return cls(_get_database_url(settings))
        except ModuleNotFoundError as error:
            raise OperatorError(f"{error}; for PostgreSQL, install Slantwise's `postgres` extra") from error

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Connect, creating or upgrading the tables where that is needed."""
        database = cls.connect(settings)
        database.migrate()
        return database

    def close(self) -> None:
        """On SQLite, closing the last connection checkpoints the WAL into the database file."""
        if observer := vars(self).pop("_observer", None):
            observer.close()
        self.engine.dispose()

    def read(self) -> Session:
        return self._read_sessions()

    def write(self) -> AbstractContextManager[Session]:
        """A transaction that commits at its end. Keep it short: on SQLite it holds the only write lock."""
        if self._run_lock:
            try:
                self._run_lock.execute("SELECT 1")
            except Exception as error:  # the lock ended with that connection, so another run may have started
                raise OperatorError(
                    "Lost the PostgreSQL connection that holds the run lock; the next run resumes."
                ) from error
        return self._write_sessions.begin()

    def get_change_token(self) -> object:
        """Return a value that changes with every commit. Cheap."""
        if not self._file:
            with self.engine.connect() as connection:
                return connection.exec_driver_sql("SELECT pg_current_snapshot()::text").scalar()
        return self._observer.execute("PRAGMA data_version").fetchone()

    @cached_property
    def _observer(self) -> sqlite3.Connection:
        """`data_version` is relative to a connection, so the same one must always read it."""
        return sqlite3.connect(self._file or "", check_same_thread=False)

    @contextmanager
    def lock(self, name: str, wait: bool) -> Iterator[None]:
        """Hold a lock among all users of this database. It is released when its process ends."""
        lock_held_error = LockHeldError(f"another {name} is in progress on this database")
        if self._file:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock = filelock.FileLock(f"{self._file}.{name}.lock").acquire(blocking=wait)
            except filelock.Timeout:
                raise lock_held_error from None
            with lock:
                yield
            return
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.detach()  # never pooled, so that no lock can outlive its holder
            acquire = func.pg_advisory_lock if wait else func.pg_try_advisory_lock
            if connection.scalar(select(acquire(_get_lock_key(name)))) is False:
                raise lock_held_error
            if name == "run":
                self._run_lock = connection.connection.dbapi_connection
            try:
                yield
            finally:
                self._run_lock = None if name == "run" else self._run_lock
                # Closing would release it too, but asynchronously.
                with suppress(DBAPIError):
                    connection.execute(select(func.pg_advisory_unlock_all()))

    def exists(self) -> bool:
        return (not self._file or self._file.exists()) and inspect(self.engine).has_table("alembic_version")

    def is_up_to_date(self) -> bool:
        """Raises OperatorError if it is newer than this code."""
        if not self.exists():
            return False
        with self.read() as session:
            return is_latest_revision(session.scalar(text("SELECT version_num FROM alembic_version")))

    def migrate(self) -> None:
        if not self.is_up_to_date():  # avoids importing Alembic on most starts
            with self.lock("migration", wait=True), self._writer.begin() as connection:
                upgrade_schema(connection)


@contextmanager
def translate_database_errors() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise OperatorError(f"the database failed: {error.orig}") from error


def _get_database_url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.data_dir / "slantwise.db"))
    try:
        url = make_url(settings.database_url)
    except ArgumentError, ValueError:
        raise OperatorError("SLANTWISE_DATABASE_URL is not a database URL") from None  # it may hold a password
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise OperatorError("SLANTWISE_DATABASE_URL must name a SQLite file or a PostgreSQL database")
    return url


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we begin transactions ourselves, so that migrations are in one too
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON")


def _emit_sqlite_begin(connection: Connection) -> None:
    # A deferred transaction fails without waiting if another commits between its first read and first write.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _acquire_write_lock(connection: Connection) -> None:
    # One writer at a time, as on SQLite: two would deadlock over the tallies.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_get_lock_key('write')})")


def _get_lock_key(name: str) -> int:
    return zlib.crc32(f"slantwise {name}".encode())
