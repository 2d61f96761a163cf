"""`serve` and `demo`."""

import gc
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from app.db.database import Database, translate_database_errors
from app.operations.jobs import Jobs
from app.operations.schedule import build_cron_trigger, run_scheduler
from app.operations.token import ensure_ops_token
from app.pipeline.upgrade import finish_upgrade
from app.settings import Settings, load_settings
from web.application import create_application

SHUTDOWN_TIMEOUT_SECONDS = 10


def serve_site(host: str, port: int, with_scheduler: bool) -> None:
    _exit_on_sigterm()
    _run_server(load_settings(), host, port, with_scheduler, is_demo=False)


def serve_demo(host: str, port: int) -> None:
    from app.demo import load_demo

    _exit_on_sigterm()
    os.environ["HF_HUB_OFFLINE"] = (
        "1"  # the demo never waits for a network; its sample also clusters without embeddings
    )
    with TemporaryDirectory(prefix="slantwise-demo-") as directory:
        _run_server(load_demo(load_settings(), Path(directory)), host, port, with_scheduler=False, is_demo=True)


def _run_server(settings: Settings, host: str, port: int, with_scheduler: bool, is_demo: bool) -> None:
    build_cron_trigger(settings.schedule)  # the dashboard reads it too, so an invalid one is rejected at startup
    with translate_database_errors():
        database = Database.open(settings)
        finish_upgrade(database, settings)
        settings = ensure_ops_token(settings, database)
    jobs = Jobs(database)
    config = uvicorn.Config(
        create_application(database, settings, None if is_demo else jobs, is_demo),
        host=host,
        port=port,
        access_log=False,
        log_config=None,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        # By default uvicorn trusts forwarded headers from any process on this machine.
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=list(map(str, settings.trusted_proxies)),
    )
    with ExitStack() as stack:
        stack.callback(database.close)
        socket = stack.enter_context(config.bind_socket())  # first, so that a server that cannot start collects nothing
        if with_scheduler:
            stack.enter_context(run_scheduler(settings.schedule, jobs))
        stack.callback(jobs.stop)
        gc.freeze()  # otherwise each full collection traverses all imported modules, stalling a request
        uvicorn.Server(config).run([socket])


def _exit_on_sigterm() -> None:
    # uvicorn raises the signal again once it has stopped; by default that would skip our clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
