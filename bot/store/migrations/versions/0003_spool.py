"""Format 0003: the spool, erased turns' keys, unconfirmed responses and alerts' message ids."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "spool",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("is_urgent", sa.Boolean, nullable=False),
        sa.Column("event", sa.LargeBinary, nullable=False),
    )
    op.create_index("spool_by_sender", "spool", ["sender"])
    op.create_index("spool_in_order", "spool", ["is_urgent", "at"])
    op.create_table(
        "erased_turns",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_table(
        "alert_sends",
        sa.Column("provider_id", sa.Text, primary_key=True),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.add_column(
        "alert_targets",
        sa.Column("is_reported", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.add_column("replies", sa.Column("responding_since", sa.Double))
    responding = sa.text("responding_since IS NOT NULL")
    op.create_index(
        "replies_responding",
        "replies",
        ["responding_since"],
        sqlite_where=responding,
        postgresql_where=responding,
    )
