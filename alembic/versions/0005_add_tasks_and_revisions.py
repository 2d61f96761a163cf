"""Replace the articles' flags with a task queue, split versions into fetches, revisions and texts, and store kinds."""

import hashlib
from collections.abc import Callable

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

type Statements = Callable[[str, int], list[str]]
"""Given the trigger's row name, and 1 to add that row or -1 to subtract it."""

IS_PUBLIC = "state IN ('read', 'headline_only')"
TALLY_KEY = "day, outlet_id, kind, is_leisure, band, model"
EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37"
"""The revision that the hub served to earlier releases, which did not record it."""

# Each stage's condition on `articles`, and its attempt count.
PENDING_TASKS = {
    "fetch": ("needs_fetch", "fetch_attempts"),
    "index": (f"needs_index AND {IS_PUBLIC}", "0"),
    "copies": ("needs_copy_check", "0"),
    "score": (f"(score_model IS NULL OR reason = 'scoring_failed') AND {IS_PUBLIC}", "score_attempts"),
    "cluster": ("needs_clustering", "0"),
    "images": ("needs_image AND state <> 'merged'", "image_attempts"),
}
FLAG_COLUMNS = ("needs_fetch", "needs_copy_check", "needs_clustering", "needs_image", "needs_index")
DROPPED_COLUMNS = {
    "articles": (*FLAG_COLUMNS, "fetch_attempts", "score_attempts", "image_attempts"),
    "slots": ("checked_at", "filled_via", "link_count"),
    "feed_polls": ("link_count", "newest_item"),
}


def upgrade() -> None:
    # The rows of `tallies`, `totals` and `search` stay correct while their triggers are replaced.
    drop_trigger("count_articles", "articles")
    drop_trigger("index_words", "versions")
    create_tasks()
    create_revisions()
    create_fetches()
    rekey_model_outputs()
    op.drop_table("versions")

    op.alter_column("events", "centre", new_column_name="centroid")
    op.add_column("events", sa.Column("embedding_model", sa.Text()))
    op.execute(f"UPDATE events SET embedding_model = '{EMBEDDING_MODEL}' WHERE centroid IS NOT NULL")

    for column in FLAG_COLUMNS:
        op.drop_index(f"ix_articles_{column}")
    for table, columns in DROPPED_COLUMNS.items():
        for column in columns:
            op.drop_column(table, column)
    add_kind_and_band()

    create_trigger(
        "count_articles",
        "articles",
        "state, published, outlet_id, kind, is_leisure, band, score, score_model",
        count_article,
    )
    create_trigger("index_words", "revisions", "is_current", index_in_sqlite if is_sqlite() else index_in_postgresql)


def create_tasks() -> None:
    op.create_table(
        "tasks",
        sa.Column("stage", sa.String(20), nullable=False),
        sa.Column("subject_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("attempt_count", sa.Integer(), nullable=False),
        sa.Column("next_attempt_at", sa.DateTime()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("stage", "subject_id", name="pk_tasks"),
    )
    op.create_index("ix_tasks_stage_next_attempt_at", "tasks", ["stage", "next_attempt_at"])
    for stage, (condition, attempt_count) in PENDING_TASKS.items():
        op.execute(
            f"""INSERT INTO tasks (stage, subject_id, version, attempt_count, next_attempt_at)
            SELECT '{stage}', id, '', {attempt_count}, '1970-01-01 00:00:00.000000' FROM articles WHERE {condition}"""
        )
    # A failed scoring is now a task rather than a score. Tallies do not count the model of an unscored article.
    op.execute("UPDATE articles SET score_model = NULL WHERE reason = 'scoring_failed' AND score IS NULL")


def create_revisions() -> None:
    op.create_table(
        "texts",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_texts"),
    )
    op.execute(
        """INSERT INTO texts (hash, body) SELECT text_hash, text FROM versions
        WHERE id IN (SELECT min(id) FROM versions GROUP BY text_hash)"""
    )
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("extractor_version", sa.Text()),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="fk_revisions_article_id"),
        sa.ForeignKeyConstraint(["text_hash"], ["texts.hash"], name="fk_revisions_text_hash"),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
    )
    content_hash = "encode(sha256(convert_to(text_hash || title, 'UTF8')), 'hex')"
    if is_sqlite():
        op.get_bind().connection.create_function(
            "sha256_hex", 1, lambda text: hashlib.sha256(text.encode()).hexdigest()
        )
        content_hash = "sha256_hex(text_hash || title)"
    columns = "id, article_id, is_current, fetched_at, title, text_hash"
    op.execute(f"INSERT INTO revisions ({columns}, content_hash) SELECT {columns}, {content_hash} FROM versions")
    if not is_sqlite():
        op.execute("SELECT setval(pg_get_serial_sequence('revisions', 'id'), max(id)) FROM revisions")
    for column in ("article_id", "text_hash", "content_hash"):
        op.create_index(f"ix_revisions_{column}", "revisions", [column])


def create_fetches() -> None:
    """The only fetches on record are those that gave a text, and an unread article's first."""
    op.create_table(
        "fetches",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="fk_fetches_article_id"),
        sa.PrimaryKeyConstraint("id", name="pk_fetches"),
    )
    op.create_index("ix_fetches_article_id", "fetches", ["article_id"])
    op.execute(
        """INSERT INTO fetches (article_id, fetched_at, reason)
        SELECT article_id, fetched_at, CASE WHEN text = '' THEN reason END
        FROM versions JOIN articles ON articles.id = article_id
        WHERE imported_id IS NULL AND (text <> '' OR articles.text_hash IS NULL
            AND versions.id = (SELECT min(id) FROM versions own WHERE own.article_id = articles.id))
        ORDER BY versions.id"""
    )


def rekey_model_outputs() -> None:
    """Equal contents had equal outputs, so one row is kept for each: the earliest that has a score."""
    op.create_table(
        "new_scores",
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("scored_at", sa.DateTime(), nullable=False),
        sa.Column("score", sa.Double()),
        sa.Column("assessment", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("content_hash", "model", name="pk_new_scores"),
    )
    op.execute(
        """INSERT INTO new_scores SELECT content_hash, model, scored_at, score, assessment
        FROM scores JOIN revisions ON revisions.id = version_id WHERE TRUE
        ORDER BY score IS NULL, scored_at ON CONFLICT DO NOTHING"""
    )
    op.create_table(
        "new_embeddings",
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("content_hash", "model", name="pk_new_embeddings"),
    )
    op.execute(
        f"""INSERT INTO new_embeddings SELECT content_hash, '{EMBEDDING_MODEL}', vector
        FROM embeddings JOIN revisions ON revisions.id = version_id WHERE TRUE ON CONFLICT DO NOTHING"""
    )
    for table in ("scores", "embeddings"):
        op.drop_table(table)
        op.rename_table(f"new_{table}", table)
        if not is_sqlite():
            op.execute(f"ALTER TABLE {table} RENAME CONSTRAINT pk_new_{table} TO pk_{table}")


def add_kind_and_band() -> None:
    op.add_column("articles", sa.Column("kind", sa.String(20), nullable=False, server_default="own"))
    op.add_column("articles", sa.Column("band", sa.Integer()))
    op.execute(
        """UPDATE articles SET
        kind = CASE WHEN genre = 'opinion' THEN 'opinion'
            WHEN is_agency_copy OR copy_of_id IS NOT NULL THEN 'agency' ELSE 'own' END,
        band = CASE WHEN score >= 0.75 THEN 4 WHEN score >= 0.5 THEN 3 WHEN score >= 0.25 THEN 2
            WHEN score >= 0.1 THEN 1 WHEN score >= 0 THEN 0 END"""
    )


def count_article(row: str, sign: int) -> list[str]:
    model = f"CASE WHEN {row}.score IS NULL THEN '' ELSE {row}.score_model END"
    return [
        f"""INSERT INTO tallies ({TALLY_KEY}, count, score_sum)
        SELECT date({row}.published), {row}.outlet_id, {row}.kind, {row}.is_leisure, coalesce({row}.band, -1), {model},
            {sign}, {sign} * coalesce({row}.score, 0)
        WHERE {row}.{IS_PUBLIC}
        ON CONFLICT ({TALLY_KEY}) DO UPDATE
        SET count = tallies.count + excluded.count, score_sum = tallies.score_sum + excluded.score_sum""",
        f"""INSERT INTO totals (name, outlet_id, count) SELECT 'articles', {row}.outlet_id, {sign}
        WHERE {row}.{IS_PUBLIC}
        ON CONFLICT (name, outlet_id) DO UPDATE SET count = totals.count + excluded.count""",
    ]


def index_in_sqlite(row: str, sign: int) -> list[str]:
    command = "NULL" if sign > 0 else "'delete'"
    return [
        f"""INSERT INTO search (search, rowid, title, text) SELECT {command}, {row}.article_id, {row}.title, body
        FROM texts WHERE hash = {row}.text_hash AND {row}.is_current"""
    ]


def index_in_postgresql(row: str, sign: int) -> list[str]:
    if sign < 0:
        return [f"DELETE FROM search WHERE rowid = {row}.article_id AND {row}.is_current"]
    # Tokenized as SQLite does: accents removed, split at all punctuation. A phrase cannot span the separator.
    plain = rf"regexp_replace(normalize({row}.title || ' zzzzz ' || body, NFD), '[\u0300-\u036f]', '', 'g')"
    words = rf"regexp_replace({plain}, '[\x01-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff]+', ' ', 'g')"
    return [
        f"""INSERT INTO search SELECT {row}.article_id, to_tsvector('simple', {words})
        FROM texts WHERE hash = {row}.text_hash AND {row}.is_current"""
    ]


def drop_trigger(name: str, table: str) -> None:
    if not is_sqlite():
        op.execute(f"DROP TRIGGER {name} ON {table}")
        return
    for suffix in ("", "_in", "_out"):
        op.execute(f"DROP TRIGGER {name}{suffix}")


def create_trigger(name: str, table: str, columns: str, build_statements: Statements) -> None:
    add, subtract = ("".join(f"{part};" for part in build_statements(*row)) for row in (("NEW", 1), ("OLD", -1)))
    if is_sqlite():
        op.execute(f"CREATE TRIGGER {name}_in AFTER INSERT ON {table} BEGIN {add} END")
        op.execute(f"CREATE TRIGGER {name}_out AFTER DELETE ON {table} BEGIN {subtract} END")
        op.execute(f"CREATE TRIGGER {name} AFTER UPDATE OF {columns} ON {table} BEGIN {subtract} {add} END")
        return
    op.execute(
        f"""CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP <> 'INSERT' THEN {subtract} END IF;
            IF TG_OP <> 'DELETE' THEN {add} END IF;
            RETURN NULL;
        END $$"""
    )
    op.execute(
        f"""CREATE TRIGGER {name} AFTER INSERT OR DELETE OR UPDATE OF {columns} ON {table}
        FOR EACH ROW EXECUTE FUNCTION {name}()"""
    )


def is_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"
