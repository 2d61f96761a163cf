"""Starts `slantwise run` as a child process, so that the web process holds no model."""

import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress

from sqlalchemy.exc import DBAPIError

from app.db.database import Database, LockHeldError
from app.queries.collection import get_pause_time

logger = logging.getLogger(__name__)


class Jobs:
    """Runs one child at a time, so a job that becomes due during another waits instead of being dropped."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._run_lock = threading.RLock()
        self._state_lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._requested: set[tuple[str, ...]] = set()
        self._is_stopped = False
        self._has_collection_failed = False
        self.is_scheduled = False

    def collect(self) -> None:
        self._has_collection_failed = not self._run_scheduled()

    def poll_feeds(self) -> None:
        if self._has_collection_failed:
            self.collect()  # retry a failed collection before the next daily run
        else:
            self._run_scheduled("--feeds-only")

    def start(self, *options: str) -> None:
        """Start a run for the operator, even if paused. A request equal to a waiting one is ignored."""
        with self._state_lock:
            if options not in self._requested:
                self._requested.add(options)
                threading.Thread(target=self._run_child, args=options, daemon=True).start()

    def stop(self) -> None:
        with self._state_lock:
            self._is_stopped = True
            if self._child:
                self._child.terminate()
        with self._run_lock:
            pass  # wait for the child to record its final state

    def _run_scheduled(self, *options: str) -> bool:
        try:
            # Of several servers on one database, the first to take this lock does the job for all.
            with self._run_lock, suppress(LockHeldError), self._database.lock("schedule", wait=False):
                with self._database.read() as session:
                    is_paused = get_pause_time(session)
                if is_paused:
                    logger.info("The schedule is paused, so no run starts.")
                return not is_paused and self._run_child(*options)
        except DBAPIError as error:
            logger.error("Cannot start the scheduled run: %s", error.orig)
            return False
        return True

    def _run_child(self, *options: str) -> bool:
        with self._run_lock:
            with self._state_lock:
                self._requested.discard(options)
                if self._is_stopped:
                    return False
                # -P keeps a `cli` package in the working directory off sys.path. Piped, the child draws no bars.
                command = [sys.executable, "-P", "-m", "cli", "run", "--wait", *options]
                environment = os.environ | {
                    "SLANTWISE_LOG_FORMAT": "text"
                }  # its lines are logged again, in this process's format
                self._child = subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
                )
            with self._child as child:
                for line in child.stdout or ():
                    logger.info("%s", line.decode(errors="replace").rstrip())
            return child.returncode == 0
