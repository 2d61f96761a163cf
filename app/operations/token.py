"""The operator's token."""

import logging
import os
import secrets

from pydantic import SecretStr

from app.db.database import Database
from app.settings import Settings

logger = logging.getLogger(__name__)


def ensure_ops_token(settings: Settings, database: Database) -> Settings:
    """If no token is set, read it from the data directory, creating it if necessary."""
    if settings.ops_token:
        return settings
    path = settings.data_dir / "ops-token"
    path.parent.mkdir(parents=True, exist_ok=True)
    with database.lock("token", wait=True), os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        path.chmod(0o600)
        if not (token := file.read().strip()):
            token = secrets.token_urlsafe(32)
            file.write(f"{token}\n")
    logger.info("The operator's token, for /ops, is in %s", path)
    return settings.model_copy(update={"ops_token": SecretStr(token)})
