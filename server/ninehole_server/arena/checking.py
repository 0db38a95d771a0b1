"""Reads an upload, and tries it in the sandbox. That is done in a process of its own."""

import tempfile
import threading
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ninehole_server.arena.plans import plan_of
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.model.bots import BotVersion, Entrant
from ninehole_server.plans.arenas import ArenaSpec, read_upload
from ninehole_server.store.locks import private_paths
from ninehole_server.util.children import Child, Parent
from ninehole_server.util.errors import InputError, RunError, UserError, describe
from ninehole_server.workbench.check import Findings, check_bot

CHECK_SECONDS = 180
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


def check_upload(spec: ArenaSpec, db: Path, name: str, file_name: str, content: bytes) -> Checked:
    """Raises `RunError` if the fault is the host's."""
    with closing(
        Child(_check, replace(spec, anchors=(), roster=()), db, name, file_name, content)
    ) as child:
        too_late = threading.Timer(CHECK_SECONDS, child.close)
        too_late.daemon = True
        too_late.start()
        found: Checked | str | None = child.receive()
        too_late.cancel()
    if isinstance(found, str):
        raise RunError(f"the host could not check your bot: {found}")
    return found or Checked(problem=f"its check gave no result within {CHECK_SECONDS} s")


def _check(
    parent: Parent, spec: ArenaSpec, db: Path, name: str, file_name: str, content: bytes
) -> None:
    try:
        with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
            (file := Path(folder).resolve() / "bot" / file_name).parent.mkdir()
            file.write_bytes(content)
            bot = read_upload(file, name, db)
        rivals = EntrantReader(db).named(["greedy"] * (spec.seats - 1))
        plan = plan_of(spec, "Check", [Entrant(name, bot), *rivals])
        findings = check_bot(
            replace(plan, limits=replace(plan.limits, max_faults=1)), private_paths(db)
        )
    except InputError as error:
        parent.send(Checked(problem=str(error).removeprefix(f"{name}: ")[-_LONGEST_TEXT:]))
    except (UserError, OSError) as error:
        parent.send(describe(error))
    else:
        moves = _MOVES_A_CARD * spec.rules.holes * spec.rules.rows * spec.rules.columns
        parent.send(_result(bot, findings, moves))


def _result(bot: BotVersion, findings: Findings, moves: int) -> Checked:
    """Play that differs between two runs is allowed, as it is in a tournament."""
    faults = [(each.situation, each.cause) for each in findings.problems if each.cause]
    problems = [f"{c.kind} in {where}: {c.detail}\n{c.trace}".strip() for where, c in faults]
    if problem := findings.no_start or "\n\n".join(problems):
        printed = f"\n\nIt printed:\n{findings.output[-_LONGEST_TEXT // 4 :]}" * bool(
            findings.output
        )
        return Checked(problem=problem[:_LONGEST_TEXT] + printed)
    differs = ["It played one position in two ways. For chance, use self.rng."] * bool(
        findings.problems
    )
    warnings = "\n".join([*findings.warnings, *differs])[:_LONGEST_TEXT]
    # The check asks for one move at a time, which costs more than a quick bot's thinking does.
    thinking = max(0, sum(findings.times) / max(1, len(findings.times)) - _ROUND_TRIP)
    return Checked(bot, None, warnings, moves * thinking)
