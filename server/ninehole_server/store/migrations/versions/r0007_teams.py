"""The team that a person was in, in one tournament."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    with op.batch_alter_table("participant") as changes:
        changes.add_column(sa.Column("team_id", sa.Integer))
        changes.create_foreign_key("fk_participant_team_id", "author", ["team_id"], ["id"])
