"""What champion says when it lacks weights. The host imports this, so it needs no numpy.

A host that meets one of the first two shows it, with the command for its rules.
"""

NO_WEIGHTS = "champion has no weights for these rules, so it cannot play or value moves."
PLAYS_AS_SHIPPED = "the weights that it was given are for other rules, so it uses champion's own."

TRAINER = "sample_bots.champion.train"
REMEDY = f"To train it: python -m {TRAINER} PRESET [--set OPTION=VALUE]"
