"""Where the migrations start. A new database is made from `tables.py`, so none is older."""

revision = "0001"
down_revision = None
