"""Rosters, new names, replaced entries, and reasons for voiding."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("tournament", sa.Column("void_reason", sa.String))
    op.add_column("entry", sa.Column("void_reason", sa.String))
    op.add_column("entry", sa.Column("shown_as", sa.String))
    op.add_column("entry", sa.Column("replaced_by", sa.Integer))
    for table, columns in {
        "member": ["id", "name", "display_name", "bot"],
        "former_name": ["name", "bot"],
    }.items():
        op.create_table(
            table,
            *(sa.Column(column, sa.String, nullable=False) for column in columns),
            sa.PrimaryKeyConstraint(columns[0], name=f"pk_{table}"),
            sqlite_with_rowid=False,
        )
