"""Which strong sample a bot plays like."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("version", sa.Column("likenesses", sa.JSON))
    op.add_column("omission", sa.Column("plays_like", sa.JSON))
