"""Games in a browser, which outlast the server."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "game",
        sa.Column("id", sa.String, nullable=False),
        sa.Column("tournament_id", sa.Integer, nullable=False),
        sa.Column("key", sa.LargeBinary, nullable=False),
        sa.Column("seats", sa.JSON, nullable=False),
        sa.Column("moves", sa.LargeBinary, nullable=False),
        sa.Column("faults", sa.JSON, nullable=False),
        sa.Column("holes_seen", sa.Integer, nullable=False),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_game"),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournament.id"], name="fk_game_tournament_id"),
    )
