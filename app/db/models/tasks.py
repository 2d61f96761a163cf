"""The task queue's table."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from app.db.models.base import Base


class StageName(StrEnum):
    """The stages that take their work from the queue."""

    FETCH = "fetch"
    INDEX = "index"
    COPIES = "copies"
    SCORE = "score"
    EMBED = "embed"
    CLUSTER = "cluster"
    SUMMARIZE = "summarize"
    STORIES = "stories"
    IMAGES = "images"
    RESCORE = "rescore"


EVENT_STAGES = (StageName.SUMMARIZE, StageName.STORIES)
"""Their subjects are events. Those of all other stages are articles."""


class Task(Base):
    """One stage's pending or failed work on one subject. A completed task is deleted."""

    __tablename__ = "tasks"
    stage: Mapped[StageName] = mapped_column(primary_key=True)
    subject_id: Mapped[int] = mapped_column(primary_key=True)
    version: Mapped[str]
    """The model version of its attempts, so that a new model can retry what an earlier one failed on."""
    attempt_count: Mapped[int]
    next_attempt_at: Mapped[datetime | None]
    """None once the task has failed permanently."""
    error: Mapped[str | None]

    __table_args__ = (Index(None, "stage", "next_attempt_at"),)
