"""`backup` and `restore`."""

import os
import zlib
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

from app.db.backup import read_manifest, restore_backup, write_backup
from app.db.database import Database, translate_database_errors
from app.errors import OperatorError
from app.pipeline.upgrade import finish_upgrade
from app.settings import load_settings


def create_backup(path: Path) -> None:
    if path.exists() and path.stat().st_size and not read_manifest(path):
        raise OperatorError(f"{path} exists and is not a Slantwise backup, so it was not overwritten")
    with translate_database_errors(), closing(Database.connect(load_settings())) as database:
        if not database.exists():
            raise OperatorError(
                "there is no Slantwise database here; check SLANTWISE_DATA_DIR and SLANTWISE_DATABASE_URL"
            )
        # An earlier backup is replaced only by a complete one.
        with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as temporary_file:
            try:
                counts = write_backup(database, Path(temporary_file.name))
                os.fsync(temporary_file.fileno())
                Path(temporary_file.name).replace(path)
            finally:
                Path(temporary_file.name).unlink(missing_ok=True)
    print(f"Wrote {_format_counts(counts)} to {path}")


def restore_database(path: Path, overwrite: bool) -> None:
    settings = load_settings()
    with translate_database_errors(), closing(Database.connect(settings)) as database:
        try:
            counts = restore_backup(database, path, overwrite)
        except (BadZipFile, zlib.error, EOFError, KeyError, ValueError) as error:
            raise OperatorError(f"{path} is damaged, and nothing was changed: {error}") from error
        finish_upgrade(database, settings)
    print(f"Restored {_format_counts(counts)} from {path}")


def _format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{counts.get(name, 0):,} {name}" for name in ("articles", "events", "thumbnails"))
