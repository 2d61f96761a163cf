"""Reads GDELT's file for each slot, and queries the DOC API for the slots that have none."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.models import Slot, SourceState
from app.db.repositories.links import store_links
from app.pipeline.context import Context
from app.pipeline.run_log import StageLog
from ingest.article import Link
from ingest.http.client import Client
from ingest.http.errors import FetchError
from ingest.outlets import OutletIndex
from ingest.reasons import Reason
from ingest.sources import doc_api, gkg
from nlp.characters import normalize_line


async def read_slots(
    context: Context, client: Client, starts: Sequence[datetime], index: OutletIndex, log: StageLog
) -> str | None:
    """Return the error of the first slot that stays unfilled, if any does."""
    for start in starts:
        await _read_file(context, client, start, index, log)
        log.done += 1
    if gaps := _load_gaps(context, starts):
        await _fill_gaps(context, client, gaps, index, log)
        gaps = _load_gaps(context, starts)
    log.counts.update(["slots done"] * (len(starts) - len(gaps)) + [f"slots {slot.state}" for slot in gaps])
    for slot in gaps:
        searched = f"; the DOC API has answered for {len(slot.searched_domains)} of {len(index.domains)} domains"
        log.add_error(f"slot {slot.start:%Y-%m-%d %H:%M} {slot.state}: {slot.error}{searched}")
    return gaps[0].error if gaps else None


async def _read_file(context: Context, client: Client, start: datetime, index: OutletIndex, log: StageLog) -> None:
    links, failure = [], None
    try:
        links = await gkg.fetch_slot_links(client, context.settings.gdelt_files_url, start, index)
    except FetchError as error:
        failure = error
    with context.database.write() as session:
        slot = session.get_one(Slot, start)
        if failure:
            slot.state = SourceState.MISSING if failure.reason is Reason.GONE else SourceState.FAILED
            slot.error = normalize_line(str(failure))
        else:
            _store_outlet_links(context, session, links, index, log)
            _mark_done(slot)


async def _fill_gaps(context: Context, client: Client, gaps: list[Slot], index: OutletIndex, log: StageLog) -> None:
    unsearched_domains = {
        slot.start: [name for name in index.domains if name not in slot.searched_domains] for slot in gaps
    }
    searches = doc_api.plan_searches(unsearched_domains)
    try:
        async for response in doc_api.iter_responses(
            client, context.settings.gdelt_api_url, searches, index, context.doc_rate_limit
        ):
            log.counts["DOC answers"] += 1
            with context.database.write() as session:
                _store_outlet_links(context, session, response.links, index, log)
                for start in response.search.slots if response.is_complete else ():
                    slot = session.get_one(Slot, start)
                    slot.searched_domains = [*slot.searched_domains, *response.search.domains]
                    if set(slot.searched_domains).issuperset(index.domains):
                        _mark_done(slot)
    except FetchError as error:
        log.add_error(f"stopped querying the DOC API: {error}")


def _load_gaps(context: Context, starts: Sequence[datetime]) -> list[Slot]:
    if not starts:
        return []
    with context.database.read() as session:
        unfinished = select(Slot).where(Slot.start.between(starts[0], starts[-1]), Slot.state != SourceState.DONE)
        return list(session.scalars(unfinished.order_by(Slot.start)))


def _store_outlet_links(
    context: Context, session: Session, links: list[Link], index: OutletIndex, log: StageLog
) -> None:
    outlet_ids = {link: context.outlet_ids[outlet] for link in links if (outlet := index.find(link.url))}
    log.counts["new articles"] += store_links(session, outlet_ids)


def _mark_done(slot: Slot) -> None:
    slot.state, slot.error, slot.searched_domains = SourceState.DONE, None, []
