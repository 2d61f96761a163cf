"""A worker pool on a Dask cluster. Needs the `cluster` extra."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Unpack, override

import distributed

from app.errors import OperatorError
from app.workers.pool import DEFAULT_TIMEOUT_SECONDS, CallOptions, WorkerPool
from nlp.hub import EMBEDDING_MODEL
from scoring.images.result import get_image_model_version
from scoring.manifest import get_model_version

CONNECT_TIMEOUT_SECONDS = 20
_CONNECTION_LOST = "Lost the connection to the Dask scheduler"


class DaskPool(WorkerPool):
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
        except (OSError, ValueError) as error:
            raise OperatorError(f"SLANTWISE_DASK_SCHEDULER: no scheduler with a worker responds ({error})") from error
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        self.worker_count = sum(worker["nthreads"] for worker in workers)
        self._has_gpu = any(worker["resources"].get("GPU") for worker in workers)
        self._running: set[distributed.Future[Any]] = set()

    @override
    def close(self) -> None:
        self._client.close()

    @override
    def submit[T](self, function: Callable[..., T], *arguments: Any, **options: Unpack[CallOptions]) -> Future[T]:
        local: Future[T] = Future()
        local.set_running_or_notify_cancel()
        # A partial, because Dask would search plain arguments for its own task specifications.
        call = partial(function, *arguments)
        timeout_seconds = options.get("timeout_seconds", DEFAULT_TIMEOUT_SECONDS)
        resources = {"GPU": 1} if options.get("prefer_gpu") and self._has_gpu else None
        try:
            remote = self._client.submit(
                _call_with_timeout, call, timeout_seconds, _get_model_versions(), pure=False, resources=resources
            )
        except Exception as error:
            raise OperatorError(f"{_CONNECTION_LOST}: {error}") from error
        self._running.add(remote)  # Dask cancels a task whose future is garbage-collected
        remote.add_done_callback(partial(self._copy_outcome, local))
        return local

    def _copy_outcome(self, local: Future[Any], remote: distributed.Future[Any]) -> None:
        self._running.discard(remote)
        try:
            local.set_result(remote.result())
        except BaseException as error:
            local.set_exception(error if remote.status == "error" else OperatorError(_CONNECTION_LOST))


def _get_model_versions() -> tuple[str, ...]:
    return get_model_version(), get_image_model_version(), EMBEDDING_MODEL


def _call_with_timeout[T](call: Callable[[], T], timeout_seconds: float, expected_versions: tuple[str, ...]) -> T:
    """A thread cannot be interrupted, so a timeout ends the worker process, which Dask restarts."""
    if expected_versions != _get_model_versions():
        raise OperatorError("a Dask worker has other model versions than this machine; install one release on all")
    timer = threading.Timer(timeout_seconds, os._exit, [1])
    timer.start()
    try:
        return call()
    finally:
        timer.cancel()
