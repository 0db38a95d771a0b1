"""What bots print in each match."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "output",
        sa.Column("match_id", sa.Integer, nullable=False),
        sa.Column("seat", sa.Integer, nullable=False),
        sa.Column("moves", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("match_id", "seat", name="pk_output"),
        sa.ForeignKeyConstraint(
            ["match_id", "seat"],
            ["seat.match_id", "seat.seat"],
            "fk_output_match_id_seat",
            ondelete="CASCADE",
        ),
    )
