"""Marked names, ids, code and output are planted in a class and an arena, and sought everywhere."""

import csv
import io
import json
import shutil

import pytest

from serving import ARENA, serving
from support import HASTY, bot_source, made_once, zipped
from walking import leaks, walk

pytestmark = [pytest.mark.forked_bots, pytest.mark.timeout(300)]
ROSTER = """id,name,display name
zqid1,Ann Zqname,Barn Owl
zqid2,Bo Zqname,greedy
zqid3,Cy Zqtwin,
zqid4,Cy Zqtwin,Fox
zqid5,Di Zqname,Hare
"""
NOISY = bot_source(
    "print('ZQOUTPUT')\nif FAILS and view.turn == 1: raise ValueError('ZQERROR')  # ZQCODE",
    top="FAILS = {}",
)
QUICK = "--rounds", 1, "--holes", 1, "--skip-broken", "--trust"


# An id has letters, as a number could turn up by chance in a hash.
ALL = "zqname", "zqtwin", "zqstray", "zqid", "zqoutput", "zqerror", "zqcode"


def plant_marks(here):
    """A class, a duel between two of its bots, and then an arena for the same people."""
    here.write("class.csv", ROSTER)
    sent = {
        "Ann Zqname_1_assignsubmission_file/bot.py": NOISY.format(True),
        "Bo Zqname_2_assignsubmission_file/bot.py": HASTY,
        "Cy Zqtwin_3_assignsubmission_file/bot.py": HASTY + "#",
        "Di Zqname_4_assignsubmission_file/bot.py": "ZQCODE(",
        "Ed Zqstray_5_assignsubmission_file/bot.py": HASTY + "##",
    }
    here.write("week.zip", zipped(sent))
    here.run("run", "week.zip", "greedy", "--roster", "class.csv", *QUICK)
    here.run("void", "Ed Zqstray", "--reason", "copied from Bo Zqname")
    here.run("duel", "zqid1@1", "zqid2@1", "--matches", 2, "--holes", 1, "--trust")
    settings = ARENA.format("trusted = true").replace('join_key = "acorn"', 'roster = "class.csv"')
    here.write("arena.toml", settings)
    with serving(here, "arena.toml") as arena:
        rows = csv.DictReader(io.StringIO(here.read("arena", "tokens")))
        tokens = {row["id"]: row["token"] for row in rows}
        assert not arena.upload(tokens["zqid1"], "ZQCODE(").json()["accepted"]
        late = f"Path({str(here.path / 'late')!r}).exists()"
        for source in (HASTY + "###", NOISY.format(late)):
            assert arena.upload(tokens["zqid1"], source).json()["accepted"]
        here.write("late", "")

        def verdict():
            return arena.get("me", tokens["zqid1"])["submissions"][0]["verdict"]["result"]

        arena.until(lambda: verdict() != "waiting")
        arena.until_state("resting")
    here.write("tokens.json", json.dumps(tokens))


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    here = made_once(tmp_path_factory, plant_marks)
    here.tokens = json.loads((here.path / "tokens.json").read_text())
    return here


@pytest.fixture
def copy(planted, here):
    shutil.copytree(planted.path, here.path, dirs_exist_ok=True)
    return here


def written_files(here, *flags):
    here.run("export", "--tournament", 1, "--ladder", "--output", "page.html", *flags)
    here.run("export", "--tournament", 2, "--output", "duel.html", *flags)
    here.run("feedback", "--tournament", 1, "--output", "class", *flags)
    here.run("feedback", "--output", "arena", *flags)
    return {str(f.relative_to(here.path)): f.read_text() for f in here.path.rglob("*.html")}


def test_no_route_of_the_site_has_anything_private(planted, copy):
    with serving(copy, "arena.toml") as site:
        game = site.http.post("/api/games", data={"bot1": "Barn Owl", "holes": 1}).json()["id"]
        found = walk(site, token=planted.tokens["zqid2"], more=[game])
        own = site.http.get("/me", headers={"Authorization": f"Bearer {planted.tokens['zqid1']}"})
        for private in ("Ann Zqname", "zqid1"):
            assert site.http.get(f"/bots/{private}").status_code == 404
            assert site.http.get(f"/tournaments/1/matches?bot={private}").status_code == 404
        ladder = {row["name"] for row in site.get("bots/greedy (2)")["ladders"][0]["ratings"]}
    assert not leaks({a: text for a, (_, text) in found.items()}, [*ALL, str(planted.path)])
    for address in (
        "/tournaments/1/export",
        "/bots/Barn%20Owl",
        "/me",
        f"/games/{game}",
        "/live/events",
    ):
        assert found[f"GET {address}"][0] == 200
    assert (
        "Barn Owl" in found["GET /tournaments/2"][1]
        and "Undecided" in found["GET /tournaments/2"][1]
    )
    assert ladder == {"greedy (2)"}
    assert "ZQCODE" in own.text and "ZQOUTPUT" in own.text
    copy.write("public.jsonl", found["GET /tournaments/1/export"][1])
    assert copy.json("verify", "public.jsonl")["verified"]


def test_a_page_has_nothing_private_but_its_own_readers(copy):
    files = written_files(copy)
    assert len(files) == 2 + 7 + 5
    public = {name: files.pop(name) for name in ("page.html", "duel.html")}
    assert not leaks(public, [*ALL, str(copy.path)]) and "Barn Owl" in public["page.html"]
    for name, page in files.items():
        own = name.partition("/")[2].removesuffix(".html").replace("_", " ")
        reader = page.partition("<h1><bdi>")[2].partition("</bdi>")[0]
        page = page.replace(reader, "")
        allowed = {"zqid1": ("zqoutput", "zqerror", "zqcode"), "zqid5": ("zqcode",)}.get(
            own[:5], ()
        )
        assert not leaks({name: page}, [mark for mark in ALL if mark not in allowed])
    assert "ZQERROR" in files["class/zqid1-Ann_Zqname.html"]
    assert "ZQOUTPUT" in files["arena/zqid1-Ann_Zqname.html"]


def test_real_names_bring_no_id_or_error_with_them(copy):
    files = written_files(copy, "--real-names")
    with serving(copy, "--real-names") as site:
        pages = {
            path: site.http.get(path).text for path in ("/tournaments/1", "/api/tournaments/1")
        }
    pages["page.html"] = files["page.html"]
    assert all("Ann Zqname" in page and "Cy Zqtwin (2)" in page for page in pages.values())
    assert not leaks(pages, [mark for mark in ALL if mark[2:] not in ("name", "twin", "stray")])


def test_the_host_sees_real_names_and_the_deals_do_not_derive_from_them(copy):
    first = "--tournament", 1
    for command in (["standings"], ["standings", "--json"], ["export", "--format", "csv"]):
        assert "Ann Zqname" in copy.read(*command, *first)
    assert "Ann Zqname" in copy.read("arena") and "Ann Zqname" in copy.read("standings")
    match = next(each for each in copy.export(*first) if "Ann Zqname" in each["seats"])
    assert match["seat_names"]["Ann Zqname"].startswith("entrant-")
    copy.run("export", *first, "--output", "week.jsonl")
    assert copy.json("verify", "week.jsonl")["verified"]


def test_an_arenas_gradebook_is_the_default_and_a_person_is_the_same_in_both(copy):
    grades = copy.read("standings", "--format", "csv")
    assert grades == copy.read("arena", "gradebook") and "submissions" in grades
    assert copy.json("standings") == copy.json("arena")
    for typed in ("zqid1", "Barn Owl", "ann zqname"):
        assert [each["version"] for each in copy.json("versions", typed)["versions"]] == [1, 2, 3]
        assert copy.json("logs", typed)["bots"][0]["name"] == "Ann Zqname"


def test_a_person_who_is_deleted_during_an_arena_leaves_no_byte(planted, copy):
    copy.run("backup", "friday.db")
    before = {row["name"]: row for row in copy.json("standings", "--tournament", 1)["standings"]}
    with serving(copy, "arena.toml") as site:
        assert site.get("bots/Barn Owl")
        assert "add --yes" in copy.run("delete", "zqid1", code=2).stderr
        said = copy.read("delete", "zqid1", "--yes")
        stored = b"".join(file.read_bytes() for file in copy.path.glob("ninehole.db*")).lower()
        assert site.http.get("/bots/Barn Owl").status_code == 404
        assert (
            site.http.post("/api/join", data={"token": planted.tokens["zqid1"]}).status_code == 401
        )
        assert site.get("ladder")["arena"]["state"] != "paused"
        assert "Barn Owl" not in site.http.get("/tournaments/2").text + site.http.get("/live").text
    assert "friday.db" in said and "still on the roster" in said and "verify" not in said
    marks = b"ann zqname", b"zqid1", b"zqoutput", b"zqerror", b"fails = ", b"barn owl"
    assert not [mark for mark in marks if mark in stored]
    assert b"bo zqname" in stored
    after = {row["name"]: row for row in copy.json("standings", "--tournament", 1)["standings"]}
    (erased,) = after.keys() - before.keys()
    assert erased.startswith("Deleted") and after[erased]["id"] is None
    for key in ("rank", "elo", "elo_low", "elo_high", "wins", "ties", "losses"):
        assert after["Bo Zqname"][key] == before["Bo Zqname"][key]
    copy.run("export", "--tournament", 1, "--output", "week.jsonl")
    assert copy.json("verify", "week.jsonl")["verified"]
    assert "was erased" in copy.run("match", f"{erased}@1", code=2).stderr
