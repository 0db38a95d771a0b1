"""Golf for PettingZoo and Gymnasium, and its encoding for bots to share. Needs the `rl` extra."""

try:
    from ninehole.rl._encoding import decode, encode, number_of
    from ninehole.rl._environment import GolfEnv
    from ninehole.rl._single_agent import SingleAgentEnv
except ModuleNotFoundError as error:
    if error.name not in ("gymnasium", "numpy", "pettingzoo"):
        raise
    raise ModuleNotFoundError(
        f'ninehole.rl needs the "rl" extra, and {error.name} is not installed. '
        "To add it: python -m pip install pettingzoo",
        name=error.name,
    ) from None

__all__ = ["GolfEnv", "SingleAgentEnv", "decode", "encode", "number_of"]
