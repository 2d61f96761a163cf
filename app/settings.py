"""Settings, read from `SLANTWISE_` variables. docs/settings.md describes each."""

import os
import re
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import OperatorError
from clustering.article import Algorithm
from ingest.outlets import DEFAULT_OUTLETS
from scoring.images.result import Device

PREFIX = "SLANTWISE_"
MIN_RETENTION_DAYS = 31
"""Longer than a run's catch-up range, or deleted articles would be collected again."""


def _split_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _validate_url(secret: SecretStr) -> SecretStr:
    if not re.fullmatch(r"https?://\S+", secret.get_secret_value()):
        raise ValueError("it must start with http:// or https://")
    return secret


Url = Annotated[str, Field(pattern=r"^https?://\S+$")]
SecretUrl = Annotated[SecretStr, AfterValidator(_validate_url)]
HomePath = Annotated[Path, AfterValidator(Path.expanduser)]
Networks = Annotated[list[IPv4Network | IPv6Network], NoDecode, BeforeValidator(_split_commas)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: HomePath = user_data_path("slantwise")
    database_url: str | None = Field(default=None, repr=False)
    outlets: HomePath = DEFAULT_OUTLETS
    gdelt_files_url: Url = "https://data.gdeltproject.org/gdeltv2"
    gdelt_api_url: Url = "https://api.gdeltproject.org/api/v2/doc/doc"
    allowed_networks: Networks = []
    host_delay: float = Field(default=1.0, ge=0, le=3600)
    # The day's last GKG file has settled by 01:00.
    schedule: str = "30 1 * * *"
    clustering: Algorithm = Algorithm.DBSCAN
    models_dir: HomePath | None = None
    device: Annotated[Device, BeforeValidator(str.lower)] = Device.AUTO
    full_text: bool = False
    contact: str | None = Field(default=None, pattern=r"^(?:https?://\S+|[^@\s:]+@[^@\s]+)$")
    ops_token: SecretStr | None = None
    trusted_proxies: Networks = []
    proxy: SecretUrl | None = None
    ping_url: SecretUrl | None = None
    log_format: Annotated[Literal["text", "json"], BeforeValidator(str.lower)] = "text"
    retention_days: int | None = Field(default=None, ge=MIN_RETENTION_DAYS, le=100_000)
    dask_scheduler: str | None = None
    # Each worker holds its own models, so their number is capped to bound memory.
    workers: int = Field(default_factory=lambda: min(4, os.process_cpu_count() or 1), ge=1)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        value = "not usable" if field in ("proxy", "ping_url") else repr(problem["input"])  # those may hold secrets
        raise OperatorError(f"{PREFIX}{field.upper()} is {value}: {problem['msg']}") from None
