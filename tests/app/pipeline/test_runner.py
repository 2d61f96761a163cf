import pytest
from sqlalchemy import select, update

from app.db.models import Event, Run, StageName, Task
from app.db.repositories.tasks import enqueue_outdated, enqueue_tasks
from app.errors import OperatorError
from app.pipeline.runner import run_stage
from app.pipeline.stage import Stage, split_batches
from app.pipeline.task_queue import MAX_ATTEMPTS, Failure
from app.workers import functions
from app.workers.pool import LocalPool
from tests.support import news
from tests.support.harness import AS_OPERATOR, NOW, on_both_databases

pytestmark = on_both_databases


def build_stage(harness, subject_ids, process_subjects):
    """Queue the subjects, and return a stage that stores what `process_subjects` returns as its failures."""

    class RecordingStage(Stage):
        name = StageName.SCORE
        version = "v1"
        batches, exhausted_ids = [], []

        def plan_lanes(self, session, due_ids):
            return [split_batches(sorted(session.scalars(due_ids)), 2)]

        async def process_batch(self, batch):
            self.batches.append(list(batch))
            return process_subjects(batch)

        def store_result(self, session, batch, result):
            return result or {}

        def store_exhausted(self, session, subject_ids):
            self.exhausted_ids.extend(subject_ids)

    with harness.database.write() as session:
        enqueue_tasks(session, subject_ids, StageName.SCORE)
    return RecordingStage


def test_a_crashing_subject_is_isolated_and_given_up_while_the_others_complete(harness):
    def process_subjects(batch):
        if 1 in batch:
            raise ValueError("bad subject")

    stage = build_stage(harness, [1, 2, 3], process_subjects)
    for _ in range(MAX_ATTEMPTS):
        with pytest.raises(ValueError, match="bad subject"):
            run_stage(harness.create_context(), stage)
    run_stage(harness.create_context(), stage)
    assert stage.batches == [[1, 2], [3], [1], [2], [1]]
    assert stage.exhausted_ids == [1]
    [task] = harness.load_rows(Task)
    assert task.next_attempt_at is None
    assert task.error == "ValueError: bad subject"


def test_a_subject_that_killed_every_run_is_not_attempted_again(harness):
    stage = build_stage(harness, [1], lambda batch: None)
    with harness.database.write() as session:
        session.execute(update(Task).values(attempt_count=MAX_ATTEMPTS))
    run_stage(harness.create_context(), stage)
    assert stage.batches == []
    assert stage.exhausted_ids == [1]


def test_an_infrastructure_failure_costs_no_attempt(harness):
    def process_subjects(batch):
        raise OperatorError("no workers")

    stage = build_stage(harness, [1, 2, 3], process_subjects)
    with pytest.raises(OperatorError):
        run_stage(harness.create_context(), stage)
    assert [task.attempt_count for task in harness.load_rows(Task)] == [0, 0, 0]


def test_a_task_that_is_enqueued_during_its_attempt_stays_queued(harness):
    def process_subjects(batch):
        with harness.database.write() as session:
            enqueue_tasks(session, [1], StageName.SCORE)

    run_stage(harness.create_context(), build_stage(harness, [1, 2], process_subjects))
    assert [task.subject_id for task in harness.load_rows(Task)] == [1]


def test_only_a_new_version_retries_a_permanent_failure(harness):
    stage = build_stage(harness, [1], lambda batch: {1: Failure("unsupported", is_permanent=True)})
    run_stage(harness.create_context(), stage)
    for version, expected_count in (("v1", 1), ("v2", 0)):
        with harness.database.write() as session:
            enqueue_outdated(session, select(Task.subject_id), StageName.SCORE, version)
        assert [task.attempt_count for task in harness.load_rows(Task)] == [expected_count]


def test_a_failing_stage_skips_no_other_and_the_operator_can_retry_it(harness, workers):
    class CopiesCrashingPool(LocalPool):
        def submit(self, function, *arguments, **options):
            return (
                workers.submit(int, "x")
                if function is functions.find_originals
                else workers.submit(function, *arguments, **options)
            )

    harness.now = NOW.replace(day=20)
    with CopiesCrashingPool(1) as harness.workers:
        for _ in range(MAX_ATTEMPTS):
            with pytest.raises(ValueError, match="invalid literal"):
                harness.import_rows(news.BRIDGE, news.BRIDGE_COPY, news.BRIDGE_RANT)
    assert [run.state for run in harness.load_rows(Run)] == ["failed"] * MAX_ATTEMPTS
    assert [event.article_count for event in harness.load_rows(Event)] == [3]
    client = harness.create_client()
    [warning] = client.get("/api/v1/ops/status", headers=AS_OPERATOR).json()["warnings"]
    assert "3 of the copies stage's tasks" in warning

    harness.workers = workers
    client.post("/api/v1/ops/actions", json={"action": "retry"}, headers=AS_OPERATOR)
    harness.import_rows(news.BRIDGE)
    assert [article.copy_of_id for article in harness.load_articles()] == [None, 1, None]
