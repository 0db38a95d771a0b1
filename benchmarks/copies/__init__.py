"""Whether copies of the strong samples are marked, and other bots are not."""
