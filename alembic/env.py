"""Runs migrations on the connection that `Database.migrate` hands over, or on the configured database."""

from alembic import context
from sqlalchemy import Connection

from app.db.database import Database
from app.db.models import Base, is_declared
from app.settings import load_settings


def run_migrations(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, include_name=is_declared)
    with context.begin_transaction():
        context.run_migrations()


if provided := context.config.attributes.get("connection"):
    run_migrations(provided)
else:
    with Database.connect(load_settings()).engine.begin() as configured:
        run_migrations(configured)
