"""Connecting to a running tournament as a spectator."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

import grpc

from ninehole import _wire
from ninehole._invitation import Refused, Unreachable
from ninehole.rules.spelling import unknown
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.api import watch_site
from ninehole_server.model.bots import split_version
from ninehole_server.spectate import addresses, connection
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.store import locks
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.util.names import spellings

_LOOK_EVERY = 0.1  # Seconds.
_CONNECT_EVERY = 0.5

Connected = tuple[grpc.Channel, str]  # The channel, and the token to show on it.


@contextmanager
def watching(
    client: SpectatorClient,
    db: Path,
    tournament: str | None,
    server: str | None,
    follow: str | None,
    wait: float,
    tell: Callable[[str], None],
) -> Iterator[Iterator[pb.WatchResponse] | None]:
    """The responses of `server`, or else of the latest local host. `None` if there is none.

    It gives a host `wait` seconds to come, and calls `tell` to say what it is waiting for.
    """
    client.wants_next = follow is None
    with ExitStack() as stack:
        if server is not None and server.startswith(("http://", "https://")):
            responses = watch_site.responses(watch_site.from_server(server), client.request)
        elif server is None and tournament is None and locks.is_held(db, locks.ARENA):
            responses = watch_site.responses(watch_site.from_store(db), client.request)
        else:
            if server is not None:
                channel, token = _connect_remotely(server, wait, tell)
            elif host := _find_local_host(db, tournament, wait, tell):
                tournament, (target, token) = host
                channel = _wire.local_channel(target)
            else:
                yield None
                return
            responses = connection.responses(stack.enter_context(channel), token, client.request)
            if server is None:
                responses = _to_the_end(responses, db, tournament)
        first = next(responses)
        if follow is not None:
            own_store = db if server is None else None
            client.follow = _bot_to_follow(follow, first.billing.bots, own_store, tournament)
            client.wants_next = True
        yield chain([first], responses)


def _to_the_end(
    responses: Iterator[pb.WatchResponse], db: Path, tournament: str | None
) -> Iterator[pb.WatchResponse]:
    """A host does not wait for a slow spectator to read its last response, so ask the store."""
    latest = next(responses)
    yield latest
    try:
        for latest in responses:
            yield latest
    except RunError:
        from ninehole_server.spectate.spectator import last_response
        from ninehole_server.store.database import reading  # The store is slow to load.
        from ninehole_server.store.reports import report_on
        from ninehole_server.store.tournaments import find_tournament

        with reading(db) as session:
            report = report_on(session, find_tournament(session, tournament))
        if not report.tournament.finished:
            raise
        yield last_response(report, latest.saved)


def _bot_to_follow(
    typed: str, names: Sequence[str], db: Path | None, tournament: str | None
) -> str:
    """With the host's own store, it may be named in any way that the other commands take."""
    wanted = spellings(typed)
    if db and set(names).isdisjoint(wanted):
        wanted = [_stored_name(typed, db, tournament) or typed]
    if found := next((name for name in wanted if name in names), None):
        return found
    raise InputError(f"--follow: {unknown('bot', typed, names)}")


def _stored_name(typed: str, db: Path, tournament: str | None) -> str | None:
    """Of an entrant in the tournament. With none, of an author in the arena."""
    from ninehole_server.store.authors import authors_in  # The store is slow to load.
    from ninehole_server.store.database import reading
    from ninehole_server.store.names import entrant_named
    from ninehole_server.store.tournaments import find_tournament

    with reading(db) as session:
        if tournament:
            return entrant_named(session, find_tournament(session, tournament), typed)
        author = authors_in(session).find(split_version(typed)[0])
        return author.name if author else None


def _find_local_host(
    db: Path, tournament: str | None, wait: float, tell: Callable[[str], None]
) -> tuple[str, addresses.Address] | None:
    """The time begins again whenever a host is seen to be starting, as bots may be slow to load."""
    starting, give_up, told = addresses.StartSignal(db), time.monotonic() + wait, ""
    while True:
        hosts = addresses.running_hosts(db)
        if running := [number for number in hosts if tournament in (None, str(number))]:
            return str(max(running)), hosts[max(running)]
        news = told or f"Waiting up to {wait:g} s for a host to start in {db}."
        if starting.received():
            give_up, news = time.monotonic() + wait, "A host is starting. Waiting for its bots."
        if news != told and wait:
            tell(told := news)
        if time.monotonic() >= give_up:
            return None
        time.sleep(_LOOK_EVERY)


def _connect_remotely(server: str, wait: float, tell: Callable[[str], None]) -> Connected:
    invitation, give_up, told = connection.read_invitation(server), time.monotonic() + wait, False
    while True:
        try:
            return invitation.connect(), invitation.token
        except Refused as refusal:
            raise InputError(str(refusal)) from None
        except Unreachable as problem:
            if wait and not told:
                tell(f"Waiting up to {wait:g} s for the host at {invitation.address}.")
                told = True
            if time.monotonic() >= give_up:
                raise RunError(str(problem)) from None
        time.sleep(_CONNECT_EVERY)
