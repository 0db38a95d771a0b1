"""The settings that files and flags give."""
