"""Bots that play on from an earlier week, and an arena's marks."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("participant", sa.Column("carried_from", sa.Integer))
    op.add_column("arena", sa.Column("marks", sa.JSON))
