"""A bot author's tools: a starter, a check, a debugger, and old versions."""
