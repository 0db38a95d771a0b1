"""Stored results, for other programs. docs/formats.md lists the fields, which are public."""
