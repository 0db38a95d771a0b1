"""Turns tournament files and command-line bots into a `Plan`, with a snapshot of each bot."""
