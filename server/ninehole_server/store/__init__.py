"""The SQLite database: its tables, their migrations, and the queries."""
