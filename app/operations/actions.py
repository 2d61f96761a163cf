"""The operator's actions."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field
from sqlalchemy import delete
from sqlalchemy.orm import Session

from app.db.database import Database
from app.db.models import Article, ArticleState, Pause
from app.errors import OperatorError
from app.operations import editing
from app.operations.jobs import Jobs
from app.pipeline.plan import build_date_scope
from app.queries.articles import resolve_article
from app.queries.collection import get_pause_time
from app.schemas.filters import MAX_ID, Day, Parameters

_QUEUE_ONLY_OPTIONS = ("--feeds-only",)  # the shortest run, which like every run processes the task queue


class ActionType(StrEnum):
    RUN = "run"
    RERUN = "rerun"
    RETRY = "retry"
    PAUSE = "pause"
    RESUME = "resume"
    REFETCH = "refetch"
    NOTE = "note"
    TAKE_DOWN = "take_down"
    PUT_BACK = "put_back"


class Action(Parameters):
    action: ActionType
    date: Day | None = Field(default=None, description="For `rerun`.")
    article_id: int | None = Field(default=None, ge=0, le=MAX_ID, description="For the last four actions.")
    note: str = Field(default="", max_length=1000, description="Public. For `note`, and optional for `take_down`.")


def perform_action(action: Action, database: Database, jobs: Jobs | None, now: datetime) -> None:
    """Raises OperatorError."""
    with database.write() as session:
        options = _apply_action(session, action, now)
        if options is not None and jobs is None:
            raise OperatorError("this site collects nothing")
    if jobs is not None and options is not None:
        jobs.start(*options)


def _apply_action(session: Session, action: Action, now: datetime) -> tuple[str, ...] | None:
    """Apply `action`, and return the options of the run to start, if any."""
    match action.action:
        case ActionType.RUN:
            return ()
        case ActionType.RERUN:
            if not action.date:
                raise OperatorError("name the `date` to run")
            build_date_scope(action.date, action.date, now.date())
            return "--date", action.date.isoformat()
        case ActionType.RETRY:
            editing.retry_failures(session, now)
            return ()
        case ActionType.PAUSE:
            session.merge(Pause(since=get_pause_time(session) or now))
        case ActionType.RESUME:
            session.execute(delete(Pause))
        case ActionType.REFETCH:
            editing.request_refetch(session, _get_article(session, action))
            return _QUEUE_ONLY_OPTIONS
        case ActionType.NOTE:
            editing.set_note(_get_article(session, action), action.note, now)
        case ActionType.TAKE_DOWN:
            article = _get_article(session, action)
            editing.set_note(article, action.note or article.correction or "", now)
            editing.take_down_article(session, article)
        case ActionType.PUT_BACK:
            editing.restore_article(session, _get_article(session, action))
    return None


def _get_article(session: Session, action: Action) -> Article:
    article = resolve_article(session, action.article_id or 0)
    if not article or article.state is ArticleState.LISTED:
        raise OperatorError("there is no such article; `article_id` is the number in its URL")
    return article
