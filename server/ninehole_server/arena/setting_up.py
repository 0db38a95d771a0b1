"""Brings the stored arena up to date with its file."""

from dataclasses import replace

from sqlmodel import Session

from ninehole.rules.options import Rules, options_of
from ninehole_server.arena.accounts import admit
from ninehole_server.arena.ladder import refit
from ninehole_server.model.titles import rules_title
from ninehole_server.plans.arenas import ArenaSpec
from ninehole_server.store.arena_tables import Account, Arena, Rating
from ninehole_server.store.arenas import accounts_in, arena_in, check_sums
from ninehole_server.store.authors import authors_in
from ninehole_server.store.versions import save_version
from ninehole_server.util.errors import InputError

_FIRST_GUESS = 0.02  # Seconds that an anchor needs for a match.


def set_up(session: Session, spec: ArenaSpec) -> None:
    settings, old = spec.settings, arena_in(session)
    if old and old.rounds and (Rules(**old.rules), old.seats) != (spec.rules, spec.seats):
        raise InputError(
            f"this database's arena plays {rules_title(Rules(**old.rules), old.seats)}, and its "
            "ratings hold only for that. For other rules or seats, give a new --db"
        )
    values = settings.model_dump(include={"name", "elo_margin", "deadline"})
    values |= {
        "rules": options_of(spec.rules),
        "seats": spec.seats,
        "roster": spec.roster_file,
        "has_roster": bool(spec.roster),
    }
    session.add(old.sqlmodel_update(values) if old else Arena(**values))
    admit(session, spec.roster)
    accounts, authors = {a.author_id: a for a in accounts_in(session)}, authors_in(session)
    for account in (account for account in accounts.values() if account.anchor):
        account.version_id = None
    for bot in spec.anchors:
        author = authors.for_bot(bot.name).key
        account = accounts.get(author) or Account(author_id=author, anchor=True)
        if not account.anchor:
            raise InputError(
                f"anchors: an entrant is called {bot.name}. Give the anchor another name"
            )
        id = save_version(session, replace(bot, author=author)).id
        assert id
        session.add(session.get(Rating, id) or Rating(version_id=id, seconds_a_match=_FIRST_GUESS))
        account.version_id, account.paused = id, None
        session.add(account)
    check_sums(session)
    refit(session)
