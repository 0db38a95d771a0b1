"""Remote seats, over TLS on loopback."""

import re
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from datetime import datetime
from ipaddress import ip_address

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from ninehole._invitation import Invitation, Refused
from ninehole.v1 import referee_pb2 as pb
from ninehole.v1 import referee_pb2_grpc, spectator_pb2
from ninehole_server.spectate import connection
from support import FIRST_TO, HASTY, bot_source, by_name, faults_in

pytestmark = pytest.mark.forked_bots

REMOTE = '[[bots]]\nname = "{}"\nremote = true\n'


class Cable:
    """Carries connections to the host, until they are cut."""

    def __init__(self, stack):
        self._listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address, self.host_port = f"127.0.0.1:{self._listener.getsockname()[1]}", None
        self._ends = []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._ends:
            with suppress(OSError):
                self._ends.pop().shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while self._listener.fileno() >= 0:
            with suppress(OSError), ExitStack() as stack:
                near = stack.enter_context(self._listener.accept()[0])
                far = socket.create_connection(("127.0.0.1", self.host_port))
                stack.pop_all()
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def started(stack, process):
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


def until(process, text):
    lines = []
    while text not in (line := process.stdout.readline()):
        assert line, "".join(lines) + process.stderr.read()
        lines.append(line)
    return "".join([*lines, line])


def invitations(host):
    found = re.findall(
        r"^(\w+): ninehole .* --server (\S+)", until(host, "Spectators:"), re.MULTILINE
    )
    return {name: Invitation.parse(text) for name, text in found}


def test_two_remote_bots_finish_through_a_cut_connection_and_a_restarted_host(here, stack):
    gate = here.path / "gate"
    wait = f"while len(OVER) >= int(Path({str(gate)!r}).read_text() or 0): time.sleep(0.01)"
    here.write("gate", "1")
    here.write("ann.py", bot_source(wait, "OVER = []", "def on_match_end(self, r): OVER.append(r)"))
    here.write("bob.py", HASTY)
    here.write(
        "t.toml", "rounds = 30\nmove_time = 60\n" + REMOTE.format("ann") + REMOTE.format("bob")
    )
    host = started(stack, here.fork("run", "t.toml", "--holes", 1, "--listen", "127.0.0.1:0"))
    sent, cable = invitations(host), Cable(stack)
    cable.host_port = int(sent["ann"].address.rpartition(":")[2])
    ann = started(
        stack, here.fork("join", "ann.py", "--server", sent["ann"]._replace(address=cable.address))
    )
    assert "Away: bob." in until(host, "ann has joined")
    sdk_alone = [
        sys.executable,
        "-P",
        "-m",
        "ninehole",
        "join",
        "bob.py",
        "--server",
        str(sent["bob"]),
    ]
    bob = started(stack, subprocess.Popen(sdk_alone, stdout=subprocess.PIPE, text=True))

    until(host, "1/60 ")
    cable.cut()
    until(host, "ann has dropped out")
    until(host, "ann has joined")
    host.kill()
    host.wait()
    here.write("gate", "1000")
    host = started(stack, here.fork("resume"))
    assert invitations(host) == sent
    shown, _ = host.communicate()
    assert (host.returncode, ann.wait(), bob.wait()) == (0, 0, 0)
    assert "The tournament is over" in ann.stdout.read() and "Joined as bob." in bob.stdout.read()

    matches = here.export()
    faults = [(fault["bot"], fault["detail"]) for fault in faults_in(matches)]
    assert faults in ([], [("ann", "the connection was lost")])  # That match may have begun again.
    assert len({match["key"] for match in matches}) == len(matches) == 60
    assert {match["redeal"] for match in matches} == {1, 2}
    here.run("export", "--output", "m.jsonl")
    assert here.json("verify", "m.jsonl")["verified"]
    told = shown + here.read("logs") + here.read("export", "--format", "html") + str(matches)
    leaked = {name: invitation.token in told for name, invitation in sent.items()}
    assert leaked == {"ann": False, "bob": False, "Spectators": False}


def test_strangers_are_refused_and_cannot_keep_a_contestant_out(here, stack):
    here.write("ann.py", HASTY)
    here.write("t.toml", "rounds = 1\n" + REMOTE.format("ann") + '[[bots]]\nsample = "greedy"')
    assert "add --listen" in here.run("run", "t.toml", code=2).stderr
    flags = "--holes", 1, "--listen", "127.0.0.1:0", "--advertise", "localhost"
    host = started(stack, here.fork("run", "t.toml", *flags))
    sent = invitations(host)
    own = sent["ann"]
    assert own.address.startswith("localhost:")
    for wrong, reason in [
        (own._replace(token=sent["Spectators"].token), "refused the token"),
        (own._replace(pin="A" * 43), "not the one in the invitation"),
        (own._replace(pin=""), "is not trusted"),
    ]:
        assert reason in here.run("join", "ann.py", "--server", wrong, code=2).stderr
    assert (
        "not a spectator's" in here.run("watch", "--server", own._replace(token="x"), code=2).stderr
    )
    with grpc.insecure_channel(own.address, [("grpc.enable_http_proxy", 0)]) as channel:
        call = referee_pb2_grpc.RefereeServiceStub(channel).Play(
            iter([pb.PlayRequest(join=pb.Join(token=own.token))])
        )
        assert call.code() == grpc.StatusCode.UNAVAILABLE

    silent, calls = threading.Event(), []
    stack.callback(silent.set)
    for _ in range(40):
        stub = referee_pb2_grpc.RefereeServiceStub(stack.enter_context(own.connect()))
        calls += [stub.Play(iter(silent.wait, True)) for _ in range(4)]
        stack.enter_context(socket.create_connection(("127.0.0.1", own.address.rpartition(":")[2])))
    watcher = started(stack, here.fork("watch", "--server", own))
    until(watcher, "matches played")
    assert "ann" in here.read("join", "ann.py", "--server", own)
    assert host.wait() == 0 and watcher.stdout.read().count("result: ") == 2


def test_a_bot_that_never_comes_is_withdrawn_and_the_rest_go_on(here):
    samples = '[[bots]]\nsample = "greedy"\n[[bots]]\nsample = "random"\n'
    here.write("t.toml", "rounds = 1\njoin_time = 0.5\n" + samples + REMOTE.format("ann"))
    shown = here.read("run", "t.toml", "--listen", "127.0.0.1:0", "--holes", 1)
    assert "away for 0.5 s is withdrawn" in shown and "within the join time of 0.5 s" in shown
    assert by_name(here.json("standings"))["greedy"]["matches"] == 2


def test_a_remote_bot_that_has_played_all_its_matches_may_stay_away(here, stack):
    here.write("ann.py", HASTY)
    here.write(
        "t.toml",
        'format = "gauntlet"\nrounds = 1\n[[bots]]\nsample = "greedy"\n' + REMOTE.format("ann"),
    )
    host = started(stack, here.fork("run", "t.toml", "--holes", 1, "--listen", "127.0.0.1:0"))
    here.run("join", "ann.py", "--server", invitations(host)["ann"])
    host.wait()
    here.write(
        "t.toml",
        "join_time = 0.01\n" + (here.path / "t.toml").read_text() + '[[bots]]\nsample = "random"',
    )
    rows = by_name(here.json("resume", "--update"))
    assert (rows["greedy"]["matches"], rows["ann"]["withdrawn"]) == (4, False)


def test_a_remote_bot_that_hangs_or_dies_is_started_again_and_told_of_its_withdrawal(here, stack):
    once = f"(once := Path({str(here.path / 'once')!r}))"
    here.write(
        "ann.py", bot_source(f"if not {once}.exists(): once.touch(); time.sleep(600)\nos._exit(1)")
    )
    settings = "rounds = 9\nmax_faults = 1\nmove_time = 0.3\n"
    here.write("t.toml", settings + REMOTE.format("ann") + '[[bots]]\nsample = "greedy"')
    host = started(stack, here.fork("run", "t.toml", "--holes", 1, "--listen", "127.0.0.1:0"))
    external = started(
        stack, here.fork("join", "ann.py", "--server", invitations(host)["ann"], "--wait", 1)
    )
    assert (host.wait(), external.wait()) == (1, 1)
    told = external.stdout.read()
    assert "cut the bot off: no answer" in told and "fault in hole 1, move " in told
    assert sorted(fault["kind"] for fault in faults_in(here.export())) == ["crash"] * 4 + [
        "timeout"
    ]


def test_a_remote_spectator_gets_a_deal_only_once_all_its_rotations_are_over(here, stack):
    """The bot's second process never moves, so every deal stays half played.

    Only with one job is there footage of a match in play that could be given away.
    """
    top = f"{FIRST_TO}STUCK = not first_to({str(here.path / 'first')!r})"
    here.write("mine.py", bot_source("if STUCK: time.sleep(600)", top))
    flags = "--holes", 1, "--move-time", 600, "--listen", "127.0.0.1:0", "--jobs", 1
    host = started(stack, here.fork("run", "mine.py", "greedy", "--rounds", 2, *flags))
    invitation = invitations(host)["Spectators"]
    until(host, "2/4 ")
    with invitation.connect() as channel:
        ask = spectator_pb2.WatchRequest(next_match=True)
        told = next(connection.responses(channel, invitation.token, lambda: ask))
    assert (told.saved, told.HasField("footage"), list(told.results)) == (2, False, [])


def certify(here):
    """Write a private authority's certificate, and one for loopback that it signed."""
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(root_key.public_key())
    signs = x509.KeyUsage(*[False] * 5, True, *[False] * 3)
    own_id = x509.SubjectKeyIdentifier(signer.key_identifier)
    for name, holder, extensions in (
        ("root", root_key, [x509.BasicConstraints(True, None), signs, own_id]),
        ("cert", key, [loopback, signer]),
    ):
        names = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("root", name))
        dates = datetime(2000, 1, 1), datetime(2200, 1, 1)
        draft = x509.CertificateBuilder(*names, holder.public_key(), 1 + (name == "cert"), *dates)
        for extension in extensions:
            draft = draft.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        here.write(f"{name}.pem", draft.sign(root_key, SHA256()).public_bytes(Encoding.PEM))
    here.write("key.pem", key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


def test_a_hosts_own_certificate_is_checked_against_the_systems_roots(here, stack, monkeypatch):
    certify(here)
    here.write("t.toml", REMOTE.format("ann") + REMOTE.format("bob"))
    flags = ["--listen", "127.0.0.1:0", "--tls-cert", "cert.pem", "--tls-key"]
    assert "not a PEM certificate" in here.run("run", "t.toml", *flags, "t.toml", code=2).stderr
    invitation = invitations(started(stack, here.fork("run", "t.toml", *flags, "key.pem")))["ann"]
    with pytest.raises(Refused, match="is not trusted"):
        invitation.connect()
    monkeypatch.setenv("SSL_CERT_FILE", str(here.path / "root.pem"))
    with invitation.connect() as channel:
        join = pb.PlayRequest(join=pb.Join(token=invitation.token))
        assert next(referee_pb2_grpc.RefereeServiceStub(channel).Play(iter([join]))).welcome
