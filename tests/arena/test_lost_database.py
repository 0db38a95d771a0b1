"""What an arena has accepted is kept, whatever happens to its database."""

import re
import shutil
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from arenas import stepped_arena
from losses import LOSSES, OVERWRITES
from ninehole_server.api import arena as host
from ninehole_server.api import entrants
from ninehole_server.api.backup import backup
from ninehole_server.arena import accounts
from ninehole_server.arena.safekeeping import keeping, require_no_rescue
from ninehole_server.arena.setting_up import set_up
from ninehole_server.store import losses
from ninehole_server.store.database import open_database
from ninehole_server.store.losses import Lost
from ninehole_server.store.versions import load_version
from ninehole_server.util.errors import InputError, RunError
from serving import ARENA, serving
from support import HASTY, Folder


@pytest.fixture
def arena(here):
    with stepped_arena(Folder(here.path / "store")) as arena:
        arena.upload("ada", HASTY)
        yield arena


def rescued_file(error):
    return Path(re.search(r"safe in (\S+):", str(error))[1])


def code_by_token(file, arena):
    """Once an arena has started on the file."""
    with open_database(file, "write") as store, store.writing() as session:
        set_up(session, arena.spec)
        found = {n: accounts.account_with(session, token) for n, token in arena.tokens.items()}
        bots = {name: load_version(session, a.version_id) for name, a in found.items() if a}
        return {name: bot.files[bot.entry].content.decode() for name, bot in bots.items()}


@pytest.mark.parametrize("loss", LOSSES)
def test_accounts_and_uploads_survive_every_loss_and_nothing_more_is_accepted(arena, loss):
    with pytest.raises(RunError) as failure, keeping(arena.store):
        arena.upload("bo", HASTY)
        arena.upload("ada", HASTY + "# The second.")
        LOSSES[loss](arena.store.path)
        with pytest.raises(Lost), arena.store.writing():
            pytest.fail("a write has begun")
    file = rescued_file(failure.value)
    assert code_by_token(file, arena) == {"ada": HASTY + "# The second.", "bo": HASTY}
    assert ("matches and ratings are lost" in str(failure.value)) == (loss in OVERWRITES)
    assert file.stat().st_mode & 0o077 == 0


def test_a_write_during_which_the_database_goes_is_not_taken_for_saved(arena):
    with pytest.raises(Lost, match="deleted or moved"), arena.store.writing() as session:
        accounts.join(session, "bo")
        arena.store.path.unlink()


def test_a_backup_that_is_copied_back_is_left_whole_and_loses_no_later_upload(arena):
    backup(arena.store.path, earlier := Path("earlier.db"))
    with pytest.raises(RunError, match="overwritten") as failure, keeping(arena.store):
        arena.upload("bo", HASTY)
        shutil.copyfile(earlier, arena.store.path)
    arena.store.close()
    assert code_by_token(rescued_file(failure.value), arena).keys() == {"ada", "bo"}
    assert code_by_token(arena.store.path, arena).keys() == {"ada"}


def test_a_copy_that_was_changed_and_put_back_is_noticed(arena):
    shutil.copyfile(arena.store.path, copy := Path("copy.db"))
    host.post_notice(copy, "changed")
    shutil.copyfile(copy, arena.store.path)
    assert arena.store.watch.loss().overwritten


def test_writes_that_a_long_read_held_back_are_no_loss(arena, monkeypatch):
    clock = SimpleNamespace(time=lambda: now)
    monkeypatch.setattr(losses, "time", clock)
    monkeypatch.setattr(losses, "_MOST_A_SECOND", 2)
    with arena.store.reading() as long_read:
        accounts.find_account(long_read, "ada")
        for number in range(20):
            now = time.time() + number
            with arena.store.writing() as session:
                accounts.join(session, f"entrant {number}")
    assert arena.store.checkpoint() and arena.store.watch.loss() is None


def test_the_hosts_own_commands_are_no_loss_and_who_was_erased_is_not_brought_back(arena):
    path = arena.store.path
    with pytest.raises(RunError) as failure, keeping(arena.store) as keeper:
        arena.upload("bo", HASTY + "# To forget.")
        entrants.delete(path, "bo")
        with closing(arena.store.connect()) as other_program:
            other_program.execute("VACUUM")
        arena.tokens["ada"] = host.revoke(path, "ada")[1]
        assert arena.store.watch.loss() is None
        keeper.update_spare()
        LOSSES["emptied"](path)
    assert code_by_token(file := rescued_file(failure.value), arena) == {"ada": HASTY}
    assert b"To forget" not in file.read_bytes()


def test_looking_for_a_loss_leaves_no_file_open(arena):
    counts = [arena.store.watch.loss() or psutil.Process().num_fds() for _ in range(20)]
    assert counts[-1] <= counts[1]


@pytest.mark.parametrize("loss", ["deleted", "emptied", "folder deleted"])
def test_no_arena_starts_again_without_what_was_rescued(arena, loss):
    with pytest.raises(RunError) as failure, keeping(arena.store):
        LOSSES[loss](arena.store.path)
    with pytest.raises(InputError, match=rescued_file(failure.value).name):
        require_no_rescue(arena.store.path)
    require_no_rescue(arena.store.path.with_name("other.db"))


@pytest.mark.slow
@pytest.mark.forked_bots
@pytest.mark.parametrize("loss, plays", [("deleted", False), ("moved", True), ("emptied", True)])
def test_a_server_stops_and_rescues_one_file_that_it_can_go_on_from(here, loss, plays):
    here.write("arena.toml", ARENA.format("trusted = true").replace("2000", "5"))
    with serving(here, "arena.toml") as arena:
        here.run("arena", "pause")
        token = arena.join("ada")
        assert arena.upload(token, HASTY).json()["accepted"]
        if plays:
            here.run("arena", "resume")
            arena.until_rated("ada")
        LOSSES[loss](here.path / "ninehole.db")
        said = arena.process.communicate()[0]
    assert arena.process.returncode == 1 and "Traceback" not in said
    file = rescued_file(said)
    assert list(here.path.glob("*rescued*")) == [file]
    with serving(here, "arena.toml", "--db", file) as arena:
        assert arena.get("me", token)["versions"][0]["plays"]
        assert loss != "moved" or arena.ladder()["ada"]["elo"]
