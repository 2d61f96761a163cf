"""Builds the guarded HTTP client from the settings."""

from app.settings import Settings
from ingest.http.client import Client


def create_client(settings: Settings) -> Client:
    proxy = settings.proxy.get_secret_value() if settings.proxy else None
    return Client(settings.allowed_networks, settings.host_delay, proxy)
