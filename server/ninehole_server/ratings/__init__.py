"""Pure functions from results to numbers. docs/methods.md gives the method."""
