"""Who is in an arena. A token proves who somebody is, and only its hash is stored."""

import secrets
import time
import unicodedata
from collections.abc import Sequence

from sqlmodel import Session, select

from ninehole.rules.spelling import unknown
from ninehole_server.arena.refusals import Conflict, Forbidden, NotSignedIn, Refusal
from ninehole_server.config.schema import MAX_ENTRANTS
from ninehole_server.intake.rosters import squashed
from ninehole_server.model.bots import SAMPLES
from ninehole_server.model.intake import Member, id_key
from ninehole_server.referee.referee import digest_of
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import accounts_in
from ninehole_server.store.members import names_in, random_display_name
from ninehole_server.store.renaming import move_versions
from ninehole_server.store.tables import Version
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import first_free

LONGEST_NAME = 40
_RESERVED = (*SAMPLES, "player", "person", "human")  # The last three are people's seats.
_HALF_LIFE = 3600  # Seconds, after which time that a bot has used counts half as much.


def join(session: Session, typed: str) -> tuple[Account, str]:
    """Returns the new account and its token."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (squashed(name) and name.isprintable() and len(name) <= LONGEST_NAME) or "@" in name:
        raise Refusal(
            f"a name has 1 to {LONGEST_NAME} characters, with a letter or a digit and no @"
        )
    if len(accounts_in(session)) >= MAX_ENTRANTS:
        raise Forbidden(f"the arena is full: the limit is {MAX_ENTRANTS:,} entrants")
    if squashed(name) in _taken_names(session):
        raise Conflict(f'the name "{name}" is taken. If it is yours, use your token as the key')
    session.add(account := Account(name=name))
    return account, new_token(account)


def enrol(session: Session, roster: Sequence[Member]) -> None:
    """Each member gets an account. Real names are shown only if nobody has a display name."""
    known = {id_key(account.member_id or ""): account for account in accounts_in(session)}
    taken, is_private = _taken_names(session), any(member.display_name for member in roster)
    for member in roster:
        public = member.display_name if is_private or member.name == member.id else member.name
        wanted = public.replace("@", " at ") or random_display_name()
        name = first_free(wanted, " {}", lambda each: squashed(each) in taken)
        if (account := known.get(id_key(member.id))) is None:
            session.add(account := Account(name=name))
        elif name == wanted and (
            member.display_name or (is_private and account.name == member.name)
        ):
            move_versions(session, account.name, name)
        taken.add(squashed(account.name))
        account.member_id, account.member_name = member.id, member.name


def new_token(account: Account) -> str:
    """Any earlier token stops working. It has no sign that a shell or a spreadsheet would read."""
    token = f"nh{secrets.token_hex(24)}"
    account.token_hash = _hash_of(token)
    return token


def account_with(session: Session, token: str) -> Account | None:
    return session.exec(select(Account).where(Account.token_hash == _hash_of(token))).first()


def signed_in(session: Session, token: str) -> Account:
    if not token:
        raise NotSignedIn("join or sign in first")
    if (account := account_with(session, token)) is None:
        raise NotSignedIn(
            "that token is not valid here. If it was revoked, ask the host for the new one"
        )
    return account


def find_account(session: Session, typed: str) -> Account:
    """For the host: by its name on the ladder, or its id or name on the roster."""
    accounts = accounts_in(session)
    found = [each for each in accounts if each.name == typed] or [
        each
        for each in accounts
        if id_key(typed) in (id_key(each.member_id or ""), id_key(each.member_name or "")) and typed
    ]
    if len(found) > 1:
        raise InputError(f'more than one entrant is called "{typed}". Give the id')
    if not found:
        raise InputError(unknown("entrant", typed, [each.name for each in accounts]))
    return found[0]


def recent_use(account: Account) -> float:
    """In seconds."""
    return float(account.seconds_used * 0.5 ** (max(0, time.time() - account.used_at) / _HALF_LIFE))


def charge(account: Account, seconds: float) -> None:
    account.seconds_used, account.used_at = recent_use(account) + seconds, int(time.time())


def _hash_of(token: str) -> str:
    return digest_of(token.strip().encode("ascii", "replace").decode()).hex()


def _taken_names(session: Session) -> set[str]:
    """Squashed, so that none can pass for another. A stored bot's name would give its versions."""
    names = names_in(session)
    stored = *session.exec(select(Version.name).distinct()), *names.former
    own = *(a.name for a in accounts_in(session)), *(m.bot for m in names.members.values())
    return set(map(squashed, (*_RESERVED, *stored, *own)))
