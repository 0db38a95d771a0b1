"""Reads an upload, and tries it in the sandbox. That is done in a process of its own.

That process has no need of the store, which is slow to import.
"""

import contextlib
import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import anyio
import anyio.to_thread

from ninehole_server.intake.reader import EntrantReader
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.model.tournaments import Plan
from ninehole_server.plans.arenas import ArenaSpec, read_upload
from ninehole_server.store.locks import private_paths
from ninehole_server.util.children import Child, Parent
from ninehole_server.util.errors import InputError, RunError, Unreadable, UserError, describe
from ninehole_server.workbench.check import Findings, check_bot

FIRST_TRY_SECONDS, CHECK_SECONDS = 15, 180
CHECKS_AT_ONCE = 2  # In each of the two queues.
_LONGEST_TEXT = 8000
_ROUND_TRIP = 0.005  # Seconds.
_MOVES_A_CARD = 3  # About how many a seat makes in a hole, for each card of its grid.


@dataclass(frozen=True)
class Checked:
    bot: BotVersion | None = None
    """It is `None` if there is a `problem`."""
    problem: str | None = None
    warnings: str = ""
    seconds_a_match: float = 0.0


class CheckFailed(RunError):
    """The fault is the host's, and not the bot's."""


class _Processes:
    """Each check has a new process, and its imports take a good part of a quick bot's check."""

    _keeps_spare = False
    _spare: Child | None = None

    @contextlib.contextmanager
    def keeping_spare(self) -> Iterator[None]:
        """Within this block, the next process is started before its upload arrives."""
        self._keeps_spare = True
        self.start_spare()
        try:
            yield
        finally:
            self._keeps_spare, spare, self._spare = False, self._spare, None
            if spare:
                spare.process.kill()  # It may still be starting.
                spare.close()

    def start_spare(self) -> None:
        if self._keeps_spare and not self._spare:
            with contextlib.suppress(OSError):  # If that goes on, `take` will report it.
                self._spare = Child(_check)

    def take(self) -> Child:
        """If the spare has died, the check goes on to its second try."""
        spare, self._spare = self._spare, None
        return spare or Child(_check)


CHECK_PROCESSES = _Processes()


class Checker:
    """Each upload gets a short try. If that gives no result, it waits in a second queue for a long
    one. So slow bots do not hold up quick ones, and a check that was killed is tried again."""

    def __init__(self, spec: ArenaSpec, db: Path) -> None:
        self._spec, self._db = replace(spec, anchors=(), roster=()), db.absolute()
        self._short_tries = anyio.Semaphore(CHECKS_AT_ONCE)
        self._long_tries = anyio.Semaphore(CHECKS_AT_ONCE)

    async def check(self, name: str, file_name: str, content: bytes) -> Checked:
        try:
            with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
                (file := Path(folder).resolve() / "bot" / file_name).parent.mkdir()
                await anyio.Path(file).write_bytes(content)
                found = await self._try_twice(name, file)
        except OSError as error:
            found = f"{tempfile.gettempdir()}: {error.strerror}"
        if isinstance(found, str):
            raise CheckFailed(f"an upload by {name} could not be checked: {found}")
        return found

    async def _try_twice(self, name: str, file: Path) -> Checked | str:
        """Text says why the host failed."""
        async with self._short_tries:
            with anyio.move_on_after(FIRST_TRY_SECONDS):
                if found := await self._try(name, file):
                    return found
        async with self._long_tries:
            with anyio.move_on_after(CHECK_SECONDS):
                killed = "the process that checked it died. The machine may be short of memory"
                return await self._try(name, file) or killed
        return Checked(problem=f"its check took over the limit of {CHECK_SECONDS} s")

    async def _try(self, name: str, file: Path) -> Checked | str | None:
        """`None` if the process died."""
        child = CHECK_PROCESSES.take()
        try:
            child.send((self._spec, self._db, name, file))
            found: Checked | str | None = await anyio.to_thread.run_sync(
                child.receive, abandon_on_cancel=True
            )
            return found
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(child.close)
            CHECK_PROCESSES.start_spare()  # Any sooner, it would slow the check down.


def _check(parent: Parent) -> None:
    try:
        if upload := parent.receive():
            parent.send(_read_and_try(*upload))
    except (UserError, OSError) as error:
        parent.send(describe(error))


def _read_and_try(spec: ArenaSpec, db: Path, name: str, file: Path) -> Checked:
    """Any error that it raises is the host's."""
    try:
        bot = read_upload(file, name, db)
    except Unreadable:
        raise
    except InputError as error:
        return Checked(problem=str(error).removeprefix(f"{name}: ")[-_LONGEST_TEXT:])
    rivals = EntrantReader(db).named(["greedy"] * (spec.seats - 1))
    plan = Plan(
        name="Check",
        format="arena",
        entrants=(Entrant(name, bot), *rivals),
        seats=spec.seats,
        rounds=1,
        rules=spec.rules,
        limits=replace(spec.limits, max_faults=1),
        secret=secrets.token_bytes(32),
        seeded=False,
        rated=False,
        refuse_copies=spec.settings.refuse_copies,
    )
    try:
        findings = check_bot(plan, private_paths(db))
    except InputError as error:  # A refusal starts with the name of its bot.
        if not str(error).startswith(f"{name}: "):
            raise
        return Checked(problem=str(error).removeprefix(f"{name}: ")[-_LONGEST_TEXT:])
    if findings.no_start and not findings.no_start.startswith(f"{name} could not start"):
        raise RunError(findings.no_start)
    moves = _MOVES_A_CARD * spec.rules.holes * spec.rules.rows * spec.rules.columns
    return _result(findings, moves)


def _result(findings: Findings, moves: int) -> Checked:
    """Play that differs between two runs is allowed, as it is in a tournament."""
    faults = [(each.situation, each.cause) for each in findings.problems if each.cause]
    problems = [f"{c.kind} in {where}: {c.detail}\n{c.trace}".strip() for where, c in faults]
    if problem := (findings.no_start or "\n\n".join(problems))[:_LONGEST_TEXT]:
        if findings.output:
            problem += f"\n\nIt printed:\n{findings.output[-_LONGEST_TEXT // 4 :]}"
        return Checked(problem=problem)
    if findings.refusal:
        return Checked(problem=findings.refusal)
    warnings = list(findings.warnings)
    if findings.problems:
        warnings.append("It played one position in two ways. For chance, use self.rng.")
    # The check asks for one move at a time, which costs more than a quick bot's thinking does.
    thinking = max(0, sum(findings.times) / max(1, len(findings.times)) - _ROUND_TRIP)
    return Checked(findings.bot, None, "\n".join(warnings)[:_LONGEST_TEXT], moves * thinking)
