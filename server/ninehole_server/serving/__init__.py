"""`ninehole serve`: the store and an arena, as web pages and as JSON."""
