"""No database travels with a bot, and tokens and join keys are not left for others to find."""

import io
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from ninehole import Bot
from ninehole._join import JoinError
from ninehole._packing import LABEL_FILE, pack
from ninehole_server.api.backup import backup
from ninehole_server.api.export import writing_to
from ninehole_server.config.flags import Flags
from ninehole_server.notebook.classes import snapshot_class
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.util.errors import InputError
from serving import ARENA, serving
from stocking import plan_for, stock
from support import HASTY, zipped

OWN = {"bot.py", "data/openings.db", "data/openings.db-wal", "packages-3.lock"}
TRUSTED = ARENA.format("trusted = true")


@pytest.fixture
def folder(here):
    """A bot with an SQLite file of its own, among Ninehole's databases and their side files."""
    here.write("mine/bot.py", HASTY)
    stock(store := here.path / "mine/data/results", plan_for("ab"), [])
    backup(store, here.path / "mine/weights.bin")
    with closing(sqlite3.connect("mine/data/openings.db")) as own:
        own.execute("CREATE TABLE opening (move)")
    sides = [f"data/results-{end}" for end in ("wal", "shm", "1.lock", "12.host")]
    for name in [*sides, "deleted.db-wal", "data/openings.db-wal", "packages-3.lock"]:
        here.write(f"mine/{name}", "x")
    Path("mine/link").symlink_to("data/results-wal")
    return here.path / "mine"


@pytest.fixture
def archive(here, folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return here.write(
        "sent.zip", zipped({str(p.relative_to(folder)): p.read_bytes() for p in files})
    )


@pytest.fixture
def loose_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def is_private(path):
    return path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("bot", ["mine", "sent.zip"])
def test_no_database_is_copied_with_a_bot(archive, bot):
    plan = plan_tournament([bot, "greedy"], Flags(database=Path("elsewhere.db")))
    assert plan.entrants[0].bot.files.keys() == OWN


@pytest.mark.parametrize("bot", ["mine", "sent.zip"])
def test_no_database_is_uploaded_with_a_bot(archive, bot):
    with zipfile.ZipFile(io.BytesIO(pack(Path(bot))[1])) as sent:
        files = {name.removeprefix("mine/"): sent.read(name) for name in sent.namelist()}
    assert files.keys() - {LABEL_FILE} == OWN and files["bot.py"].decode() == HASTY


def test_a_zip_with_no_database_is_uploaded_as_it_is(here):
    file = here.write("sent.zip", zipped({"bot.py": HASTY}))
    assert pack(file) == ("sent.zip", file.read_bytes())


def test_a_database_is_not_taken_out_of_a_zip_if_that_would_garble_its_names(here, folder):
    files = {"caf__.py": HASTY, "weights.bin": (folder / "weights.bin").read_bytes()}
    file = here.write("mac.zip", zipped(files).replace(b"caf__", "café".encode()))
    with pytest.raises(JoinError, match="holds a Ninehole database"):
        pack(file)


def test_a_zip_that_cannot_be_looked_into_is_not_uploaded(here):
    file = here.write("sent.zip", b"XX" + zipped({"bot.py": HASTY})[2:])
    with pytest.raises(JoinError, match="is damaged"):
        pack(file)


def test_a_database_is_not_uploaded_as_the_bot_itself(folder):
    with pytest.raises(JoinError, match="is a Ninehole database"):
        pack(folder / "weights.bin")


def test_no_database_is_copied_with_a_class(folder):
    class Idle(Bot):
        def act(self, view):
            return view.legal_actions[0]

    files = snapshot_class(Idle, ["mine"], Path("elsewhere.db")).files
    assert {name.removeprefix("mine/") for name in files if name.startswith("mine/")} == OWN
    with pytest.raises(InputError, match="a database, and is never copied"):
        snapshot_class(Idle, ["mine/weights.bin"], Path("elsewhere.db"))


def test_a_private_file_is_private_while_it_is_written(here, loose_umask):
    with writing_to(Path("tokens.csv"), private=True):
        (draft,) = here.path.iterdir()
        assert is_private(draft)
    with writing_to(Path("grades.csv")):
        pass
    assert is_private(Path("tokens.csv")) and not is_private(Path("grades.csv"))


def test_a_file_that_the_shell_made_for_private_output_becomes_private(here):
    code = "from ninehole_server.api.export import writing_to\nwith writing_to(None, True): pass"
    with here.write("tokens.csv", "").open("w") as file:
        os.chmod(file.name, 0o644)
        subprocess.run([sys.executable, "-c", code], stdout=file, check=True)
    assert is_private(Path("tokens.csv"))


@pytest.mark.slow
def test_token_files_are_private_even_where_loose_ones_were(here, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(here.path / "config"))
    here.write("class.csv", "id,name,display name\n7,Student One,Owl")
    here.write("arena.toml", TRUSTED.replace('join_key = "acorn"', 'roster = "class.csv"'))
    here.write("empty.py", "")
    with serving(here, "arena.toml") as arena:
        here.run("arena", "pause")
        here.run("arena", "tokens", "--output", "tokens.csv")
        assert is_private(Path("tokens.csv"))
        token = Path("tokens.csv").read_text().strip().rpartition(",")[2]
        for key in (["--key", token], [], ["--key", token]):
            here.run("submit", "empty.py", "--to", arena.address, *key, code=1)
            kept = list(Path("config/ninehole").rglob("*"))
            assert len(kept) == 3 and all(map(is_private, kept))
            for path in kept:
                path.chmod(0o777)


@pytest.mark.slow
@pytest.mark.parametrize(
    "key, flags",
    [
        ("acorn", "--listen 0.0.0.0:0"),
        ("Acorn", "--listen 127.0.0.1:0 --advertise localhost"),
        ("a word that you tell them", "--listen 127.0.0.1:0 --advertise localhost"),
    ],
)
def test_an_examples_join_key_lets_no_other_machine_in(here, key, flags):
    here.write("arena.toml", TRUSTED.replace("acorn", key))
    assert "Choose your own" in here.run("serve", "arena.toml", *flags.split(), code=2).stderr
    assert not Path("ninehole.db").exists()


@pytest.mark.slow
def test_a_join_key_of_ones_own_may_be_advertised(here):
    here.write("arena.toml", TRUSTED.replace("acorn", "our own"))
    with serving(here, "arena.toml", "--advertise", "localhost") as arena:
        assert arena.get("me", arena.join("ada", "our own"))["submissions"] == []
