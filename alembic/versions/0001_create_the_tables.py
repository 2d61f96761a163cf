"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("merged_into_id", sa.Integer()),
        sa.Column("earlier_id", sa.Integer()),
        sa.Column("centre", sa.LargeBinary()),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("headline_article_id", sa.Integer(), nullable=False),
        sa.Column("first_published", sa.DateTime(), nullable=False),
        sa.Column("last_published", sa.DateTime(), nullable=False),
        sa.Column("article_count", sa.Integer(), nullable=False),
        sa.Column("outlet_count", sa.Integer(), nullable=False),
        sa.Column("report_count", sa.Integer(), nullable=False),
        sa.Column("lowest_score", sa.Double()),
        sa.Column("highest_score", sa.Double()),
        sa.Column("breadth", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["earlier_id"], ["events.id"], name="fk_events_earlier_id"),
        sa.ForeignKeyConstraint(["merged_into_id"], ["events.id"], name="fk_events_merged_into_id"),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    op.create_index("ix_events_breadth", "events", ["breadth"])
    op.create_index("ix_events_earlier_id", "events", ["earlier_id"])
    op.create_index("ix_events_first_published", "events", ["first_published"])
    op.create_index("ix_events_merged_into_id", "events", ["merged_into_id"])

    op.create_table(
        "outlets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domains", sa.JSON(), nullable=False),
        sa.Column("country", sa.Text(), nullable=False),
        sa.Column("ownership", sa.Text(), nullable=False),
        sa.Column("is_collected", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_outlets"),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(20), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("alive_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("last_slot", sa.DateTime()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_runs"),
    )
    op.create_table(
        "slots",
        sa.Column("start", sa.DateTime(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("checked_at", sa.DateTime()),
        sa.Column("filled_via", sa.String(20)),
        sa.Column("link_count", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("searched_domains", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("start", name="pk_slots"),
    )
    op.create_index("ix_slots_state", "slots", ["state"])

    op.create_table(
        "articles",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("outlet_id", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("imported_id", sa.Text()),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("title_via", sa.String(20)),
        sa.Column("first_seen", sa.DateTime(), nullable=False),
        sa.Column("published", sa.DateTime(), nullable=False),
        sa.Column("is_dated", sa.Boolean(), nullable=False),
        sa.Column("byline", sa.Text()),
        sa.Column("agency", sa.Text()),
        sa.Column("section", sa.Text()),
        sa.Column("genre", sa.String(20), nullable=False),
        sa.Column("image_url", sa.Text()),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("merged_into_id", sa.Integer()),
        sa.Column("canonical_key", sa.Text()),
        sa.Column("story_number", sa.Text()),
        sa.Column("text_hash", sa.Text()),
        sa.Column("needs_fetch", sa.Boolean(), nullable=False),
        sa.Column("fetch_attempts", sa.Integer(), nullable=False),
        sa.Column("needs_copy_check", sa.Boolean(), nullable=False),
        sa.Column("copy_of_id", sa.Integer()),
        sa.Column("score_model", sa.Text()),
        sa.Column("score_attempts", sa.Integer(), nullable=False),
        sa.Column("score", sa.Double()),
        sa.Column("needs_clustering", sa.Boolean(), nullable=False),
        sa.Column("event_id", sa.Integer()),
        sa.Column("centrality", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["copy_of_id"], ["articles.id"], name="fk_articles_copy_of_id"),
        sa.ForeignKeyConstraint(["event_id"], ["events.id"], name="fk_articles_event_id"),
        sa.ForeignKeyConstraint(["merged_into_id"], ["articles.id"], name="fk_articles_merged_into_id"),
        sa.ForeignKeyConstraint(["outlet_id"], ["outlets.id"], name="fk_articles_outlet_id"),
        sa.PrimaryKeyConstraint("id", name="pk_articles"),
    )
    op.create_index("ix_articles_canonical_key", "articles", ["canonical_key"])
    op.create_index("ix_articles_copy_of_id", "articles", ["copy_of_id"])
    op.create_index("ix_articles_event_id", "articles", ["event_id"])
    op.create_index("ix_articles_needs_clustering", "articles", ["needs_clustering"])
    op.create_index("ix_articles_needs_copy_check", "articles", ["needs_copy_check"])
    op.create_index("ix_articles_needs_fetch", "articles", ["needs_fetch"])
    op.create_index("ix_articles_outlet_id_published", "articles", ["outlet_id", "published"])
    op.create_index("ix_articles_published_id", "articles", ["published", "id"])
    op.create_index("ix_articles_score_model", "articles", ["score_model"])
    op.create_index("ix_articles_story_number", "articles", ["story_number"])
    op.create_index("ix_articles_text_hash", "articles", ["text_hash"])

    op.create_table(
        "event_days",
        sa.Column("event_id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("breadth", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["event_id"], ["events.id"], name="fk_event_days_event_id"),
        sa.PrimaryKeyConstraint("event_id", "day", name="pk_event_days"),
    )
    op.create_index("ix_event_days_day_breadth_event_id", "event_days", ["day", "breadth", "event_id"])

    op.create_table(
        "feed_polls",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("outlet_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(20), nullable=False),
        sa.Column("link_count", sa.Integer(), nullable=False),
        sa.Column("newest_item", sa.DateTime()),
        sa.Column("error", sa.Text()),
        sa.ForeignKeyConstraint(["outlet_id"], ["outlets.id"], name="fk_feed_polls_outlet_id"),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_feed_polls_run_id"),
        sa.PrimaryKeyConstraint("run_id", "outlet_id", name="pk_feed_polls"),
    )
    op.create_table(
        "stages",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("total", sa.Integer()),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("counts", sa.JSON(), nullable=False),
        sa.Column("errors", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name="fk_stages_run_id"),
        sa.PrimaryKeyConstraint("run_id", "position", name="pk_stages"),
    )
    op.create_table(
        "links",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("via", sa.String(20), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("listing", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="fk_links_article_id"),
        sa.PrimaryKeyConstraint("key", "via", name="pk_links"),
    )
    op.create_index("ix_links_article_id", "links", ["article_id"])

    op.create_table(
        "versions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("article_id", sa.Integer(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=False),
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["article_id"], ["articles.id"], name="fk_versions_article_id"),
        sa.PrimaryKeyConstraint("id", name="pk_versions"),
    )
    op.create_index("ix_versions_article_id", "versions", ["article_id"])

    op.create_table(
        "embeddings",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_embeddings_version_id"),
        sa.PrimaryKeyConstraint("version_id", name="pk_embeddings"),
    )
    op.create_table(
        "scores",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("scored_at", sa.DateTime(), nullable=False),
        sa.Column("score", sa.Double()),
        sa.Column("assessment", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name="fk_scores_version_id"),
        sa.PrimaryKeyConstraint("version_id", "model", name="pk_scores"),
    )
