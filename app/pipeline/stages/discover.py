"""Discovers links from GDELT and the outlets' feeds."""

import asyncio

from app.errors import OperatorError
from app.http_client import create_client
from app.pipeline.context import Context
from app.pipeline.plan import Plan, Scope, make_plan
from app.pipeline.run_log import StageLog
from app.pipeline.stages.discover_feeds import poll_feed
from app.pipeline.stages.discover_gdelt import read_slots
from ingest.outlets import Outlet, OutletIndex


def discover_links(context: Context, scope: Scope) -> None:
    """Raises OperatorError if no source could be read, which must never look like a day without news."""
    with context.database.write() as session:
        plan = make_plan(session, scope, context.log.id, context.clock())
    outlets = [outlet for outlet in context.outlet_ids if outlet.feed_url]
    with context.log.record_stage("discover", len(plan.slots) + len(outlets)) as log:
        gdelt_error, *feed_errors = asyncio.run(_read_sources(context, plan, outlets, log))
    if not log.total or plan.has_done_slots or log.counts.keys() & {"slots done", "feeds done", "DOC answers"}:
        return
    causes = [f"GDELT's files: {gdelt_error}"] if gdelt_error else []
    if feed_errors:
        causes.append(f"{len(feed_errors)} feeds, such as {feed_errors[0]}")
    raise OperatorError(
        f"No source could be reached. {'. '.join(causes)}. To see Slantwise offline, run `slantwise demo`."
    )


async def _read_sources(context: Context, plan: Plan, outlets: list[Outlet], log: StageLog) -> list[str | None]:
    """Return GDELT's error, and then each feed's."""
    index = OutletIndex(context.outlet_ids)
    async with create_client(context.settings) as client:
        polls = (poll_feed(context, client, outlet, plan, index, log) for outlet in outlets)
        return await asyncio.gather(read_slots(context, client, plan.slots, index, log), *polls)
