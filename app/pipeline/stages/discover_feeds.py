"""Polls one outlet's feed, and records the outcome."""

from datetime import timedelta

from app.db.models import FeedPoll, SourceState
from app.db.repositories.links import store_links
from app.pipeline.context import Context
from app.pipeline.plan import Plan
from app.pipeline.run_log import StageLog
from ingest.article import Link
from ingest.dates import validate_publication_time
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.outlets import Outlet, OutletIndex
from ingest.reasons import Reason
from ingest.sources.feeds import Feed, fetch_feed
from ingest.urls import get_host
from nlp.characters import normalize_line

MAX_FEED_AGE = timedelta(days=7)


async def poll_feed(
    context: Context, client: Client, outlet: Outlet, plan: Plan, index: OutletIndex, log: StageLog
) -> str | None:
    """Return the feed's error, if any."""
    now = context.clock()
    try:
        feed = await fetch_feed(client, outlet.feed_url or "", now)
    except FetchError as failure:
        feed = Feed(error=failure)
    # A link belongs to the outlet that hosts it, whichever feed lists it.
    owners = {link: owner for link in feed.links if (owner := index.find(link.url))}
    newest = max(filter(None, (validate_publication_time(link.published, now) for link in feed.links)), default=None)

    state, error = SourceState.DONE, None
    if feed.error:
        state = SourceState.MISSING if feed.error.reason is Reason.GONE else SourceState.FAILED
        error = normalize_line(str(feed.error))
    elif feed.links and not owners:
        state, error = (
            SourceState.FAILED,
            f"its links point to {get_host(feed.links[0].url)}, which is no outlet's domain",
        )
    elif newest and now - newest > MAX_FEED_AGE and newest < plan.feeds_from:
        state, error = SourceState.MISSING, f"it is stale: its newest item is from {newest:%Y-%m-%d}"

    outlet_ids = {link: context.outlet_ids[owner] for link, owner in owners.items() if _is_in_range(link, plan)}
    with context.database.write() as session:
        log.counts["new articles"] += store_links(session, outlet_ids)
        poll = FeedPoll(run_id=context.log.id, outlet_id=context.outlet_ids[outlet], state=state, error=error)
        session.add(poll)
    log.done += 1
    log.count_outcome(f"feeds {state}")
    if error:
        log.add_error(f"feed of {outlet.name} {state}: {error}")
    return error and f"{outlet.name}'s: {error}"


def _is_in_range(link: Link, plan: Plan) -> bool:
    published = validate_publication_time(link.published, link.seen)
    return not published or (plan.feeds_from <= published and (not plan.feeds_until or published < plan.feeds_until))
