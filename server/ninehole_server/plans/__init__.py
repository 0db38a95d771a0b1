"""Makes a `Plan` from settings and from the bots that were taken in."""
