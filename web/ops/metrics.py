"""Serializes the status in the Prometheus exposition format."""

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from app.operations.health import JobState
from app.operations.overview import RunItem, Status


def serialize_metrics(status: Status, last_runs: list[RunItem]) -> bytes:
    registry = CollectorRegistry()

    def create_gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"slantwise_{name}", description, labels, registry=registry)

    create_gauge("needs_attention", "Whether a job is late, hung or failed.").set(status.needs_attention)
    create_gauge("warnings", "Number of feed and outlet warnings.").set(len(status.warnings))
    create_gauge("articles", "Number of public articles.").set(status.article_count)
    create_gauge("events", "Number of public events.").set(status.event_count)
    create_gauge("missing_slots", "Number of missing GDELT slots in the last 30 days.").set(len(status.missing_slots))
    create_gauge("image_scoring", "Whether image scoring is enabled.").set(status.image_scoring == "on")
    # Not `job`, a label that Prometheus sets itself.
    states = create_gauge("job_state", "1 for the state that a job is in.", "name", "state")
    successes = create_gauge("job_last_success_timestamp_seconds", "End time of the job's last successful run.", "name")
    for job in status.jobs:
        successes.labels(job.name).set(job.last_success.timestamp() if job.last_success else 0)
        for state in JobState:
            states.labels(job.name, state).set(job.state is state)
    backlog = create_gauge("backlog_articles", "Number of articles queued for a stage.", "stage")
    for name, count in status.backlog.items():
        backlog.labels(name).set(count)
    seconds = create_gauge("last_run_stage_seconds", "Stage duration, or elapsed time if it is running.", "stage")
    done = create_gauge("last_run_stage_done", "Number of items that the stage processed.", "stage")
    for run in last_runs:
        for stage in run.stages:
            seconds.labels(stage.name).set(((stage.finished_at or run.alive_at) - stage.started_at).total_seconds())
            done.labels(stage.name).set(stage.done)
    return generate_latest(registry)
