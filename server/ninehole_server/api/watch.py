"""Connecting to a running tournament as a spectator."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from ninehole import _wire
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.api.names import find_bot
from ninehole_server.spectate import addresses, connection
from ninehole_server.spectate.client import SpectatorClient


@contextmanager
def watching(
    client: SpectatorClient,
    db: Path,
    tournament: str | None,
    server: str | None,
    follow: str | None,
) -> Iterator[Iterator[pb.WatchResponse] | None]:
    """The responses of `server`, or else of the latest local host. `None` if there is none."""
    hosts = addresses.running_hosts(db)
    running = [number for number in hosts if tournament in (None, str(number))]
    if server is not None:
        invitation = connection.read_invitation(server)
        channel, token = connection.connect(invitation), invitation.token
    elif running:
        target, token = hosts[max(running)]
        channel = _wire.local_channel(target)
    else:
        yield None
        return
    client.wants_next = follow is None
    with channel:
        responses = connection.responses(channel, token, client.request)
        first = next(responses)
        if follow is not None:
            client.follow = find_bot(follow, first.billing.bots, "--follow: ")
            client.wants_next = True
        yield chain([first], responses)
