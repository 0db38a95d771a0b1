"""Taking in a new version, or going back to an old one."""

import re
import time
from dataclasses import replace
from pathlib import PurePosixPath

from sqlmodel import Session, col, select, update

from ninehole_server.arena.checking import Checked
from ninehole_server.arena.ladder import deadline_of, is_frozen, make_current
from ninehole_server.arena.moving_in import allowed_versions
from ninehole_server.arena.refusals import Forbidden, NotFound, Refusal, TooLarge, TooMany
from ninehole_server.config.schema import ArenaSettings
from ninehole_server.model.titles import utc_time
from ninehole_server.plans.arenas import UPLOAD_ENDINGS
from ninehole_server.store.arena_tables import Account, Rating, Submission
from ninehole_server.store.arenas import UNPLAYED_DUEL, require_arena, submissions_of
from ninehole_server.store.authors import authors_in
from ninehole_server.store.tables import Tournament
from ninehole_server.store.versions import save_version, size_of_versions
from ninehole_server.util.text import count, listed

MOST_STORED = 200 << 20
_HOUR = 3600


def plain_file_name(sent: str) -> str:
    """The name that an upload is saved under. It can lead to no other folder."""
    path = PurePosixPath(sent.replace("\\", "/"))
    if (ending := path.suffix.lower()) not in UPLOAD_ENDINGS:
        raise Refusal(f"send one file, whose name ends in {listed(list(UPLOAD_ENDINGS), 'or')}")
    return (re.sub(r"[^\w-]", "_", path.stem)[:50] or "bot") + ending


def require_may_submit(session: Session, account: Account, per_hour: int) -> None:
    _require_open(session, account)
    latest = submissions_of(session, account, per_hour)
    if len(latest) == per_hour and (wait := latest[-1].created_at + _HOUR - time.time()) > 0:
        limit, minutes = count(per_hour, "submission"), count(int(wait // 60) + 1, "minute")
        raise TooMany(f"the limit is {limit} an hour. Try again in {minutes}")


def record(session: Session, account: Account, checked: Checked, sent_at: float) -> Submission:
    """If it failed its check, the account's old version plays on."""
    _require_open(session, account, sent_at)
    assert account.id
    submission = Submission(
        account_id=account.id,
        created_at=int(sent_at),
        problem=checked.problem,
        warnings=checked.warnings,
    )
    if checked.bot:
        submission.version_id = id = save_version(
            session, replace(checked.bot, author=account.author_id)
        ).id
        assert id
        if size_of_versions(session, account.author_id) > MOST_STORED:
            raise TooLarge(f"the limit for all your versions together is {MOST_STORED >> 20} MiB")
        if session.get(Rating, id) is None:
            session.add(Rating(version_id=id, seconds_a_match=checked.seconds_a_match))
            submission.previous_id = account.version_id
        account.version_id, account.paused, account.chosen_at = id, None, int(sent_at)
        require_arena(session).reopen()  # It was sent in time, but its check may outlast the final.
    session.add(submission)
    return submission


def choose_version(
    session: Session, account: Account, number: str, settings: ArenaSettings
) -> None:
    """It keeps the rating that it had. A bot that was paused plays again, and so does a verdict
    that could not be played."""
    _require_open(session, account)
    own = {str(v.number): v.id for v in allowed_versions(session, account.author_id, settings)}
    if number not in own:
        raise NotFound(f'you have no version "{number:.20}" that can play here')
    make_current(session, account, own[number])
    account.paused, account.chosen_at = None, int(time.time())
    unplayed = select(Tournament.id).where(UNPLAYED_DUEL, Tournament.id == Submission.duel_id)
    its_upload = col(Submission.version_id) == account.version_id
    session.exec(update(Submission).where(its_upload, unplayed.exists()).values(duel_id=None))


def _require_open(session: Session, account: Account, at: float | None = None) -> None:
    if account.banned is not None:
        name = authors_in(session).name_of(account.author_id)
        raise Forbidden(f"the host has banned {name}. {account.banned}".strip(". "))
    arena = require_arena(session)
    if (deadline := deadline_of(arena, account)) and is_frozen(arena, account, at):
        raise Forbidden(f"your deadline was {utc_time(deadline)}, so your entry is frozen")
