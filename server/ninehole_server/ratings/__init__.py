"""Pure functions from results to numbers. docs/ratings.md gives the method."""
