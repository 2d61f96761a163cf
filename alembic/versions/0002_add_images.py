"""Add images."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "images",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("fetched_at", sa.DateTime(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("finding", sa.JSON()),
        sa.Column("is_flagged", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_images"),
    )
    op.create_index("ix_images_digest", "images", ["digest"], unique=True)
    op.create_index("ix_images_fetched_at", "images", ["fetched_at"])
    op.create_index("ix_images_is_flagged", "images", ["is_flagged"])
    op.create_table(
        "thumbnails",
        sa.Column("image_id", sa.Integer(), nullable=False),
        sa.Column("webp", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["image_id"], ["images.id"], name="fk_thumbnails_image_id"),
        sa.PrimaryKeyConstraint("image_id", name="pk_thumbnails"),
    )

    # Written out, since Alembic would copy the whole table to add a foreign key on SQLite.
    op.execute("ALTER TABLE articles ADD image_id INTEGER CONSTRAINT fk_articles_image_id REFERENCES images (id)")
    op.add_column("articles", sa.Column("image_reason", sa.Text()))
    op.add_column("articles", sa.Column("image_attempts", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("articles", sa.Column("needs_image", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE articles SET needs_image = TRUE WHERE image_url IS NOT NULL")
    op.create_index("ix_articles_image_id", "articles", ["image_id"])
    op.create_index("ix_articles_needs_image", "articles", ["needs_image"])
