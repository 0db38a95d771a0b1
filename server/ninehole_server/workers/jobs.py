"""How many runners a tournament gets, and where."""

import importlib.util
from dataclasses import dataclass

from ninehole_server.model.tournaments import Plan
from ninehole_server.runner import machine
from ninehole_server.util.errors import InputError, prefix_errors
from ninehole_server.workers.transports import CORES_A_RUNNER


@dataclass(frozen=True)
class Jobs:
    """`--jobs` and `--cluster`. With no `number`, it follows from the size of the machine."""

    number: int | None = None
    cluster: str | None = None

    def suited_to(self, plan: Plan, pace: float) -> "Jobs":
        """External seats and paced play need the host's own runner."""
        if self.cluster is None:
            return ONE_JOB if plan.external_seats or pace else self
        with prefix_errors("--cluster"):
            if plan.external_seats or pace:
                what = "--pace" if pace else f"a remote seat, such as {plan.external_seats[0]},"
                raise InputError(f"{what} needs the host's own referee")
            if not self.cluster.strip():
                raise InputError("give a Dask scheduler's address, or local")
            for entrant in plan.entrants:
                entrant.bot.require_copy()
        self.require_dask()
        return self

    def require_dask(self) -> None:
        if self.cluster is not None and not importlib.util.find_spec("distributed"):
            raise InputError(
                "--cluster needs Dask. Install Ninehole with its cluster extra: "
                'pip install "/path/to/clone[cluster]"'
            )


ONE_JOB = Jobs(1)


def usual_jobs(matches: int, seats: int) -> int:
    """It measures the memory of one process of each bot, so the bots must be running."""
    jobs = min(machine.cores() // CORES_A_RUNNER, matches // seats)
    return min(jobs, machine.room_for_copies() // seats) if jobs > 1 else 1
