"""Checks an export against its secret and the rules, with no database."""
