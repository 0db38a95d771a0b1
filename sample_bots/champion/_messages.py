"""What champion says when it has no weights. The host imports this, so it needs no numpy."""

TRAINER = "sample_bots.champion.train"

_REMEDY = f"To train it: python -m {TRAINER} PRESET [--set OPTION=VALUE]"

PLAYS_AS_TACTICIAN = f"champion has no weights for these rules, so it plays as tactician. {_REMEDY}"
"""A host that finds this in a bot's output shows a warning, with the command for its rules."""
CANNOT_VALUE = f"champion has no weights for these rules, so it cannot value moves. {_REMEDY}"
