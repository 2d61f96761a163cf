"""Worker pools for CPU-bound functions. A call that hangs or crashes its worker affects no other call."""

import asyncio
import multiprocessing
import os
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypedDict, Unpack, override

from pebble import ProcessPool

from app.errors import OperatorError

DEFAULT_TIMEOUT_SECONDS = 60
_QUEUED_CALLS_PER_WORKER = 8


@dataclass(frozen=True)
class WorkerFailure:
    cause: str


class CallOptions(TypedDict, total=False):
    timeout_seconds: float
    prefer_gpu: bool


class WorkerPool(ABC):
    """The methods that return a WorkerFailure still raise OperatorError, which is never the input's fault."""

    worker_count: int

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def submit[T](self, function: Callable[..., T], *arguments: Any, **options: Unpack[CallOptions]) -> Future[T]: ...

    def map[T](
        self, function: Callable[..., T], inputs: Iterable[tuple[Any, ...]], **options: Unpack[CallOptions]
    ) -> Iterator[T | WorkerFailure]:
        """Yield each input's result in order, with a bounded number of calls in flight."""
        pending: deque[Future[T]] = deque()
        for arguments in inputs:
            pending.append(self.submit(function, *arguments, **options))
            if len(pending) >= self.worker_count * _QUEUED_CALLS_PER_WORKER:
                yield _get_outcome(pending.popleft())
        yield from map(_get_outcome, pending)

    async def call[T](self, function: Callable[..., T], *arguments: Any, **options: Unpack[CallOptions]) -> T:
        return await asyncio.wrap_future(self.submit(function, *arguments, **options))

    async def try_call[T](
        self, function: Callable[..., T], *arguments: Any, **options: Unpack[CallOptions]
    ) -> T | WorkerFailure:
        future = self.submit(function, *arguments, **options)
        with suppress(Exception):
            await asyncio.wrap_future(future)
        return _get_outcome(future)

    async def try_each[Key, T](
        self, function: Callable[..., T], inputs: Mapping[Key, tuple[Any, ...]]
    ) -> dict[Key, T | WorkerFailure]:
        outcomes = await asyncio.gather(*(self.try_call(function, *arguments) for arguments in inputs.values()))
        return dict(zip(inputs, outcomes, strict=True))


class LocalPool(WorkerPool):
    """Processes on this machine, started by the first call."""

    def __init__(self, worker_count: int) -> None:
        self.worker_count = worker_count
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPool(worker_count, initializer=_initialize_worker, context=context)

    @override
    def close(self) -> None:
        self._pool.stop()
        self._pool.join()

    @override
    def submit[T](self, function: Callable[..., T], *arguments: Any, **options: Unpack[CallOptions]) -> Future[T]:
        timeout_seconds = options.get("timeout_seconds", DEFAULT_TIMEOUT_SECONDS)
        return self._pool.schedule(function, list(arguments), timeout=timeout_seconds)


def _get_outcome[T](future: Future[T]) -> T | WorkerFailure:
    try:
        return future.result()
    except OperatorError:
        raise
    except Exception as error:
        return WorkerFailure(f"{type(error).__name__}: {error}")


def _initialize_worker() -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # one core for each worker
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
