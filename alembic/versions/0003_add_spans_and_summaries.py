"""Add spans, what events and outlets are compared by, and the operator's notes and pauses."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

SORT_KEYS = {
    "ix_articles_score_down": "articles (coalesce(score, -1), id)",
    "ix_articles_score_up": "articles (coalesce(score, 2), id)",
    "ix_events_score_down": "events (coalesce(highest_score, -1), id)",
    "ix_events_score_up": "events (coalesce(highest_score, 2), id)",
    "ix_events_mean_down": "events (coalesce(mean_score, -1), id)",
    "ix_events_disagreement_down": "events (coalesce(disagreement, -1), id)",
}


def upgrade() -> None:
    op.add_column("outlets", sa.Column("tags", sa.JSON(), nullable=False, server_default="[]"))

    for name in ("needs_index", "is_agency_copy", "is_leisure"):
        op.add_column("articles", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("articles", sa.Column("peer_score", sa.Double()))
    op.add_column("articles", sa.Column("correction", sa.Text()))
    op.add_column("articles", sa.Column("corrected_at", sa.DateTime()))
    op.execute("UPDATE articles SET needs_index = TRUE WHERE state IN ('read', 'headline_only')")
    op.create_index("ix_articles_needs_index", "articles", ["needs_index"])
    op.create_index("ix_articles_merged_into_id", "articles", ["merged_into_id"])
    op.drop_index("ix_articles_event_id")
    op.create_index("ix_articles_event_id_outlet_id", "articles", ["event_id", "outlet_id"])

    op.add_column("events", sa.Column("mean_score", sa.Double()))
    op.add_column("events", sa.Column("disagreement", sa.Double()))
    op.add_column("events", sa.Column("is_leisure", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.drop_index("ix_events_merged_into_id")
    op.execute("CREATE INDEX ix_events_merged ON events (merged_into_id) WHERE merged_into_id IS NOT NULL")
    for name, columns in SORT_KEYS.items():
        op.execute(f"CREATE INDEX {name} ON {columns}")

    op.create_table(
        "spans",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        sa.Column("sentence_start", sa.Integer(), nullable=False),
        sa.Column("sentence_stop", sa.Integer(), nullable=False),
        sa.Column("technique", sa.Text(), nullable=False),
        sa.Column("is_named", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("voice", sa.String(20), nullable=False),
        sa.Column("is_public", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="fk_spans_article_id"),
        sa.PrimaryKeyConstraint("id", name="pk_spans"),
    )
    op.create_index("ix_spans_article", "spans", ["article_id", "is_public", "voice"])
    op.create_index("ix_spans_technique", "spans", ["technique", "is_named", "article_id", "is_public", "voice"])
    op.create_index("ix_spans_voice_is_public", "spans", ["voice", "is_public"])
    op.create_index("ix_spans_confidence_id", "spans", ["confidence", "id"])

    op.add_column("runs", sa.Column("progress_at", sa.DateTime()))
    op.create_table(
        "pauses", sa.Column("since", sa.DateTime(), nullable=False), sa.PrimaryKeyConstraint("since", name="pk_pauses")
    )
