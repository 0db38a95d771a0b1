"""Where a host listens: a private socket for `watch`, and a TLS port for other machines."""

import socket
from collections.abc import Container, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ninehole._invitation import Invitation, pin_of
from ninehole_server.model.tournaments import Plan
from ninehole_server.referee import sockets
from ninehole_server.referee.referee import new_token
from ninehole_server.referee.service import play_handler
from ninehole_server.runner.runner import LocalRunner
from ninehole_server.spectate import addresses
from ninehole_server.spectate.live_state import LiveState
from ninehole_server.spectate.service import SpectatorService
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import listed

_GRACE = 0.3  # Seconds for the last messages to go out.
_ANYWHERE = ("0.0.0.0", "[::]")


@dataclass(frozen=True)
class Listen:
    """What the command line says. On a resume, whatever it leaves out stays as it was."""

    address: str | None = None
    advertise: str | None = None
    certificate: Path | None = None
    key: Path | None = None


class Endpoints:
    """`lobby` is all that a later session needs for the invitations to go on working."""

    def __init__(
        self, stack: AsyncExitStack, plan: Plan, listen: Listen, lobby: dict[str, Any] | None
    ) -> None:
        self.lobby = _lobby_for(plan, listen, lobby)
        self.private_seat = ("", new_token())
        """The target and the token for a person at the host's own keyboard."""
        self._stack, self._plan, self._serving = stack, plan, False
        if lobby := self.lobby:
            self._server, port = sockets.bind_publicly(
                lobby["listen"], lobby["certificate"], lobby["key"]
            )
            stack.push_async_callback(self._free_unused_port)
            lobby["listen"] = f"{split_address(lobby['listen'], '--listen')[0]}:{port}"

    async def open(self, live: LiveState, runner: LocalRunner, database: Path) -> None:
        stack, lobby = self._stack, self.lobby
        self.private_seat = runner.site.server, self.private_seat[1]
        seats = (
            lobby["seats"]
            if lobby
            else dict.fromkeys(self._plan.external_seats, self.private_seat[1])
        )
        for name in seats.keys() - live.tournament.withdrawn.keys():
            runner.add_external_seat(name, seats[name], timed=bool(lobby))

        services = [SpectatorService(live, [token := new_token()], private=True)]
        served = sockets.serve_locally([services[0].handler], runner.site.folder / "watch", _GRACE)
        address = addresses.Address(await stack.enter_async_context(served), token)
        stack.enter_context(addresses.advertise(database, live.tournament.id, address))
        if lobby:
            services.append(
                SpectatorService(live, [lobby["watch"], *seats.values()], private=False)
            )
            handlers = [services[1].handler, play_handler(runner.referee)]
            await stack.enter_async_context(sockets.running(self._server, handlers, _GRACE))
            self._serving = True
        for service in services:
            stack.callback(service.close)

    async def _free_unused_port(self) -> None:
        """gRPC frees a port only when a server that has been started is stopped."""
        if not self._serving:
            async with sockets.running(self._server, [], None):
                pass

    def invitations(self, withdrawn: Container[str]) -> Iterator[str]:
        """The command for each remote seat, and the one for spectators."""
        if not (lobby := self.lobby):
            return
        host, port = split_address(lobby["listen"], "--listen")
        told_host, told_port = split_address(lobby["advertise"] or "", "--advertise")
        host = told_host or (socket.gethostname() if host in _ANYWHERE else host)
        pin = pin_of(lobby["certificate"]) if lobby["pinned"] else ""
        address = f"{host}:{told_port or port}"
        for name, token in sorted(lobby["seats"].items()):
            if name not in withdrawn:
                yield f"{name}: ninehole join YOUR_BOT --server {Invitation(token, address, pin)}"
        yield f"Spectators: ninehole watch --server {Invitation(lobby['watch'], address, pin)}"


def _lobby_for(plan: Plan, listen: Listen, before: dict[str, Any] | None) -> dict[str, Any] | None:
    if not (listen.address or before):
        if listen != Listen():
            raise InputError("--advertise, --tls-cert and --tls-key need --listen")
        if plan.external_seats and not plan.practice:
            raise InputError(
                f"{listed(plan.external_seats)} would join from elsewhere: add --listen PORT"
            )
        return None
    lobby = dict(before or {"advertise": None, "watch": new_token(), "seats": {}})
    if listen.address:
        host, port = split_address(listen.address, "--listen")
        if port is None:
            raise InputError(f'--listen: "{listen.address}" needs a port, as in 7009 or HOST:7009')
        lobby["listen"] = f"{host or _ANYWHERE[0]}:{port}"
    if listen.advertise:
        split_address(listen.advertise, "--advertise")
        lobby["advertise"] = listen.advertise
    if listen.certificate or listen.key or not before:
        from ninehole_server.referee import certificates  # Not at the top: it is slow to load.

        own = listen.certificate or listen.key
        pair = certificates.read(listen.certificate, listen.key) if own else certificates.generate()
        lobby |= {"certificate": pair[0], "key": pair[1], "pinned": not own}
    lobby["seats"] = {name: lobby["seats"].get(name) or new_token() for name in plan.external_seats}
    return lobby


def split_address(address: str, flag: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(f"//:{address}" if address.isdecimal() else f"//{address}")
        host = parts.hostname or ""
        if parts.path or parts.username or parts.query or parts.fragment or " " in host:
            raise ValueError
        return f"[{host}]" if ":" in host else host, parts.port
    except ValueError:
        raise InputError(f'{flag}: "{address}" is not a PORT, a HOST or HOST:PORT') from None
