"""The bot to beat: a value network, trained by self-play with `sample_bots.champion.train`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .bot import Champion

__all__ = ["Champion"]


def __getattr__(name: str) -> object:
    # Imported late, because the trainer must limit numpy's threads before numpy loads.
    if name == "Champion":
        from .bot import Champion

        return Champion
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
