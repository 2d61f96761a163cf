"""Reports a run's start and outcome to a cron monitor, such as Healthchecks."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_network
from urllib.parse import urlsplit

from app.http_client import create_client
from app.settings import Settings
from ingest.http.errors import FetchError
from ingest.http.limits import Policy

_ALL_NETWORKS = [ip_network("0.0.0.0/0"), ip_network("::/0")]  # the operator set the URL, and may host it privately

logger = logging.getLogger(__name__)


@contextmanager
def ping_monitor(settings: Settings) -> Iterator[None]:
    _send_ping(settings, "/start")
    try:
        yield
    except BaseException:
        _send_ping(settings, "/fail")
        raise
    _send_ping(settings, "")


def _send_ping(settings: Settings, suffix: str) -> None:
    async def request_url(url: str) -> None:
        async with create_client(settings.model_copy(update={"allowed_networks": _ALL_NETWORKS})) as client:
            await client.get(url, Policy(timeout_seconds=10, obey_robots=False))

    if settings.ping_url:
        parts = urlsplit(settings.ping_url.get_secret_value())
        try:
            asyncio.run(request_url(parts._replace(path=parts.path.rstrip("/") + suffix).geturl()))
        except FetchError as error:
            logger.warning("Could not ping SLANTWISE_PING_URL: %s", error.reason)  # the URL is a secret
