"""Host Ninehole tournaments from Python: `import ninehole_server as nh`.

The names in `__all__` are public: see docs/python-api.md. Every submodule is private.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ninehole_server.util.errors import InputError, RunError

if TYPE_CHECKING:
    from ninehole_server.api.entries import Entry
    from ninehole_server.api.functions import duel, load, match, resume, run
    from ninehole_server.api.results import (
        DuelResult,
        PlayedMatch,
        ReviewResult,
        TournamentResult,
        TuningResult,
    )
    from ninehole_server.api.reviewing import review
    from ninehole_server.api.tuning import tune

__all__ = ["DuelResult", "Entry", "InputError", "PlayedMatch", "RunError", "TournamentResult"]
__all__ += [
    "ReviewResult",
    "TuningResult",
    "duel",
    "load",
    "match",
    "resume",
    "review",
    "run",
    "tune",
]

os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC reads this when it is imported.


def __getattr__(name: str) -> Any:
    """The API takes a second to import, which workers and `ninehole --help` must not wait for."""
    for module in (
        ("entries", "functions", "tuning", "results", "reviewing") if name in __all__ else ()
    ):
        if found := getattr(import_module(f"{__name__}.api.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
