"""The public surface may grow, and never shrink. PIN=1 adds what is new to `pinned/`."""

import gzip
import os
import shutil
from pathlib import Path

import pytest

from promises import surface
from support import bot_source

pytestmark = pytest.mark.forked_bots
HERE = Path(__file__).parent
RELEASE = HERE / "releases" / "0.1.0"


def assert_pinned(name, lines):
    file, present = HERE / "pinned" / f"{name}.txt", set(lines)
    pinned = set(file.read_text().splitlines())
    assert sorted(pinned - present) == [], "users rely on these, which have gone or changed"
    if os.environ.get("PIN"):
        file.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert sorted(present - pinned) == [], "make these private, or promise them with PIN=1"


@pytest.mark.parametrize("part", ["sdk", "api", "commands", "files"])
def test_names_signatures_flags_and_keys(part):
    assert_pinned(part, getattr(surface, part)())


def test_json_fields_and_csv_columns(here):
    shutil.copy(RELEASE / "ninehole.db", here.path)
    shutil.copytree(HERE / "club", here.path, dirs_exist_ok=True)
    here.write("old.jsonl", gzip.decompress((RELEASE / "1.jsonl.gz").read_bytes()))
    club = here.export("--tournament", 1)
    match = next(m["id"] for m in club if sorted(m["seats"]) == ["bold", "shaky"])
    terms = "--holes 1 --seed 1 --move-time 60"
    commands = {
        "list": "list",
        "list --matches": "list --matches --tournament 1",
        "standings": "standings --tournament 1",
        "ratings": "ratings hoarder",
        "ratings --history": "ratings --history",
        "logs": "logs --tournament 1",
        "replay": f"replay {match}",
        "versions": "versions careful",
        "versions --diff": "versions careful --diff 1 2",
        "versions --restore": "versions careful --restore 1",
        "verify": "verify old.jsonl",
        "rules": "rules",
        "rules PRESET": "rules six",
        "score": "score 5 Q 3 A K 3",
        "debug": f"debug {match} --seat bold --bot shaky.py",
        "resume": "resume --tournament 5",
        "duel": f"duel careful.py hoarder --matches 8 {terms}",
        "standings DUEL": "standings --tournament 7",
        "review": "review careful --tournament 7",
        "review MATCH": f"review {match}",
        "tune": f"tune greedy --param threshold=0..9 --matches 24 {terms}",
        "match": f"match talker.py {terms}",
        "logs BOT": "logs talker",
        "check": f"check shaky.py {terms}",
    }
    here.write("talker.py", bot_source("print(view)"))
    columns = here.read("export", "--format", "csv").splitlines()[0].split(",")
    lines = [f"csv: {column}" for column in columns]
    grades = here.read("standings", "--format", "csv", "--tournament", 1).splitlines()[0]
    lines += (f"gradebook: {column}" for column in grades.split(","))
    lines += surface.fields_of("export", club)
    for name, command in commands.items():
        lines += surface.fields_of(name, here.json(*command.split(), code=int(name == "check")))
    assert_pinned("json", (line for line in lines if ".presets." not in line or ".six." in line))
