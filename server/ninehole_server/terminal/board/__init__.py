"""Cards, grids and whole tables, as text."""
