"""Brings the stored arena up to date with its file."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

import anyio
from sqlmodel import Session

from ninehole.rules.options import Rules, options_of
from ninehole_server.arena.accounts import admit
from ninehole_server.arena.copies import take_out_copies
from ninehole_server.arena.ladder import is_frozen, make_current, refit
from ninehole_server.arena.moving_in import move_in
from ninehole_server.model.bots import Entrant
from ninehole_server.model.titles import rules_title, utc_time
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.runner.interface import Setup, event_queue
from ninehole_server.runner.runner import open_runner
from ninehole_server.runner.stand_in import lacks_weights, weights_trial
from ninehole_server.store.arena_tables import Account, Arena
from ninehole_server.store.arenas import accounts_in, arena_in, check_sums
from ninehole_server.store.authors import authors_in
from ninehole_server.store.locks import private_paths
from ninehole_server.store.versions import save_version
from ninehole_server.util.errors import InputError, ungroup_errors
from ninehole_server.util.text import count

_LEAVE_OUT = 'Or list other anchors in the arena\'s file, as in anchors = ["greedy", "tactician"]'
_FINAL_IS_OVER = (
    "The final is over, and its result stays. To go by the file's deadline, anchors, elo_margin "
    "and roster again, add --reopen"
)


def anchors_without_weights(spec: ArenaSpec, db: Path) -> dict[str, InputError]:
    """By name, the refusal of each anchor that is or uses a champion with no weights."""
    doubtful = [Entrant(bot.name, bot) for bot in spec.anchors if weights_trial(bot, spec.rules)]

    async def try_them() -> dict[str, InputError]:
        setup = Setup(doubtful, spec.rules, spec.limits, private_paths(db))
        with event_queue() as (sender, _):
            async with open_runner(setup, sender) as runner:
                failures = await runner.try_bots([anchor.name for anchor in doubtful], 0)
        return {
            name: InputError(f"anchors: {name}: {failure.reason}\n{_LEAVE_OUT}")
            for name, failure in failures.items()
            if lacks_weights(failure.reason)
        }

    with ungroup_errors():
        return anyio.run(try_them) if doubtful else {}


def set_up(
    session: Session,
    spec: ArenaSpec,
    refusals: Mapping[str, InputError] = {},
    reopen: bool = False,
) -> list[str]:
    """Returns notes for the host. Without `reopen`, a deadline that has passed stays, and so does
    the result of a final that is over."""
    settings, old, notes = spec.settings, arena_in(session), []
    if old and old.rounds and (Rules(**old.rules), old.seats) != (spec.rules, spec.seats):
        raise InputError(
            f"this database's arena plays {rules_title(Rules(**old.rules), old.seats)}, and its "
            "ratings hold only for that. For other rules or seats, give a new --db"
        )
    check_sums(session)
    values = settings.model_dump(include={"name"})
    values["marks"] = asdict(spec.marks) if spec.marks else None
    closed_at = old.deadline if old and is_frozen(old) and not reopen else None
    if old and old.is_settled and closed_at:
        old.sqlmodel_update(values)
        authors_in(session).enrol(spec.roster)  # Names may still be corrected.
        return [_FINAL_IS_OVER]
    if closed_at and closed_at != settings.deadline:
        notes.append(
            f"Entries closed on {utc_time(closed_at)}, and stay frozen. "
            "To go by the file's deadline, or to have none, add --reopen"
        )
    values |= {
        "rules": options_of(spec.rules),
        "seats": spec.seats,
        "elo_margin": settings.elo_margin,
        "deadline": closed_at or settings.deadline,
        "roster": spec.roster_file,
        "has_roster": bool(spec.roster),
    }
    session.add(arena := old.sqlmodel_update(values) if old else Arena(**values))
    arena.reopen()
    admit(session, spec.roster)
    _set_anchors(session, spec, refusals, has_played=arena.rounds > 0)
    if moved := move_in(session, settings):
        notes.append(f"{count(moved, 'bot')} moved in from the class's tournaments.")
    notes += take_out_copies(session, settings)
    refit(session)
    return notes


def _set_anchors(
    session: Session, spec: ArenaSpec, refusals: Mapping[str, InputError], has_played: bool
) -> None:
    """An anchor with a refusal may go on as the version that has already played here."""
    accounts, authors = {a.author_id: a for a in accounts_in(session)}, authors_in(session)
    playing = {a.author_id: a.version_id for a in accounts.values() if has_played}
    for account in (account for account in accounts.values() if account.anchor):
        account.version_id = None
    for bot in spec.anchors:
        author = authors.for_bot(bot.name).key
        account = accounts.get(author) or Account(author_id=author, anchor=True)
        if not account.anchor:
            raise InputError(
                f"anchors: an entrant is called {bot.name}. Give the anchor another name"
            )
        if bot.name not in refusals:
            id = save_version(session, replace(bot, author=author)).id
        elif not (id := playing.get(author)):
            raise refusals[bot.name]
        make_current(session, account, id)
        account.paused = None
        session.add(account)
