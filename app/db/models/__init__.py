"""The ORM models. A change here needs a migration in alembic/versions."""

from app.db.models.articles import (
    IS_CURRENT_REVISION,
    IS_CURRENT_SCORE,
    IS_PUBLIC,
    SHOWS_IMAGE,
    Article,
    ArticleState,
    Fetch,
    Kind,
    Link,
    Outlet,
    is_outdated,
    is_published_from,
    is_published_on,
    is_published_through,
)
from app.db.models.base import Base, build_score_sort_key
from app.db.models.content import ArticleText, Embedding, Revision, Score
from app.db.models.derived import SEARCH, Span, Tally, Total, is_declared
from app.db.models.documents import AttributionRecord, DocumentRecord, EntityRecord
from app.db.models.events import IS_LIVE_EVENT, Event, EventDay
from app.db.models.images import Image, Thumbnail
from app.db.models.runs import GAP_STATES, FeedPoll, Pause, Run, RunKind, RunState, Slot, SourceState, StageRecord
from app.db.models.tasks import EVENT_STAGES, StageName, Task

__all__ = [
    "EVENT_STAGES",
    "GAP_STATES",
    "IS_CURRENT_REVISION",
    "IS_CURRENT_SCORE",
    "IS_LIVE_EVENT",
    "IS_PUBLIC",
    "SEARCH",
    "SHOWS_IMAGE",
    "Article",
    "ArticleState",
    "ArticleText",
    "AttributionRecord",
    "Base",
    "DocumentRecord",
    "Embedding",
    "EntityRecord",
    "Event",
    "EventDay",
    "FeedPoll",
    "Fetch",
    "Image",
    "Kind",
    "Link",
    "Outlet",
    "Pause",
    "Revision",
    "Run",
    "RunKind",
    "RunState",
    "Score",
    "Slot",
    "SourceState",
    "Span",
    "StageName",
    "StageRecord",
    "Tally",
    "Task",
    "Thumbnail",
    "Total",
    "build_score_sort_key",
    "is_declared",
    "is_outdated",
    "is_published_from",
    "is_published_on",
    "is_published_through",
]
