"""Plays a stored match again, move by move, and puts its events into words."""
