"""Matches that differ in length, and duels that keep the method with which they began."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("match", sa.Column("holes", sa.Integer))
    op.add_column("meeting", sa.Column("holes", sa.Integer, nullable=False, server_default="0"))
    holes = "SELECT json_extract(rules, '$.holes') FROM arena WHERE json_valid(rules)"
    op.execute(f"UPDATE meeting SET holes = coalesce(matches * ({holes}), 0)")
    op.execute(
        "UPDATE tournament SET kind = json_set(kind, '$.method', 1) "
        "WHERE format = 'duel' AND json_valid(kind)"
    )
