"""Host Ninehole tournaments from Python: `import ninehole_server as nh`.

The names in `__all__` are public, and docs/api.md describes them. Every submodule is private.
"""

import os
from typing import TYPE_CHECKING, Any

from ninehole_server.util.errors import InputError, RunError

if TYPE_CHECKING:
    from ninehole_server.api import (
        DuelResult,
        Entry,
        PlayedMatch,
        TournamentResult,
        duel,
        load,
        match,
        resume,
        run,
    )

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads this as it is imported.

__all__ = [
    "DuelResult",
    "Entry",
    "InputError",
    "PlayedMatch",
    "RunError",
    "TournamentResult",
    "duel",
    "load",
    "match",
    "resume",
    "run",
]


def __getattr__(name: str) -> Any:
    """The API takes a second to import, which workers and `ninehole --help` must not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ninehole_server import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
