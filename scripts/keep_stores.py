"""The kept databases that hold people and practice: a class, two arenas and an author's own.

Each function fills `ninehole.db` in the working folder. Whatever it writes into `kept` is kept.
"""

import csv
import gzip
import io
import json
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZipFile

import httpx

NINEHOLE = [sys.executable, "-m", "ninehole_server"]
_TERMS = "--holes 1 --move-time 60 --start-time 120"
_GREEDY = """\
from sample_bots.greedy import Greedy

class Mine(Greedy):
    def __init__(self):
        super().__init__(threshold={})
"""
_HASTY = """\
from ninehole import Bot

class Hasty(Bot):
    def act(self, view):
        return self.rng.choice(view.legal_actions)
"""
_NOISY = """\
from sample_bots.greedy import Greedy

class Noisy(Greedy):
    def act(self, view):
        if view.phase == "turn" and view.turn == 1:
            print("printed by the noisy bot")
            raise ValueError("raised by the noisy bot")
        return super().act(view)
"""
_CHATTY = _NOISY.replace('            raise ValueError("raised by the noisy bot")\n', "")
_BROKEN = "def a_line_of_broken_code(:\n"
_CLASS_ROSTER = """\
id,name,display name
70101,Student One,Albatross
70102,Student Two,Birdie
70103,Student Three,Condor
70104,Student Four,Dormie
70105,Student Five,Eagle
70106,Student Same,Fairway
70107,Student Same,
70108,Student Eight,Hazard
70109,Student Nine,Iron
"""
_ARENA_ROSTER = """\
id,name,display name
80101,Player One,Owl
80102,Player Two,Fox
80103,Player Three,Hare
80104,Player Four,Wren
80105,Player Five,Newt
"""
# So wide a margin lets an arena rest after a round or two.
_ARENA = """\
name = "{name}"
{door}
anchors = ["greedy", "random"]
elo_margin = 2000
move_time = 60
start_time = 120

[rules]
holes = 1
"""
_NOTEBOOK = """\
import ninehole_server as nh
from ninehole import Bot, Discard, Draw, Swap

LIMIT = 5

def is_low(view):
    return view.rules.value(view.drawn) <= LIMIT

class FromACell(Bot):
    def act(self, view):
        if not view.drawn:
            return Draw() if Draw() in view.legal_actions else view.legal_actions[0]
        if is_low(view) or Discard() not in view.legal_actions or view.turn > 5:
            return Swap(view.grid.index(None) if None in view.grid else 0)
        return Discard()

nh.run([FromACell, "greedy"], rounds=2, holes=1, seed=1, move_time=60, start_time=120)
"""


def ninehole(command: str, *more: object) -> bytes:
    return subprocess.check_output([*NINEHOLE, *command.split(), *map(str, more)])


def keep_reports(kept: Path) -> None:
    """What the release prints for the whole database, and for each tournament in it."""
    (kept / "list.json").write_bytes(ninehole("list --json"))
    (kept / "ratings.json").write_bytes(ninehole("ratings --all-versions --json"))
    (kept / "versions.json").write_bytes(ninehole("versions --json"))
    with closing(sqlite3.connect("ninehole.db")) as database:  # `list` omits an arena's rounds.
        numbers = database.execute("SELECT id FROM tournament").fetchall()
    for (number,) in numbers:
        for command in ("standings", "logs"):
            printed = ninehole(f"{command} --json --tournament {number}")
            (kept / f"{number}.{command}.json").write_bytes(printed)
        export = gzip.compress(ninehole(f"export --tournament {number}"), mtime=0)
        (kept / f"{number}.jsonl.gz").write_bytes(export)


def write_zip(name: str, files: dict[str, str]) -> None:
    with ZipFile(name, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


def a_class(kept: Path) -> None:
    """Tournaments 1 and 2 are the weeks, 3 is the final, and 4 is from Moodle with no roster."""
    Path("class.csv").write_text(_CLASS_ROSTER)
    shutil.copy("class.csv", kept)
    for week in (1, 2):
        sent = {
            "onestudent_70101_9001_bot.py": _GREEDY.format(week),
            "twostudent_LATE_70102_9002_bot-1.py": _GREEDY.format(3 + week),
            "threestudent_70103_9003_noisy.py": _NOISY,
            "fourstudent_70104_9004_bot.py": _BROKEN,
            "samestudent_70106_9006_bot.py": _GREEDY.format(7),
            "samestudent_70107_9007_bot.py": _GREEDY.format(7),
            "eightstudent_70108_9008_bot.py": _HASTY,
        }
        if week == 2:
            sent["ninestudent_70109_9009_bot.py"] = _GREEDY.format(10)
        write_zip(f"week{week}.zip", sent)
    write_zip("late.zip", {"onestudent_LATE_70101_9101_bot.py": _GREEDY.format(6)})
    Path("stray_file.py").write_text(_GREEDY.format(0))
    moodle = {
        "Learner One_31_assignsubmission_file/bot.py": _GREEDY.format(3),
        "Learner Two_32_assignsubmission_file/bot.py": _HASTY,
        "Learner Three_33_assignsubmission_file/bot.py": _BROKEN,
    }
    write_zip("moodle.zip", moodle)

    terms = f"--skip-broken --rounds 1 {_TERMS}"
    ninehole(f"run week1.zip stray_file.py greedy --roster class.csv {terms} --name", "Week 1")
    ninehole("resume --update --replace late.zip")
    ninehole(f"run week2.zip greedy --roster class.csv {terms} --name", "Week 2")
    ninehole("void 70107 --tournament 2 --reason", "copied from Student Same")
    ninehole("rename 70101", "Student Uno")
    ninehole("merge stray_file 70102")
    ninehole("merge 70109 70108")
    ninehole("run --from-tournament 2 --top 3 --rounds 1")
    ninehole(f"run moodle.zip greedy {terms} --name Moodle")
    keep_reports(kept)
    for number in (1, 2, 3, 4):
        gradebook = ninehole(f"standings --format csv --tournament {number}")
        (kept / f"{number}.gradebook.csv").write_bytes(gradebook)


class Arena:
    def __init__(self, server: subprocess.Popen[str]) -> None:
        assert server.stdout
        self._lines = server.stdout
        address = self._lines.readline().strip()
        self.http = httpx.Client(base_url=f"{address}/api/", trust_env=False, timeout=300)

    def join(self, name: str, key: str) -> str:
        token: str = self.http.post("join", data={"name": name, "key": key}).json()["token"]
        self.http.cookies.clear()
        return token

    def upload(self, token: str, source: str, accepted: bool = True) -> None:
        answer = self.http.post("submissions?file=bot.py", content=source, headers=_bearer(token))
        assert answer.json()["accepted"] == accepted, answer.text

    def own_page(self, token: str) -> httpx.Response:
        return self.http.get("me", headers=_bearer(token)).raise_for_status()

    def wait_for_rest(self, tokens: list[str]) -> None:
        """Until every verdict is in, and every bot is rated."""

        def is_resting() -> bool:
            pages = [self.own_page(token).json() for token in tokens]
            verdicts = [sent["verdict"] for page in pages for sent in page["submissions"]]
            ladder = self.http.get("ladder").json()
            return (
                all(not verdict or verdict["result"] != "waiting" for verdict in verdicts)
                and all(row["elo"] is not None for row in ladder["ladder"])
                and ladder["arena"]["state"] == "resting"
            )

        while not is_resting():
            assert self._lines.readline(), "the arena has stopped"


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def serving() -> Iterator[Arena]:
    command = [*NINEHOLE, "serve", "arena.toml", "--listen", "127.0.0.1:0", "--jobs", "1"]
    server = subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    with server:
        try:
            with (arena := Arena(server)).http:
                yield arena
        finally:
            server.terminate()
            server.communicate()


def keep_arena_reports(kept: Path) -> None:
    shutil.copy("arena.toml", kept)
    (kept / "arena.json").write_bytes(ninehole("arena --json"))
    (kept / "gradebook.csv").write_bytes(ninehole("arena gradebook"))
    keep_reports(kept)


def an_arena(kept: Path) -> None:
    """In the sandbox. Its roster gains display names only after the first verdict."""
    Path("arena.toml").write_text(_ARENA.format(name="Class ladder", door='roster = "class.csv"'))
    lines = _ARENA_ROSTER.splitlines()
    Path("class.csv").write_text("".join(line.rpartition(",")[0] + "\n" for line in lines))
    shutil.copy("class.csv", kept / "first-roster.csv")
    with serving() as arena:
        ninehole("arena pause")
        issued = ninehole("arena tokens").decode()
        tokens = {row["id"]: row["token"] for row in csv.DictReader(io.StringIO(issued))}
        one, two, three, four, _ = tokens.values()
        arena.upload(one, _HASTY)
        arena.upload(one, _GREEDY.format(4))
        arena.upload(two, _BROKEN, accepted=False)
        arena.upload(two, _CHATTY)
        arena.upload(three, _GREEDY.format(9))
        arena.upload(four, _BROKEN, accepted=False)
        ninehole("arena resume")
        arena.wait_for_rest([one, two, three])
    ninehole("arena ban 80103 --reason", "Player Three shared a token")
    ninehole("arena notice", "The ladder closes on Friday")
    Path("class.csv").write_text(_ARENA_ROSTER)
    shutil.copy("class.csv", kept)
    with serving() as arena:
        arena.upload(two, _HASTY)
        arena.wait_for_rest([one, two])
        for person in ("80101", "80102"):
            (kept / f"me-{person}.json").write_bytes(arena.own_page(tokens[person]).content)
    (kept / "tokens.json").write_text(json.dumps(tokens, indent=2) + "\n")
    keep_arena_reports(kept)


def an_open_arena(kept: Path) -> None:
    """With a join key, and no sandbox."""
    door = 'join_key = "kept-for-the-tests"\ntrusted = true'
    Path("arena.toml").write_text(_ARENA.format(name="Open ladder", door=door))
    with serving() as arena:
        ninehole("arena pause")
        tokens = {name: arena.join(name, "kept-for-the-tests") for name in ("ada", "Bo Bo")}
        arena.upload(tokens["ada"], _GREEDY.format(5))
        ninehole("arena resume")
        arena.wait_for_rest([tokens["ada"]])
    (kept / "tokens.json").write_text(json.dumps(tokens, indent=2) + "\n")
    keep_arena_reports(kept)


def a_workbench(kept: Path) -> None:
    """Tournament 1 is a tuning, 2 is its confirmation, and 3 has a class from a notebook."""
    ninehole("new mine.py")
    ninehole(f"tune mine.py --param threshold=0..9 --matches 60 --seed 1 {_TERMS}")
    Path("notebook.py").write_text(_NOTEBOOK)
    subprocess.check_call([sys.executable, "notebook.py"])
    keep_reports(kept)


STORES: dict[str, Callable[[Path], None]] = {
    "class": a_class,
    "arena": an_arena,
    "open-arena": an_open_arena,
    "workbench": a_workbench,
}
