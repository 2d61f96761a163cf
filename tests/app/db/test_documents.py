from sqlalchemy import update

from app.db.models import Article, AttributionRecord, DocumentRecord, EntityRecord, Score
from app.db.repositories.documents import load_documents
from nlp import analyze_text
from tests.support.harness import on_both_databases
from tests.support.news import BRIDGE_QUOTING

pytestmark = on_both_databases


def load_stored_document(harness, version):
    revision = harness.load_articles()[0].revisions[-1]
    with harness.database.read() as session:
        return load_documents(session, [revision.content_hash], version).get(revision.content_hash)


def mark_scores_outdated(session):
    session.execute(update(Score).values(model="older"))
    session.execute(update(Article).values(score_model="older"))


def test_a_document_is_stored_without_loss(harness):
    harness.import_rows(BRIDGE_QUOTING)
    expected = analyze_text(BRIDGE_QUOTING["text"], BRIDGE_QUOTING["title"])
    assert expected.entities
    assert expected.attributions
    assert load_stored_document(harness, expected.version) == expected


def test_a_new_article_model_reuses_the_stored_document(harness):
    harness.import_rows(BRIDGE_QUOTING)
    with harness.database.write() as session:
        mark_scores_outdated(session)
        session.execute(update(EntityRecord).values(name="Stored"))
    assert harness.import_rows(BRIDGE_QUOTING)["rescore"].counts == {"scored": 1}
    assert {entity.name for entity in harness.load_rows(EntityRecord)} == {"Stored"}


def test_a_new_analysis_version_replaces_the_document_and_keeps_the_earlier_score(harness):
    harness.import_rows(BRIDGE_QUOTING)
    expected = analyze_text(BRIDGE_QUOTING["text"], BRIDGE_QUOTING["title"])
    with harness.database.write() as session:
        mark_scores_outdated(session)
        session.execute(update(DocumentRecord).values(version="older"))
        session.execute(update(EntityRecord).values(name="Stale"))
    harness.import_rows(BRIDGE_QUOTING)
    assert load_stored_document(harness, expected.version) == expected
    assert len(harness.load_rows(AttributionRecord)) == len(expected.attributions)
    assert len(harness.load_rows(Score)) == 2
