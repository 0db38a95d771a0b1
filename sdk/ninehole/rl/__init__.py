"""Golf for Gymnasium and PettingZoo, and its encoding for bots to share.

The encoding needs only numpy. Each environment is imported when it is first named.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from ninehole.rules.presets import PRESETS

__all__ = ["GolfEnv", "SingleAgentEnv", "VectorEnv", "decode", "encode", "encode_many", "number_of"]

_MODULES = {"GolfEnv": "_environment", "SingleAgentEnv": "_single_agent", "VectorEnv": "_vector"}


@contextmanager
def _naming_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in ("gymnasium", "numpy", "pettingzoo"):
            raise
        raise ModuleNotFoundError(
            f'this part of ninehole.rl needs the "rl" extra, and {error.name} is not installed. '
            f"To add it: python -m pip install {error.name}",
            name=error.name,
        ) from None


def _register_ids() -> None:
    import gymnasium

    ids = {"Golf": "six"} | {f"Golf-{preset}": preset for preset in PRESETS}
    for name, preset in ids.items():
        gymnasium.register(
            f"ninehole/{name}-v0",
            entry_point="ninehole.rl._single_agent:FlatEnv",
            vector_entry_point="ninehole.rl:VectorEnv",
            kwargs={"rivals": "counter", "rules": preset},
        )


with _naming_the_extra():
    from ninehole.rl._encoding import decode, encode, encode_many, number_of

with suppress(ImportError):
    _register_ids()

if TYPE_CHECKING:
    from ninehole.rl._environment import GolfEnv
    from ninehole.rl._single_agent import SingleAgentEnv
    from ninehole.rl._vector import VectorEnv
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        with _naming_the_extra():
            return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
