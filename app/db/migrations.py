"""Runs this release's migrations."""

from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import Connection

from app.errors import OperatorError


def is_latest_revision(revision: str) -> bool:
    """Raises OperatorError if `revision` is from a newer release."""
    # A migration's file name starts with its revision.
    revisions = sorted(path.name.partition("_")[0] for path in _get_script_directory().glob("versions/[0-9]*.py"))
    if revision not in revisions:
        raise OperatorError("a newer Slantwise wrote this data; upgrade to open it")
    return revision == revisions[-1]


def upgrade_schema(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_get_script_directory()).replace("%", "%%"))
    command.upgrade(config, revision)


def _get_script_directory() -> Path:
    environment = find_spec("slantwise_migrations.env")
    assert environment and environment.origin
    return Path(environment.origin).parent
