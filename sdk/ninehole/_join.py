"""Playing in someone else's tournament.

The bot is launched as a host would launch it, against a local relay. The relay adds TLS and the
token, reports results, and starts the bot afresh when it dies or hangs or the connection is cut.
"""

import contextlib
import hmac
import os
import queue
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc

from ninehole import _wire
from ninehole._invitation import Invitation, Refused, Unreachable
from ninehole.v1 import referee_pb2 as pb
from ninehole.v1 import referee_pb2_grpc as rpc

PATIENCE = 600.0  # Seconds to go on trying for a host that has gone.
_FIRST_PATIENCE = 5.0
_RETRY_EVERY = 0.5
_FAREWELL_TIME = 2.0


class JoinError(Exception):
    def __init__(self, message: str, exit_code: int = 1) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class _Relay:
    """The local end, for one process of the bot."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        self.joined = threading.Event()
        self.hung_up = False
        self.max_tables, self.answers_together = 1, False
        self.to_bot: queue.SimpleQueue[pb.PlayResponse | None] = queue.SimpleQueue()
        self.to_host: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()

    def Play(self, requests: Iterator[pb.PlayRequest], context: Any) -> Iterator[pb.PlayResponse]:
        join = next(requests, pb.PlayRequest()).join
        if self.joined.is_set() or not hmac.compare_digest(
            join.token.encode(), self.token.encode()
        ):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the token is not that of any seat")
        self.max_tables, self.answers_together = join.max_tables, join.answers_together
        self.joined.set()
        threading.Thread(target=self._forward, args=[requests], daemon=True).start()
        yield from iter(self.to_bot.get, None)

    def _forward(self, requests: Iterator[pb.PlayRequest]) -> None:
        with contextlib.suppress(grpc.RpcError):
            for request in requests:
                self.to_host.put(request)
        self.hung_up = True
        self.to_host.put(None)


class Joiner:
    def __init__(
        self,
        command: Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        invitation: Invitation,
        patience: float = PATIENCE,
    ) -> None:
        self._command = _wire.launchable(command, folder)
        self._folder, self._environment = folder, environment
        self._invitation, self._patience = invitation, patience
        self._has_joined, self._withdrawn = False, ""
        self._wins = self._played = 0

    def play(self) -> None:
        """Returns when the tournament is over."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            while True:
                with self._bot() as relay:
                    if self._play_through(relay):
                        break
        except Refused as refusal:
            raise JoinError(str(refusal), exit_code=2) from None
        if self._withdrawn:
            raise JoinError(self._withdrawn)
        _say(f"The tournament is over. Won {self._wins:,} of {self._played:,}.")

    @contextlib.contextmanager
    def _bot(self) -> Iterator[_Relay]:
        relay, server = (
            _Relay(),
            grpc.server(ThreadPoolExecutor(2), options=[("grpc.so_reuseport", 0)]),
        )
        rpc.add_RefereeServiceServicer_to_server(relay, server)
        target = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        own = {_wire.SERVER_VARIABLE: target, _wire.TOKEN_VARIABLE: relay.token}
        with contextlib.ExitStack() as stack:
            server.start()
            stack.callback(server.stop, None)
            stack.callback(relay.to_bot.put, None)
            options: dict[str, Any] = {"cwd": self._folder, "env": {**self._environment, **own}}
            process = subprocess.Popen(self._command, **_wire.DETACHED, **options)
            stack.callback(_kill, process)
            while not relay.joined.wait(0.1):
                if _has_ended(process):
                    raise JoinError("the bot ended before it connected", exit_code=2)
            yield relay
            relay.to_bot.put(None)
            deadline = time.monotonic() + _FAREWELL_TIME
            while self._over and time.monotonic() < deadline and not _has_ended(process):
                time.sleep(0.02)

    def _play_through(self, relay: _Relay) -> bool:
        """Returns whether play is over, or else the bot is to be started again."""
        self._over, complained = False, False
        give_up = time.monotonic() + (self._patience if self._has_joined else _FIRST_PATIENCE)
        while True:
            try:
                with self._invitation.connect() as channel:
                    self._over = self._stream(channel, relay)
                    return self._over
            except Unreachable as problem:
                if time.monotonic() > give_up:
                    raise JoinError(str(problem)) from None
                if self._has_joined and not complained:
                    _say(f"Waiting for the host, for up to {self._patience:g} s.")
                complained = True
                time.sleep(_RETRY_EVERY)

    def _stream(self, channel: grpc.Channel, relay: _Relay) -> bool:
        accepted, ended = threading.Event(), threading.Event()

        def requests() -> Iterator[pb.PlayRequest]:
            yield pb.PlayRequest(
                join=pb.Join(
                    token=self._invitation.token,
                    max_tables=relay.max_tables,
                    answers_together=relay.answers_together,
                )
            )
            accepted.wait()
            if not ended.is_set():
                yield from iter(relay.to_host.get, None)

        try:
            for message in rpc.RefereeServiceStub(channel).Play(requests()):
                accepted.set()
                self._report(message)
                relay.to_bot.put(message)
        except grpc.RpcError as error:
            if not accepted.is_set():
                raise self._why_not_accepted(error) from None
            cut = error.code() in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
            _say(
                "The connection was cut." if cut else f"The host cut the bot off: {error.details()}"
            )
            return False
        finally:
            ended.set()
            accepted.set()
        if relay.hung_up and not self._withdrawn:
            _say("The bot's process ended, and is started again.")
        return bool(self._withdrawn) or not relay.hung_up

    def _why_not_accepted(self, error: grpc.RpcError) -> Exception:
        if error.code() == grpc.StatusCode.UNAUTHENTICATED:
            return Refused(
                "the host refused the token: it is wrong, a spectator's, or of a withdrawn bot"
            )
        if error.code() == grpc.StatusCode.ALREADY_EXISTS and not self._has_joined:
            return Refused("a bot is already playing with this invitation")
        return Unreachable(f"no host answers at {self._invitation.address}: {error.details()}")

    def _report(self, message: pb.PlayResponse) -> None:
        if message.welcome:
            self._has_joined = True
            _say(f"Joined as {message.welcome}.")
        self._withdrawn = message.farewell or self._withdrawn
        for end in (*message.missed, *message.ends):
            if end.totals:
                self._report_result(end, end.seat)

    def _report_result(self, end: pb.MatchEnd, seat: int) -> None:
        for fault in end.faults:
            where = f"hole {fault.hole + 1}, move {fault.move}"
            _say(f"{end.id}  fault in {where}, {fault.kind}: {fault.detail}")
        outcome = (
            "lost" if end.places[seat] > 1 else "won" if list(end.places).count(1) == 1 else "tied"
        )
        self._played, self._wins = self._played + 1, self._wins + (outcome == "won")
        by_place = sorted(zip(end.places, end.bots, end.totals, strict=True))
        _say(f"{end.id}  {outcome}: {', '.join(f'{bot} {total}' for _, bot, total in by_place)}")


def _say(text: str) -> None:
    print(printable(text), flush=True)


def printable(text: str) -> str:
    """The host's words stay text."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    """Where it can, this leaves the exit code uncollected, so that `_kill` can use the id."""
    if sys.platform != "win32" and hasattr(os, "waitid"):
        return bool(os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
    return process.poll() is not None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """Once its exit code has been collected, a process's id may be given to another."""
    with contextlib.suppress(OSError):
        if sys.platform != "win32" and process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
