"""Who is in an arena. A token proves who somebody is, and only its hash is stored."""

import secrets
import time
import unicodedata
from collections.abc import Sequence

from sqlmodel import Session, select

from ninehole_server.arena.refusals import Conflict, Forbidden, NotSignedIn, Refusal
from ninehole_server.config.schema import MAX_ENTRANTS
from ninehole_server.model.bots import SAMPLES
from ninehole_server.model.people import Member
from ninehole_server.referee.referee import digest_of
from ninehole_server.store.arena_tables import Account
from ninehole_server.store.arenas import account_of, accounts_in
from ninehole_server.store.authors import authors_in
from ninehole_server.util.errors import InputError
from ninehole_server.util.names import squashed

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
    authors = authors_in(session)
    # They are squashed, so that none can pass for another.
    if squashed(name) in map(squashed, (*_RESERVED, *authors.names.values())):
        raise Conflict(f'the name "{name}" is taken. If it is yours, use your token as the key')
    session.add(account := Account(author_id=authors.add(name, display_name=name).key))
    return account, new_token(account)


def admit(session: Session, roster: Sequence[Member]) -> None:
    """Each member gets an account. With a roster, nobody else is admitted."""
    authors, accounts = authors_in(session), {a.author_id: a for a in accounts_in(session)}
    keys = dict.fromkeys(authors.owner(author).key for author in authors.enrol(roster))
    session.add_all(Account(author_id=key) for key in keys if key not in accounts)
    for key, account in accounts.items():
        is_welcome = account.anchor or not roster or key in keys
        account.admitted = is_welcome and authors[key].merged_into is None


def without_tokens(session: Session) -> list[Account]:
    return [a for a in accounts_in(session) if a.admitted and not (a.anchor or a.token_hash)]


def new_token(account: Account) -> str:
    """Any earlier token stops working. It has no sign that a shell or a spreadsheet would read."""
    token = f"nh{secrets.token_hex(24)}"
    account.token_hash = _hash_of(token)
    return token


def account_with(session: Session, token: str) -> Account | None:
    own = select(Account).where(Account.token_hash == _hash_of(token), Account.admitted)
    return session.exec(own).first()


def signed_in(session: Session, token: str) -> Account:
    if not token:
        raise NotSignedIn("join or sign in first")
    if (account := account_with(session, token)) is None:
        raise NotSignedIn(
            "that token is not valid here. If it was revoked, ask the host for the new one"
        )
    return account


def find_account(session: Session, typed: str) -> Account:
    author = authors_in(session).require(typed, "entrant")
    if (account := account_of(session, author.id)) is None:
        raise InputError(f"{author.name} is not in the arena")
    return account


def recent_use(account: Account) -> float:
    """In seconds."""
    return float(account.seconds_used * 0.5 ** (max(0, time.time() - account.used_at) / _HALF_LIFE))


def charge(account: Account, seconds: float) -> None:
    account.seconds_used, account.used_at = recent_use(account) + seconds, int(time.time())


def _hash_of(token: str) -> str:
    return digest_of(token.strip().encode("ascii", "replace").decode()).hex()
