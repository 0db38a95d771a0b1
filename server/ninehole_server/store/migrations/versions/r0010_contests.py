"""Bots that play on from an earlier week, an arena's marks, and each entrant's own deadline."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("participant", sa.Column("carried_from", sa.Integer))
    op.add_column("arena", sa.Column("marks", sa.JSON))
    op.add_column("account", sa.Column("deadline", sa.Integer))
    op.add_column("account", sa.Column("chosen_at", sa.Integer, nullable=False, server_default="0"))
    uploads = "FROM submission WHERE account_id = account.id AND version_id IS NOT NULL"
    op.execute(f"UPDATE account SET chosen_at = (SELECT coalesce(max(created_at), 0) {uploads})")
