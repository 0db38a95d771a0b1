"""What differs on other people's machines: names, keys, forks, versions of Python and shells."""

import io
import os
import pickle
import pickletools
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from ninehole import _join, _wire
from ninehole_server.config.flags import Flags
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.referee import certificates
from ninehole_server.runner.interface import Setup
from ninehole_server.util.children import pack
from ninehole_server.util.errors import InputError
from ninehole_server.util.text import shell_line
from ninehole_server.workers.worker import Start
from support import HASTY

NO_GRPC_SETTINGS = {k: v for k, v in os.environ.items() if not k.startswith("GRPC_")}

# As with a .local name, the system can resolve "127.1", and gRPC's own resolver cannot.
CONNECT_BY_NAME = """
import anyio, grpc
from ninehole._invitation import Invitation, pin_of
from ninehole_server.referee import certificates, sockets

async def main():
    certificate, key = certificates.generate()
    server, port = sockets.bind_publicly("127.1:0", certificate, key)
    invitation = Invitation("token", f"127.1:{port}", pin_of(certificate))
    async with sockets.running(server, [], None):
        with await anyio.to_thread.run_sync(invitation.connect) as channel:
            await anyio.to_thread.run_sync(grpc.channel_ready_future(channel).result, 30)

anyio.run(main)
"""

# With a preexec_fn, Linux starts a process by fork, as macOS always does.
LAUNCH_BY_FORK = """
import subprocess
from ninehole._join import ThreadPoolExecutor, grpc
server = grpc.server(ThreadPoolExecutor(1))
server.add_insecure_port("127.0.0.1:0")
server.start()
subprocess.run(["true"], preexec_fn=int)
"""


@pytest.mark.skipif(not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bwrap")
def test_a_name_that_only_the_system_can_resolve_is_listened_on_and_reached():
    no_network = ["bwrap", "--dev-bind", "/", "/", "--unshare-net"]
    command = [*no_network, sys.executable, "-c", CONNECT_BY_NAME]
    subprocess.run(command, env=NO_GRPC_SETTINGS, check=True)


@pytest.mark.parametrize("asked_for", [{}, {"GRPC_ENABLE_FORK_SUPPORT": "1"}], ids=["usual", "on"])
def test_grpcs_fork_handlers_run_only_if_the_user_asks_for_them(asked_for):
    variables = NO_GRPC_SETTINGS | {"GRPC_TRACE": "fork", "GRPC_VERBOSITY": "DEBUG"} | asked_for
    command = [sys.executable, "-c", LAUNCH_BY_FORK]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    about_forks = [line for line in done.stderr.lower().splitlines() if "fork" in line]
    assert any("tracers" not in line for line in about_forks) == bool(asked_for)


@pytest.mark.parametrize(
    "make_key, refused_as",
    [
        (lambda: rsa.generate_private_key(65537, 2048), None),
        (lambda: ec.generate_private_key(ec.SECP256R1()), None),
        (lambda: ec.generate_private_key(ec.SECP384R1()), None),
        (lambda: ec.generate_private_key(ec.SECP521R1()), "ECDSA secp521r1"),
        (lambda: ec.generate_private_key(ec.SECP256K1()), "ECDSA secp256k1"),
        (ed25519.Ed25519PrivateKey.generate, "Ed25519"),
        (ed448.Ed448PrivateKey.generate, "Ed448"),
    ],
)
def test_a_key_that_grpc_cannot_use_is_refused_by_its_kind(here, make_key, refused_as):
    key, name = make_key(), x509.Name.from_rfc4514_string("CN=host")
    dates = datetime(2000, 1, 1), datetime(2200, 1, 1)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    signed = draft.sign(ec.generate_private_key(ec.SECP256R1()), SHA256())
    files = (
        here.write("cert.pem", signed.public_bytes(Encoding.PEM)),
        here.write("key.pem", key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())),
    )
    if refused_as:
        with pytest.raises(InputError, match=f"key.pem: .* of the kind {refused_as}. .* P-256"):
            certificates.read(*files)
    else:
        assert certificates.read(*files) == tuple(file.read_text() for file in files)


def test_a_worker_is_sent_nothing_whose_pickle_differs_between_pythons(here):
    """The standard library's classes move between modules, as pathlib's did in 3.13."""
    plan = plan_tournament(["greedy", "champion"], Flags(database=here.path / "db"))
    setup = Setup(plan.entrants, plan.rules, plan.limits, [here.path / "db"])
    data = pack(Start(setup, "job 1", 2))[8:]
    modules = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            modules.add(module.partition(".")[0])
            return super().find_class(module, name)

    assert Noting(io.BytesIO(data)).load().setup == setup
    assert modules - {"builtins", "functools"} == {"ninehole", "ninehole_server"}
    assert next(pickletools.genops(data))[1] == 5


@pytest.mark.skipif(not hasattr(os, "waitid"), reason="it needs waitid")
def test_join_holds_a_dead_bots_id_until_it_has_killed_the_children():
    command = ["sh", "-c", "sleep 600 &"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **_wire.DETACHED) as bot:
        os.waitid(os.P_PID, bot.pid, os.WEXITED | os.WNOWAIT)
        assert _join._has_ended(bot) and bot.returncode is None
        _join._kill(bot)
        assert bot.stdout.read() == b""


@pytest.mark.parametrize(
    "word, on_windows",
    [
        (r"C:\golf\ninehole.db", r"C:\golf\ninehole.db"),
        (r"\\server\my share\a.db", r'"\\server\my share\a.db"'),
        ("R&D.db", '"R&D.db"'),
        ("mine.py:a=1,b=2", '"mine.py:a=1,b=2"'),
        ("my bots\\", r'"my bots\\"'),
        ('say "hi"', '"say ""hi"""'),
        ("", '""'),
    ],
)
def test_a_hint_is_quoted_for_windows(monkeypatch, word, on_windows):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        line = shell_line(["ninehole", word])
    assert line == f"ninehole {on_windows}"


def test_windows_is_given_the_whole_path_of_a_bots_program(here, monkeypatch):
    here.write("mine/bot.exe", "").chmod(0o755)
    here.write("mine/bot.toml", 'command = ["bot", "--quick"]')
    monkeypatch.setenv("PATHEXT", os.pathsep.join([".COM", ".EXE"]))
    (entrant,) = EntrantReader(here.path / "db").named(["mine"])
    assert entrant.bot.command == ("./bot.exe", "--quick")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command = _wire.launchable(entrant.bot.command, "copy")
    assert command == [str(Path("copy/bot.exe").absolute()), "--quick"]


def test_a_pattern_may_have_backslashes_and_skips_what_explorer_leaves(here):
    for name in ("ann.py", "bob.py", "desktop.ini", "Thumbs.db"):
        here.write(f"entries/{name}", HASTY)
    entrants = EntrantReader(here.path / "db").named([r"entries\*"])
    assert [entrant.name for entrant in entrants] == ["ann", "bob"]
