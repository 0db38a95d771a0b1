"""One session of a tournament: what to play next, which results count, and when to save."""
