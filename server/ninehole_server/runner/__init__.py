"""Starts bot processes, and plays batches of matches between them."""
