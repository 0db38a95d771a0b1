"""How many runners a tournament gets, and where."""

import importlib.util
from dataclasses import dataclass

from ninehole_server.crew.posts import CORES_A_RUNNER
from ninehole_server.errors import InputError, blaming
from ninehole_server.plan import Plan
from ninehole_server.runner import machine


@dataclass(frozen=True)
class Staffing:
    """What the command line says."""

    jobs: int | None = None
    cluster: str | None = None

    def suited_to(self, plan: Plan, pace: float) -> "Staffing":
        """Guests and paced play need the host's own runner."""
        if self.cluster is None:
            return ALONE if plan.guests or pace else self
        with blaming("--cluster"):
            if plan.guests or pace:
                what = "--pace" if pace else f"a remote seat, such as {plan.guests[0]},"
                raise InputError(f"{what} needs the host's own referee")
            if not self.cluster.strip():
                raise InputError("give a Dask scheduler's address, or local")
            for entrant in plan.entrants:
                entrant.bot.require_copy()
        if not importlib.util.find_spec("distributed"):
            raise InputError(
                "--cluster needs Dask. Install Ninehole with its cluster extra: "
                "pip install '/path/to/clone[cluster]'"
            )
        return self


ALONE = Staffing(jobs=1)


def usual_jobs(matches: int, seats: int) -> int:
    """It goes by the memory of one process of each bot, which must be running."""
    jobs = min(machine.cores() // CORES_A_RUNNER, matches // seats)
    return min(jobs, machine.room_for_copies() // seats) if jobs > 1 else 1
