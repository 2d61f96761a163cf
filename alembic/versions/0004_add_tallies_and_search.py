"""Add the tallies, the totals and the search index, with the triggers that keep them."""

from collections.abc import Callable

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Statements = Callable[[str, int, str], list[str]]
"""Given the row's name, 1 to add it or -1 to take it away, and a FROM clause or nothing."""

IS_PUBLIC = "state IN ('read', 'headline_only')"
TALLY_KEY = "day, outlet_id, kind, is_leisure, band, model"


def upgrade() -> None:
    op.create_table(
        "tallies",
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("outlet_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("is_leisure", sa.Boolean(), nullable=False),
        sa.Column("band", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("score_sum", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(*TALLY_KEY.split(", "), name="pk_tallies"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_tallies_outlet_id_day", "tallies", ["outlet_id", "day"])
    op.create_table(
        "totals",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("outlet_id", sa.Integer(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", "outlet_id", name="pk_totals"),
    )
    tallied = "state, published, outlet_id, genre, is_agency_copy, copy_of_id, is_leisure, score, score_model"
    follow("count_articles", "articles", tallied, count_article)
    follow("count_events", "events", "merged_into_id, article_count", count_event)
    follow("count_spans", "spans", "is_public", count_span)

    op.execute(
        f"UPDATE versions SET is_current = FALSE WHERE article_id NOT IN (SELECT id FROM articles WHERE {IS_PUBLIC})"
    )
    if is_sqlite():
        words = "content='', columnsize=0, tokenize='unicode61 remove_diacritics 2'"
        op.execute(f"CREATE VIRTUAL TABLE search USING fts5(title, text, {words})")
        follow("index_words", "versions", "is_current", index_in_sqlite)
    else:
        op.execute("CREATE TABLE search (rowid INTEGER PRIMARY KEY, search tsvector NOT NULL)")
        follow("index_words", "versions", "is_current", index_in_postgresql)
        op.execute("CREATE INDEX ix_search ON search USING gin (search)")


def count_article(row: str, sign: int, source: str) -> list[str]:
    kind = f"""CASE WHEN {row}.genre = 'opinion' THEN 'opinion'
        WHEN {row}.is_agency_copy OR {row}.copy_of_id IS NOT NULL THEN 'agency' ELSE 'own' END"""
    band = " ".join(f"WHEN {row}.score >= {edge} THEN {4 - n}" for n, edge in enumerate((0.75, 0.5, 0.25, 0.1, 0)))
    model = f"CASE WHEN {row}.score IS NULL THEN '' ELSE {row}.score_model END"
    return [
        f"""INSERT INTO tallies ({TALLY_KEY}, count, score_sum)
        SELECT date({row}.published), {row}.outlet_id, {kind}, {row}.is_leisure, CASE {band} ELSE -1 END, {model},
            sum({sign}), sum({sign} * coalesce({row}.score, 0))
        {source} WHERE {row}.{IS_PUBLIC} GROUP BY 1, 2, 3, 4, 5, 6
        ON CONFLICT ({TALLY_KEY}) DO UPDATE
        SET count = tallies.count + excluded.count, score_sum = tallies.score_sum + excluded.score_sum""",
        total(f"'articles', {row}.outlet_id, sum({sign}) {source} WHERE {row}.{IS_PUBLIC}"),
    ]


def count_event(row: str, sign: int, source: str) -> list[str]:
    return [total(f"'events', 0, sum({sign}) {source} WHERE {row}.merged_into_id IS NULL AND {row}.article_count > 0")]


def count_span(row: str, sign: int, source: str) -> list[str]:
    name = f"CASE WHEN {row}.is_public THEN 'public spans' ELSE 'other spans' END"
    return [total(f"{name}, 0, sum({sign}) {source} WHERE TRUE")]


def total(rows: str) -> str:
    return f"""INSERT INTO totals (name, outlet_id, count) SELECT {rows} GROUP BY 1, 2
        ON CONFLICT (name, outlet_id) DO UPDATE SET count = totals.count + excluded.count"""


def index_in_sqlite(row: str, sign: int, source: str) -> list[str]:
    command = "NULL" if sign > 0 else "'delete'"
    return [
        f"""INSERT INTO search (search, rowid, title, text)
        SELECT {command}, {row}.article_id, {row}.title, {row}.text {source} WHERE {row}.is_current"""
    ]


def index_in_postgresql(row: str, sign: int, source: str) -> list[str]:
    if sign < 0:
        return [f"DELETE FROM search WHERE rowid = {row}.article_id AND {row}.is_current"]
    # Words as SQLite finds them: without accents, and cut at all punctuation. A phrase cannot span the filler.
    plain = rf"regexp_replace(normalize({row}.title || ' zzzzz ' || {row}.text, NFD), '[\u0300-\u036f]', '', 'g')"
    words = rf"regexp_replace({plain}, '[\x01-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2000-\u2bff]+', ' ', 'g')"
    return [
        f"INSERT INTO search SELECT {row}.article_id, to_tsvector('simple', {words}) {source} WHERE {row}.is_current"
    ]


def follow(name: str, table: str, columns: str, statements: Statements) -> None:
    """Apply the statements to the table's rows, now and whenever one changes."""
    for statement in statements(table, 1, f"FROM {table}"):
        op.execute(statement)
    add, remove = ("".join(f"{part};" for part in statements(*row, "")) for row in (("NEW", 1), ("OLD", -1)))
    if is_sqlite():
        op.execute(f"CREATE TRIGGER {name}_in AFTER INSERT ON {table} BEGIN {add} END")
        op.execute(f"CREATE TRIGGER {name}_out AFTER DELETE ON {table} BEGIN {remove} END")
        op.execute(f"CREATE TRIGGER {name} AFTER UPDATE OF {columns} ON {table} BEGIN {remove} {add} END")
        return
    op.execute(
        f"""CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP <> 'INSERT' THEN {remove} END IF;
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
