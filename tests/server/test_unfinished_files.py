"""A write that fails or is stopped leaves nothing half-written."""

import signal
from contextlib import contextmanager

import pytest

from ninehole_server.api.export import writing_to
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.workbench.files import restore, write_starter
from support import room_for

BOT = BotVersion(
    name="mine",
    params={},
    files={"bot.py": File(b"pass"), "data/big": File(bytes(1000))},
    origin="",
    entry="bot.py",
)


@contextmanager
def handling(number, handler):
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)


def files_in(folder):
    return {file.name: file.read_text() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_export_leaves_only_the_old_file(here, name):
    number, output = getattr(signal, name), here.write("out.csv", "old")

    def unhandled(*_):
        pytest.fail("the signal would have killed the command")

    with handling(number, unhandled):
        with pytest.raises(KeyboardInterrupt), writing_to(output) as out:
            out.write("new")
            signal.raise_signal(number)
        assert signal.getsignal(number) is unhandled
    assert files_in(here.path) == {"out.csv": "old"}


def test_an_export_under_nohup_outlives_a_hang_up(here):
    with handling(signal.SIGHUP, signal.SIG_IGN), writing_to(here.write("out.csv", "old")) as out:
        signal.raise_signal(signal.SIGHUP)
        out.write("new")
    assert files_in(here.path) == {"out.csv": "new"}


def test_an_export_that_does_not_fit_names_the_file_and_leaves_the_old_one(here):
    output, message = here.write("out.csv", "old"), r"out\.csv could not be written: File too large"
    with pytest.raises(RunError, match=message), room_for(100), writing_to(output) as out:
        out.write("new" * 100)
    assert files_in(here.path) == {"out.csv": "old"}


@pytest.mark.parametrize("write", [write_starter, lambda folder: restore(BOT, folder)])
def test_a_bot_that_does_not_fit_can_be_written_again_once_there_is_room(here, write):
    with pytest.raises(InputError, match="File too large"), room_for(100):
        write(here.path / "mine")
    assert files_in(here.path) == {}
    write(here.path / "mine")
    assert "bot.py" in files_in(here.path)


def test_a_folder_with_files_is_refused_however_its_path_is_written(here):
    here.write("notes.txt", "mine")
    with pytest.raises(InputError, match="already exists"), room_for(100):
        restore(BOT, here.path / "missing" / "..")
    assert files_in(here.path) == {"notes.txt": "mine"}
