"""A person's match, hosted in a process of its own for a browser."""

from pathlib import Path
from typing import Any, NamedTuple

from ninehole_server.arena.refusals import Conflict, Unavailable
from ninehole_server.config.flags import Flags
from ninehole_server.intake.arguments import BotWithKeys
from ninehole_server.judge.values import usual_judge
from ninehole_server.model.bots import BotVersion
from ninehole_server.model.titles import rules_title
from ninehole_server.plans.practice import plan_play
from ninehole_server.scheduler.session import HostOptions
from ninehole_server.store.errors import Busy
from ninehole_server.terminal.play.human_match import HumanMatch
from ninehole_server.terminal.play.person import Prompt
from ninehole_server.terminal.play.typed_moves import task
from ninehole_server.terminal.reports.rule_book import rules_summary
from ninehole_server.util.children import Parent
from ninehole_server.util.errors import UserError


class Turn(NamedTuple):
    """The parent answers with one of the table's `moves`, or with "" if there are none."""

    table: dict[str, Any]
    """Only what the person's seat has been told."""
    hint: str = ""


def host_for_parent(parent: Parent) -> None:
    """The parent first sends the bots, the flags and whether it runs an arena."""
    if (order := parent.receive()) is not None:
        _host(parent, *order)


def _host(
    parent: Parent, bots: list[str | BotVersion], flags: Flags, in_arena: bool = False
) -> None:
    """Sends a `Turn` for each prompt, or a `Refusal`. The last turn has the stored match."""
    try:
        plan = plan_play([b if isinstance(b, str) else BotWithKeys(b, {}) for b in bots], flags)
        judge = usual_judge(plan.rules, plan.seats)
        options = HostOptions(check_store=False, rescues=not in_arena)
        with HumanMatch(plan, Path(flags.database), judge, options) as match:
            while (prompt := match.channel.prompts.get()) and not prompt.verdict:
                view = prompt.view
                parent.send(Turn(_table(prompt), match.channel.hint(view) if view else ""))
                if (move := parent.receive()) is None:
                    return
                moves = {str(action): action for action in (view.legal_actions if view else ())}
                match.channel.replies.put(moves.get(move))
    except Busy:
        parent.send(Unavailable("the database is locked, so the game has ended. Try again later"))
        return
    except (UserError, OSError):  # Its message could quote a bot's code.
        prompt = None
    if prompt and match.record and match.tournament:
        stored = {"match": match.record.key.match_id, "tournament": str(match.tournament.id)}
        parent.send(Turn(_table(prompt) | stored))
    else:
        parent.send(Conflict("a bot could not play, so the game has ended"))


def _table(prompt: Prompt) -> dict[str, Any]:
    board, view = prompt.board, prompt.view
    return {
        "title": rules_title(board.rules, len(board.names)),
        "scoring": rules_summary(board.rules),
        "columns": board.rules.columns,
        "holes": board.rules.holes,
        "hole": board.hole,
        "names": list(board.names),
        "grids": [[card and str(card) for card in grid] for grid in board.grids],
        "face_up": [list(map(bool, grid)) for grid in board.face_up],
        "changed": sorted(map(list, board.marked)),
        "top_discard": board.top_discard and str(board.top_discard),
        "drawn": board.hand and str(board.hand),
        "stock_size": board.stock_size,
        "finisher": board.finisher,
        "scores": list(map(list, board.scores)),
        "log": list(prompt.log),
        "task": task(view) if view else prompt.verdict or prompt.log[-1],
        "moves": list(map(str, view.legal_actions)) if view else [],
        "match": None,
        "tournament": None,
    }
