"""What champion says when it lacks weights. The host imports this, so it needs no numpy.

A host that finds one of the first two in a bot's output shows it, with the command for its rules.
"""

PLAYS_AS_TACTICIAN = "champion has no weights for these rules, so it plays as tactician."
PLAYS_AS_SHIPPED = "the weights that it was given are for other rules, so it uses champion's own."
CANNOT_VALUE = "champion has no weights for these rules, so it cannot value moves."

TRAINER = "sample_bots.champion.train"
REMEDY = f"To train it: python -m {TRAINER} PRESET [--set OPTION=VALUE]"
