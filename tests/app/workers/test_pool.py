import os
import time

from app.workers.pool import LocalPool, WorkerFailure


def test_a_call_that_hangs_or_crashes_affects_no_other():
    with LocalPool(1) as workers:
        hung, slept = workers.map(time.sleep, [(60,), (0,)], timeout_seconds=1)
        [died] = workers.map(os._exit, [(1,)])
        assert isinstance(hung, WorkerFailure)
        assert slept is None
        assert isinstance(died, WorkerFailure)
        assert list(workers.map(abs, ((-number,) for number in range(50)))) == list(range(50))
