"""A standing ladder: who is in it, their submissions, who plays next, and their ratings."""
