import subprocess
import sys

import numpy as np
import pytest

from ninehole import Rules, play_match
from sample_bots.champion import Champion, _weights
from support import ROOT

SOUND = _weights.SHIPPED / "six.npz"
FIRST_FORMAT = ROOT / "tests/promises/releases/0.1.0/trained/weights/four_jokers=2.npz"
SECOND_FORMAT = ROOT / "tests/promises/releases/227d17f/trained/weights/four_jokers=2.npz"


def changed(file, name, change):
    with np.load(FIRST_FORMAT if "_seats." in name else SOUND) as stored:
        arrays = dict(stored)
    if (array := change(arrays.pop(name))) is not None:
        arrays[name] = array
    np.savez(file, **arrays)


def test_the_shipped_weights_are_small():
    assert sum(file.stat().st_size for file in _weights.SHIPPED.iterdir()) < 4_000_000


@pytest.mark.parametrize(
    "file, expected",
    [(FIRST_FORMAT, [(24, 12), (47, 35, 0)]), (SECOND_FORMAT, [(29, 19), (60, 24, 32)])],
    ids=["0.1.0", "227d17f"],
)
def test_weights_from_an_earlier_release_play_as_they_did_there(file, expected, capsys):
    class Trained(Champion):
        def __init__(self):
            super().__init__(file)

    rules = Rules.preset("four", jokers=2)
    totals = [play_match([Trained] * seats, rules=rules, seed=1).totals for seats in (2, 3)]
    assert totals == expected and capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "name, change, named",
    [
        ("more_seats.bias", lambda array: None, "more_seats.bias is missing"),
        ("two_seats.patterns", lambda array: array[1:], "two_seats.patterns has the shape"),
        ("two_seats.value", lambda array: array * np.nan, "two_seats.value holds NaN"),
        ("two_seats.value", lambda array: array.astype(str), "is no weight"),
        ("bias", lambda array: None, "bias is missing"),
        ("second", lambda array: array[1:], "second has the shape"),
        ("value", lambda array: array * np.nan, "value holds NaN"),
        ("parts", lambda array: None, "parts is missing"),
        ("parts", lambda array: np.array(["common", "new"]), "a part that this release lacks"),
        ("rules", lambda array: None, "which rules"),
        ("rules", lambda array: np.array("{}"), "which rules"),
    ],
)
def test_bad_arrays_are_refused_before_play(tmp_path, name, change, named):
    changed(file := tmp_path / "w.npz", name, change)
    with pytest.raises(ValueError, match=f"w.npz is damaged.*{named}"):
        Champion(file)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"",
        lambda data: b"Dear diary",
        lambda data: data[: len(data) // 2],
        lambda data: data[:2000] + bytes(500) + data[2500:],
    ],
)
def test_bad_bytes_are_refused_before_play(tmp_path, change):
    (tmp_path / "w.npz").write_bytes(change(SOUND.read_bytes()))
    with pytest.raises(ValueError, match=r"w\.npz is damaged"):
        Champion(tmp_path)


def test_the_trainer_refuses_a_folder_with_damaged_weights_before_it_trains(here):
    here.write("my-champion/weights/six.npz", SOUND.read_bytes()[:100])
    command = sys.executable, "-m", "sample_bots.champion.train", "four", "--turns", "1"
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ") and "six.npz is damaged" in done.stderr


def test_weights_that_are_not_finite_do_not_replace_a_good_file(here):
    file = here.write("w.npz", SOUND.read_bytes())
    model = _weights.shipped_model(Rules())
    model.parts["common"][0] = 1e9
    with pytest.raises(ValueError, match="not finite"):
        _weights.save(model, Rules(), file)
    assert file.read_bytes() == SOUND.read_bytes()


def test_a_run_names_damaged_weights_with_no_traceback(here):
    file = here.write("w.npz", SOUND.read_bytes()[:100])
    errors = here.run("run", f"champion:weights={file}", "greedy", code=2).stderr
    assert "w.npz is damaged" in errors and "Traceback" not in errors


def test_weights_that_are_missing_or_pickled_are_refused(here):
    with pytest.raises(ValueError, match="there are none"):
        Champion(weights="missing")
    np.savez("pickled.npz", rules=np.array([Rules()], object))
    with pytest.raises(ValueError, match="not a file of champion's weights"):
        Champion(weights="pickled.npz")
