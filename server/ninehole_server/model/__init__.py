"""Plain data: bots, tournaments and matches."""
