"""When runs start: at once, on the schedule, and hourly for the feeds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

from app.clock import get_utc_now
from app.errors import OperatorError
from app.operations.jobs import Jobs

FEED_SCHEDULE = "5 * * * *"
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun")


@contextmanager
def run_scheduler(schedule: str, jobs: Jobs) -> Iterator[None]:
    # By default APScheduler drops a job that is a second late, as after a laptop's sleep.
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True})
    scheduler.add_job(jobs.collect, build_cron_trigger(schedule), id="collect", next_run_time=get_utc_now())
    scheduler.add_job(jobs.poll_feeds, build_cron_trigger(FEED_SCHEDULE), id="feeds")
    scheduler.start()
    jobs.is_scheduled = True
    try:
        yield
    finally:
        scheduler.shutdown()


def get_next_run_time(expression: str, after: datetime) -> datetime | None:
    next_time: datetime | None = build_cron_trigger(expression).get_next_fire_time(None, after + timedelta(seconds=1))
    return next_time


def build_cron_trigger(expression: str) -> BaseTrigger:
    """Read five cron fields as cron does. APScheduler counts weekdays from Monday, and ANDs the two day fields."""
    try:
        minute, hour, day, month, weekday = expression.split()
        weekday = ",".join(map(_convert_weekdays_to_names, weekday.split(",")))
        days = [(day, weekday)] if "*" in (day[0], weekday[0]) else [(day, "*"), ("*", weekday)]
        return OrTrigger(
            [
                CronTrigger.from_crontab(f"{minute} {hour} {of_month} {month} {of_week}", UTC)
                for of_month, of_week in days
            ]
        )
    except ValueError as error:
        raise OperatorError(f"SLANTWISE_SCHEDULE is {expression!r}, not five cron fields: {error}") from error


def _convert_weekdays_to_names(part: str) -> str:
    match = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/(\d))?", re.sub(r"^\*/", "0-6/", part))
    if not match:
        return part
    return ",".join(_WEEKDAYS[int(match[1]) : int(match[2] or match[1]) + 1 : int(match[3] or 1)])
