"""Runs, their stages, and the state of each source."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.db.models.articles import Outlet
from app.db.models.base import Base


class SourceState(StrEnum):
    DUE = "due"
    DONE = "done"
    MISSING = "missing"
    FAILED = "failed"


GAP_STATES = (SourceState.MISSING, SourceState.FAILED)
"""A slot in one of these is a gap in the collection."""


class Slot(Base):
    __tablename__ = "slots"
    start: Mapped[datetime] = mapped_column(primary_key=True)
    state: Mapped[SourceState] = mapped_column(default=SourceState.DUE, index=True)
    error: Mapped[str | None]
    searched_domains: Mapped[list[str]] = mapped_column(default=list)
    """Those that the DOC API has answered for, so that several runs can fill one slot."""


class FeedPoll(Base):
    __tablename__ = "feed_polls"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    outlet_id: Mapped[int] = mapped_column(ForeignKey("outlets.id"), primary_key=True)
    state: Mapped[SourceState]
    error: Mapped[str | None]

    outlet: Mapped[Outlet] = relationship()


class RunKind(StrEnum):
    DUE = "due"
    DATES = "dates"
    FEEDS = "feeds"
    IMPORT = "import"


class RunState(StrEnum):
    RUNNING = "running"
    OK = "ok"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Run(Base):
    __tablename__ = "runs"
    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[RunKind]
    state: Mapped[RunState] = mapped_column(default=RunState.RUNNING)
    started_at: Mapped[datetime]
    alive_at: Mapped[datetime]
    progress_at: Mapped[datetime | None]
    """When it last completed a unit of work."""
    finished_at: Mapped[datetime | None]
    last_slot: Mapped[datetime | None]
    """For a run of all that is due, the newest slot that it planned; the next run resumes after it."""
    error: Mapped[str | None]

    stages: Mapped[list[StageRecord]] = relationship(order_by="StageRecord.position")


class StageRecord(Base):
    __tablename__ = "stages"
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    total: Mapped[int | None]
    done: Mapped[int]
    counts: Mapped[dict[str, Any]]
    errors: Mapped[list[str]]


class Pause(Base):
    """While there is a row, the schedule starts no run."""

    __tablename__ = "pauses"
    since: Mapped[datetime] = mapped_column(primary_key=True)
