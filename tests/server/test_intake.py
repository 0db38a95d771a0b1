"""Zips, notebooks, downloads and rosters become entrants, or are left out by name."""

import io
import json
import zipfile

import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.intake.archives import Allowance, unpack
from ninehole_server.intake.notebooks import files_of_notebook
from ninehole_server.intake.rosters import read_roster
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.util.errors import InputError
from stocking import stock
from support import HASTY, zipped


def plan(here, *arguments, roster=None):
    settings = {"roster": str(here.write("class.csv", roster))} if roster else {}
    flags = Flags(database=here.path / "ninehole.db", skip_broken=True, settings=settings)
    return plan_tournament([*arguments, "greedy", "random"], flags)


def own(planned):
    return {each.name: sorted(each.bot.files) for each in planned.entrants[:-2]}


@pytest.mark.parametrize("name", ["../up.py", "/root.py", "a/../../up.py", "..\\up.py", "C:\\a.py"])
def test_a_zip_that_reaches_outside_its_folder_is_refused_whole(here, name):
    archive = here.write("a.zip", zipped({"bot.py": HASTY, name: "x"}))
    with pytest.raises(InputError, match="outside"):
        unpack(archive, here.path / "deep/down", Allowance())
    assert list(here.path.iterdir()) == [archive]


@pytest.mark.parametrize("line", ['path = "{}"', 'command = ["{}"]', 'files = ["{}"]'])
def test_a_bot_toml_in_a_zip_learns_nothing_of_the_hosts_files(here, line):
    here.write("solutions/best.py", HASTY)
    here.write("a.zip", zipped({"bot.toml": line.format(here.path / "solutions/bets.py")}))
    (left_out,) = plan(here, "a.zip").intake.broken
    assert "outside the bot's own folder" in left_out.cause and "best" not in left_out.cause


def test_a_link_in_a_zip_is_only_a_file(here):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        link = zipfile.ZipInfo("up")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, "..")
    unpack(here.write("a.zip", buffer.getvalue()), here.path / "out", Allowance())
    assert not (here.path / "out/up").is_symlink() and (here.path / "out/up").read_text() == ".."


@pytest.mark.parametrize("files", [dict.fromkeys("abc", ""), {"a": "0" * (2 << 20)}])
def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(here, files):
    with pytest.raises(InputError, match="the limit is 2 files and 1 MiB"):
        unpack(here.write("a.zip", zipped(files)), here.path / "out", Allowance("x", 2, 1 << 20))
    assert not (here.path / "out").exists()


def test_a_notebook_gives_its_bot_and_what_that_uses_and_none_of_its_experiments(here):
    cells = [
        "%matplotlib inline\nimport matplotlib\nfrom ninehole import Bot",
        "TABLE = {}\nTABLE['K'] = 0\nunused = 1 / 0",
        "class Mine(Bot):\n    def act(self, view):\n        return TABLE",
        "import ninehole_server as nh\nnh.duel(Mine, 'greedy')",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": [cell]} for cell in cells]}
    (code,) = files_of_notebook(here.write("a.ipynb", json.dumps(notebook))).values()
    exec(code, names := {})
    assert names["Mine"].act(None, None) == {"K": 0}
    assert not {"nh", "matplotlib", "unused"} & names.keys()


@pytest.mark.parametrize(
    "files",
    [
        {
            "doejane_LATE_123456_789_bot-1.py": "import helper\n" + HASTY,
            "doejane_LATE_123456_790_helper-2.py": "",
            "roerick_99_791_bot.py": HASTY,
        },
        {
            "Jane Doe_31_assignsubmission_file/bot.py": "import helper\n" + HASTY,
            "Jane Doe_31_assignsubmission_file/helper.py": "",
            "Rick Roe_32_assignsubmission_file_/bot.py": HASTY,
        },
        {
            "Jane Doe_31_assignsubmission_file_bot.py": "import helper\n" + HASTY,
            "Jane Doe_31_assignsubmission_file_helper.py": "",
            "Rick Roe_32_assignsubmission_file_bot.py": HASTY,
        },
    ],
    ids=["Canvas", "Moodle's folders", "Moodle's files"],
)
@pytest.mark.parametrize("given", ["all.zip", "all", "all/*"])
def test_a_download_gives_the_same_entrants_however_it_is_named(here, files, given):
    here.write("all.zip", zipped(files))
    for name, content in files.items():
        here.write(f"all/{name}", content)
    planned = plan(here, given, roster="id,name\n123456,Jane Doe\n99,Rick Roe\n7,No One")
    assert own(planned) == {"Jane Doe": ["bot.py", "helper.py"], "Rick Roe": ["bot.py"]}
    assert [(each.name, each.missing) for each in planned.intake.left_out] == [("No One", True)]


def test_a_file_that_two_people_could_have_sent_names_them_both(here):
    here.write("Sam Lee.py", HASTY)
    planned = plan(here, "Sam Lee.py", roster="id,name\n1001,Sam Lee\n1002,Sam Lee")
    (left_out,) = planned.intake.broken
    assert "Sam Lee (id 1001) or Sam Lee (id 1002)" in left_out.cause


def test_namesakes_in_different_weeks_never_share_a_bot(here):
    bots = []
    for id in (1001, 1002, 1001):
        here.write(f"{id}.py", HASTY)
        planned = plan(here, f"{id}.py", roster=f"id,name\n{id},Sam Lee")
        stock(here.path / "ninehole.db", planned, [])
        bots.append(planned.entrants[0].bot.name)
    assert bots == ["Sam Lee", "Sam Lee (1002)", "Sam Lee"]


@pytest.mark.parametrize(
    "saved",
    [
        "id,name,display name\n007,Zoë Day,Z\n".encode(),
        "id,name,display name\n007.0,Zoë Day,Z\n-,,".encode(),
        "id,name,display name,mark\n007,Zoë Day,Z,3\nTotal,,,3".encode(),
        "\ufeffID;Name;Display Name\r\n007;Zoë Day;Z\r\n;;\r\n".encode(),
        "Student ID\tFirst name\tLast name\tNickname\n007\tZoë\tDay\tZ".encode("utf-16"),
        'Autumn\n\nname, id, alias, mark\n Zoë  Day , ="007", Z, 3'.encode("cp1252"),
    ],
)
def test_a_roster_is_read_as_spreadsheets_save_it(here, saved):
    (row,) = read_roster(here.write("class.csv", saved)).rows
    assert (row.member.id, row.member.name, row.member.display_name) == ("007", "Zoë Day", "Z")


@pytest.mark.parametrize(
    "saved, cause",
    [
        ("1,Ann\n2,Bo", "it needs a row of headings"),
        ("id,name\n1,Ann\n01,Bo", 'row 3: row 2 has the id "01" too'),
        ("id,name\n1,Doe, Jane", "row 2: it has more cells than there are headings"),
        ("id,name\n1.23E+11,Ann", "has rounded the id"),
        ("id,name\n,Ann", '"Ann" has no id'),
        ("id,name\n", "it lists nobody"),
    ],
)
def test_a_roster_that_cannot_be_trusted_says_why(here, saved, cause):
    with pytest.raises(InputError) as refusal:
        read_roster(here.write("class.csv", saved))
    assert cause in str(refusal.value)


def test_moodles_numbers_are_not_taken_for_the_rosters_ids(here):
    here.write("sent/inner/Annie Ash_2_assignsubmission_file/bot.py", HASTY)
    here.write("sent/inner/Cy Cox_7_assignsubmission_file/bot.py", HASTY)
    planned = plan(here, "sent", roster="id,name\n1,Ann Ash\n2,Bob Bay\n3,Cy Cox")
    assert list(own(planned)) == ["Annie Ash", "Cy Cox"]
    assert planned.warnings[0] == "Annie Ash is not on the roster."
