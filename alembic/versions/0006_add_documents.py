"""Add documents with their entities and attributions, the genre read from a text, and a span's speaker."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("annotations", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_documents"),
    )
    op.create_index("ix_documents_content_hash", "documents", ["content_hash"], unique=True)
    create_extent_table(
        "entities",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("type", sa.String(20), nullable=False),
        sa.Column("sentiment", sa.Double(), nullable=False),
    )
    create_extent_table(
        "attributions",
        sa.Column("is_direct", sa.Boolean(), nullable=False),
        sa.Column("source_start", sa.Integer()),
        sa.Column("source_stop", sa.Integer()),
        sa.Column("speaker", sa.Text()),
    )
    op.add_column("articles", sa.Column("text_genre", sa.String(20)))
    op.add_column("spans", sa.Column("speaker", sa.Text()))


def create_extent_table(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("stop", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], name=f"fk_{name}_document_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document_id", "start", name=f"pk_{name}"),
        sqlite_with_rowid=False,
    )
