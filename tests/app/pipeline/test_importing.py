import pytest
from sqlalchemy import update

from app.db.models import Article, Event, Score, StageName, Task
from app.db.repositories.tasks import enqueue_tasks
from app.errors import OperatorError
from app.pipeline.task_queue import MAX_ATTEMPTS
from tests.support.harness import NOW, on_both_databases
from tests.support.news import BRIDGE, BRIDGE_COSTS, BRIDGE_QUOTING, BRIDGE_RANT, DEMO, FLOOD, MOTH


@pytest.fixture(autouse=True)
def _set_clock_after_demo_day(harness):
    harness.now = NOW.replace(day=20)


@on_both_databases
def test_a_file_imports_whole_and_only_once(harness):
    assert harness.import_rows(*DEMO)["import"].counts == {"new": len(DEMO)}
    assert {article.outlet.name for article in harness.load_articles()} == {row["source"] for row in DEMO}
    assert harness.import_rows(*DEMO)["import"].counts == {"already known": len(DEMO)}


def test_only_text_is_required_and_ids_may_repeat_between_files(harness):
    for story in (BRIDGE, FLOOD, FLOOD):
        harness.import_rows({"id": 1, "text": story["text"] + "\x00"})
    found = [(article.url, article.is_dated, article.score is None) for article in harness.load_articles()]
    assert found == [(None, False, False)] * 2


def test_a_known_domain_joins_its_outlet(harness):
    harness.import_rows({**BRIDGE, "source": "", "url": "http://127.0.0.2/toll"}, {**FLOOD, "source": "courier"})
    assert [article.outlet.name for article in harness.load_articles()] == ["Courier"] * 2


def test_a_bad_row_is_reported_and_the_rest_goes_in(harness):
    stage = harness.import_rows({**BRIDGE, "published": "soon"}, {"text": ""}, FLOOD)["import"]
    assert stage.counts == {"refused": 2, "new": 1}
    assert "line 1: 'soon'" in stage.errors[0]
    with pytest.raises(OperatorError, match="no usable article"):
        harness.import_rows({"title": "No text"})


def test_importing_an_older_file_again_does_not_undo_an_update(harness):
    updated = {**BRIDGE, "text": BRIDGE["text"] + "\nThe court will sit in March."}
    for row in (BRIDGE, updated, BRIDGE):
        harness.import_rows(row)
    assert [version.text for version in harness.load_articles()[0].revisions] == [BRIDGE["text"], updated["text"]]


def test_an_event_keeps_its_id_as_articles_arrive_and_takes_a_plain_headline(harness):
    harness.import_rows(BRIDGE_RANT, BRIDGE_QUOTING, MOTH)
    [before] = harness.load_rows(Event)
    harness.import_rows(BRIDGE, {**BRIDGE_COSTS, "published": "2025-11-18T00:30:00Z"})
    [after] = harness.load_rows(Event)
    assert after.id == before.id
    assert after.article_count == 4
    assert after.headline != BRIDGE_RANT["title"]


def test_a_text_whose_scoring_never_finishes_gets_a_reason(harness):
    harness.import_rows(BRIDGE)
    with harness.database.write() as session:
        session.execute(update(Article).values(score_model=None, score=None, band=None))
        enqueue_tasks(session, [1], StageName.SCORE)
        session.execute(update(Task).values(attempt_count=MAX_ATTEMPTS))
    harness.import_rows(FLOOD)
    assert [article.reason for article in harness.load_articles()] == ["scoring_failed", None]


def test_a_new_model_rescores_stored_articles_and_keeps_their_earlier_scores(harness):
    harness.import_rows(BRIDGE, BRIDGE_RANT)
    with harness.database.write() as session:
        session.execute(update(Score).values(model="older", score=0.5))
        session.execute(update(Article).values(score_model="older", score=0.5))
        session.execute(update(Event).values(highest_score=0.5))
    stages = harness.import_rows(MOTH)
    assert stages["score"].total == 1
    assert stages["rescore"].total == 2
    assert [row.score for row in harness.load_rows(Score) if row.model == "older"] == [0.5, 0.5]
    assert harness.load_rows(Event)[0].highest_score == harness.load_articles()[1].score > 0.8
