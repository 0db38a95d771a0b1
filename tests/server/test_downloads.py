"""Canvas's and Moodle's names, teams, and rosters and zips in other languages."""

import tempfile
import unicodedata

import pytest

from ninehole_server.config.flags import Flags
from ninehole_server.intake.archives import Allowance, files_in, unpack
from ninehole_server.intake.rosters import read_roster
from ninehole_server.plans.arenas import read_arena, read_upload
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.store.database import open_database
from ninehole_server.store.versions import load_version, save_version
from ninehole_server.util.errors import InputError, RunError
from support import HASTY, room_for, zipped

UUID = "5d0c1f7a-92be-4c31-8a6d-0f3e7b1c9a2e"
SHEET = """Identifier,Full name,Group
Participant 5,Ada Quill,Herons
Participant 6,Bo Marsh,Herons
Participant 7,Cy Fenn,Voles
"""
IN_MANY = SHEET.replace("Group", "Groups")
GROUPS = """name,canvas_user_id,user_id,group_name
"Quill, Ada",4101,,Team_1
"Marsh, Bo",4102,,Team_1
"Fenn, Cy",4103,,Team_2
"""


def plan(here, files, roster=None, given="week.zip"):
    here.write("week.zip", files if isinstance(files, bytes) else zipped(files))
    settings = {"roster": str(here.write("class.csv", roster))} if roster else {}
    flags = Flags(database=here.path / "ninehole.db", skip_broken=True, settings=settings)
    return plan_tournament([given, "greedy", "random"], flags)


def plan_of_files(here, names, roster):
    for name in names:
        here.write(f"sent/{name}", HASTY)
    return plan(here, {}, roster, "sent/*")


def moodle(*senders):
    return {f"{sender}_assignsubmission_file/bot.py": HASTY for sender in senders}


def files_by_entrant(planned):
    return {each.name: sorted(each.bot.files) for each in planned.entrants[:-2]}


def graded_on(planned):
    """The bot of each person on the roster, or `None` if they are missing."""
    missing = {each.name for each in planned.intake.left_out if each.missing}
    people = (member for member in planned.intake.members if member.on_roster)
    return [None if member.bot in missing else member.bot for member in people]


def unmarked(name, encoding, *others):
    """A download in which the first sender's name is in that encoding, and nothing says so."""
    written = name.encode(encoding)
    blank = "Q" * len(written)
    return zipped(moodle(f"{blank}_31", *others)).replace(blank.encode(), written)


@pytest.mark.parametrize(
    "downloaded, original",
    [
        ("helper-7.py", "helper.py"),
        (f"helper-{UUID}.py", "helper.py"),
        ("weights-1.tar.gz", "weights.tar.gz"),
        ("weights-2-1.npy", "weights-2.npy"),
        ("TABLE-1", "TABLE"),
        ("2026_notes.txt", "2026_notes.txt"),
        ("scores-2026.csv", "scores-2026.csv"),
        ("scores (1).csv", "scores (1).csv"),
        ("named-2.npy", "named-2.npy"),
    ],
)
def test_only_what_canvas_adds_to_a_name_is_taken_off(here, downloaded, original):
    bot = HASTY + "FILE = 'named-2.npy'"
    files = {"doe_LATE_41_900_bot-1.py": bot, f"doe_LATE_41_901_{downloaded}": ""}
    assert files_by_entrant(plan(here, files)) == {"doe": sorted(["bot.py", original])}


@pytest.mark.parametrize("separator", ["/", "_"])
def test_moodle_renames_nothing(here, separator):
    files = {"bot.py": HASTY, "weights-2.npy": ""}
    sent = {f"Ada_5_assignsubmission_file{separator}{name}": text for name, text in files.items()}
    assert files_by_entrant(plan(here, sent)) == {"Ada": list(files)}


@pytest.mark.parametrize("name", ["team_1", "class_2026", "7", "शर्माराम", "สมศักดิ์", "王伟", "zoë"])
@pytest.mark.parametrize("late", ["", "LATE_"])
def test_canvas_can_have_any_letters_and_numbers_in_a_name(here, name, late):
    start = f"{unicodedata.normalize('NFD', name)}_{late}4101"
    files = {f"{start}_90001_bot.py": HASTY, f"{start}_90002_helper.py": ""}
    files |= {"team_2_4102_90003_bot.py": HASTY, "roe_4103_90004_2026_bot.py": HASTY}
    assert files_by_entrant(plan(here, files)) == {
        name: ["bot.py", "helper.py"],
        "team_2": ["bot.py"],
        "roe": ["2026_bot.py"],
    }


@pytest.mark.parametrize(
    "files, roster, bots",
    [
        (moodle("Herons_7"), SHEET, ["Herons", "Herons", None]),
        (
            moodle("Herons_7"),
            IN_MANY.replace("h,Herons", 'h,"Monday, herons"'),
            ["Herons"] * 2 + [None],
        ),
        (moodle("Ada Quill_5", "Cy Fenn_7"), SHEET, ["Ada Quill", None, "Cy Fenn"]),
        (moodle("Participant_5"), SHEET, ["Ada Quill", None, None]),
        (moodle("Herons-Ada Quill_5"), SHEET, ["Ada Quill", None, None]),
        (
            moodle("Ada Quill_7", "Voles_5"),
            SHEET.replace("Herons", "Ada Quill"),
            ["Ada Quill (group:adaquill)"] * 2 + ["Voles"],
        ),
        (moodle("Team 1_4103"), GROUPS, ["Team_1", "Team_1", None]),
        ({"team_1_4102_900_bot.py": HASTY}, GROUPS, ["Team_1", "Team_1", None]),
        ({"team_1_4103_900_bot.py": HASTY}, GROUPS, [None, None, None]),
        ({"marshbo_4102_900_bot.py": HASTY}, GROUPS, [None, "Marsh, Bo", None]),
        ({"team_1_4102_900_bot.py": HASTY}, "id,team\n1,Team_2\n2,Team_1", [None, "Team_1"]),
        (moodle("Owls_1"), "email,team\na@x,Owls\nb@x,Owls\nc@x,Elk", ["Owls", "Owls", None]),
    ],
    ids=[
        *("Moodle's team", "in two groups", "tutorial groups", "anonymous", "a copy for each"),
        *("named for a person", "no underscore", "Canvas's team", "sent from another group"),
        *("Canvas's person", "a row for each team", "no names"),
    ],
)
def test_each_person_is_graded_on_their_own_work_or_their_teams(here, files, roster, bots):
    assert graded_on(plan(here, files, roster)) == bots


def test_a_teams_name_may_be_a_part_of_a_files(here):
    planned = plan_of_files(here, ["golf-voles.py", "golf-herons.py"], SHEET)
    assert graded_on(planned) == ["Herons", "Herons", "Voles"]


def test_a_file_is_a_teams_unless_a_member_sent_their_own(here):
    planned = plan_of_files(here, ["voles.py", "Ada Quill.py", "herons.py"], SHEET)
    assert graded_on(planned) == ["Ada Quill", None, "Voles"]


def test_a_person_in_two_teams_is_refused(here):
    with pytest.raises(InputError, match="Bo Marsh in both Herons and Voles"):
        plan(here, moodle("Herons_1", "Voles_2"), IN_MANY.replace("h,Herons", 'h,"Herons, Voles"'))


def test_a_groups_number_is_nobodys_even_if_the_roster_has_no_groups(here):
    with pytest.raises(InputError, match=r'Herons could not be matched.*\n.*but not .*"Gruppo"'):
        plan(here, moodle("Herons_7"), SHEET.replace("Group", "Gruppo"))


def test_canvass_team_is_pointed_out_if_the_roster_has_no_groups(here):
    planned = plan(here, {"owls_41_900_bot.py": HASTY}, "id,name\n41,Ada Quill\n42,Bo Marsh")
    assert 'a column "group"' in planned.warnings[0]
    assert "may be from teams" in planned.intake.left_out[0].cause


def test_github_classrooms_folders_are_matched_by_the_whole_username(here):
    roster = "identifier,github_username,github_id,name\ns1,mossy,91,\ns2,mossy-fox,92,\ns3,,,"
    planned = plan_of_files(here, ["golf-mossy/bot.py", "golf-mossy-fox/bot.py"], roster)
    assert graded_on(planned) == ["s1", "s2", None]


@pytest.mark.parametrize(
    "roster",
    [
        "ID,Vollständiger Name\nTeilnehmer/in31,Runa Falk",
        "Matrikelnummer;Name;Vorname\n1;Falk;Runa",
        "Vorname,Nachname,E-Mail-Adresse\nRuna,Falk,runa@example.org",
    ],
)
def test_german_headings_are_understood(here, roster):
    assert graded_on(plan(here, moodle("Runa Falk_31"), roster)) == ["Runa Falk"]


def test_a_roster_that_is_half_understood_is_refused_with_its_columns(here):
    with pytest.raises(InputError, match='understood the column "ID", but not the column "Nome"'):
        plan(here, moodle("Runa Falk_31"), "ID,Nome\nPartecipante 31,Runa Falk")


def test_a_submission_that_fits_no_row_puts_the_missing_in_doubt(here):
    planned = plan(here, moodle("Ada Quill_1", "Robert M_2"), "name\nAda Quill\nBo Marsh")
    (missing,) = planned.intake.left_out
    assert "1 submission could not be matched" in missing.cause
    assert all(name in planned.warnings[-1] for name in ("Robert M", "Bo Marsh"))


@pytest.mark.parametrize(
    "name, encoding",
    [
        ("Zoë Day", "Windows-1252"),
        ("Jürgen Weiß", "Windows-1252"),
        ("José Muñoz Lefèvre", "Windows-1252"),
        ("Ирина Лесная", "Windows-1251"),
        ("王伟", "GB18030"),
    ],
)
def test_a_roster_that_is_not_unicode_says_how_it_was_read(here, name, encoding):
    planned = plan(here, moodle(f"{name}_31"), f"id;name\r\n7;{name}\r\n".encode(encoding))
    assert graded_on(planned) == [name]
    assert f'read as {encoding}, which gives "{name}"' in planned.warnings[0]


@pytest.mark.parametrize(
    "saved", [b"name\nAnn", "name\nZoë".encode(), "name\nZoë".encode("utf-16")]
)
def test_a_roster_in_unicode_gives_no_warning(here, saved):
    assert read_roster(here.write("class.csv", saved)).warnings == []


def test_an_arena_says_how_its_roster_was_read(here, caplog):
    here.write("class.csv", "\n".join(["name", "Ирина Лесная"]).encode("cp1251"))
    read_arena(
        here.write("arena.toml", 'roster = "class.csv"\nanchors = ["greedy"]'), here.path / "db"
    )
    assert "read as Windows-1251" in caplog.text


@pytest.mark.parametrize(
    "name, form, encoding",
    [
        ("Zoë Brändle", "NFC", "utf-8"),
        ("Zoë Brändle", "NFD", "utf-8"),
        ("Jürgen Müller", "NFC", "cp850"),
        ("Paweł Wiśniewski", "NFC", "cp852"),
        ("Ирина Лесная", "NFC", "cp866"),
    ],
)
def test_a_zips_names_are_read_as_a_mac_or_windows_wrote_them(here, name, form, encoding):
    planned = plan(here, unmarked(unicodedata.normalize(form, name), encoding), f"name\n{name}")
    assert graded_on(planned) == [name]
    assert str(files_in(here.path / "week.zip")[0]).startswith(name)
    assert any("not Unicode" in each for each in planned.warnings) == (encoding != "utf-8")


@pytest.mark.parametrize("in_zip, in_roster", [("utf-8", "cp1255"), ("cp862", "utf-8")])
def test_nobody_is_missing_over_a_wrong_guess(here, in_zip, in_roster):
    roster = "\n".join(["name", "דוד כהן", "Ada", "Bo"]).encode(in_roster)
    with pytest.raises(InputError, match=r"may have been misread.\n.* not Unicode"):
        plan(here, unmarked("דוד כהן", in_zip, "Ada_1", "Bo_2"), roster)


def test_a_polish_roster_is_refused_if_its_names_are_needed_and_else_is_questioned(here):
    name = "Łukasz Żak"
    with pytest.raises(InputError, match='save it as "CSV UTF-8"'):
        plan(here, moodle(f"{name}_31", "Bo_32"), f"name\n{name}\nBo".encode("cp1250"))
    roster = "Identifier,name\nParticipant 31,Paweł Nowak".encode("cp1250")
    planned = plan(here, moodle("Paweł Nowak_31"), roster)
    assert "not Unicode" in planned.warnings[0] and not planned.intake.left_out


def test_a_stray_file_with_a_groups_name_in_it_is_no_team_among_individuals(here):
    roster = "id,name,group\n1001,Jane,Monday\n1002,Rick,Monday\n1003,Ed,Friday"
    planned = plan_of_files(here, ["1003.py", "bot_final_monday.py"], roster)
    assert graded_on(planned) == [None, None, "Ed"]
    assert "bot_final_monday could not be matched" in planned.warnings[-1]


def test_moodles_number_in_a_german_id_column_is_no_lasting_id(here):
    sheet = "ID,Vollständiger Name,E-Mail-Adresse\nTeilnehmer/in11,Runa Falk,runa@example.org"
    assert read_roster(here.write("class.csv", sheet)).rows[0].member.id == "runa@example.org"


def test_each_members_copy_from_an_older_moodle_is_their_own(here):
    sent = moodle("A-Team-Ada Quill_5", "A-Team-Bo Marsh-Lee_6")
    roster = "name,group\nAda Quill,A-Team\nBo Marsh-Lee,A-Team"
    assert graded_on(plan(here, sent, roster)) == ["Ada Quill", "Bo Marsh-Lee"]


def version_numbers(here, uploads):
    numbers = []
    for number, (name, content) in enumerate(uploads):
        bot = read_upload(here.write(f"{number}/{name}", content), "Ada", here.path / "db")
        with open_database(here.path / "db", "create") as store, store.writing() as session:
            version = save_version(session, bot)
            assert load_version(session, version.id).hash == version.hash
            numbers.append(version.number)
    return numbers


def test_the_same_files_under_another_name_are_no_new_version(here):
    same = [("bot.py", HASTY), ("final_bot.py", HASTY), ("a.zip", zipped({"x/bot (1).py": HASTY}))]
    helped = "import helper\n" + HASTY
    zips = [(f"{n}.zip", zipped({f"{n}.py": helped, "helper.py": ""})) for n in ("one", "two")]
    assert version_numbers(here, [*same, *zips, ("bot.py", HASTY + "#")]) == [1, 1, 1, 2, 2, 3]


@pytest.mark.parametrize("other", [{"helper.py": "def late():\n    import bot"}, {"bot.json": ""}])
def test_a_name_that_the_bot_relies_on_makes_a_new_version(here, other):
    uploads = [("a.zip", zipped({name: HASTY} | other)) for name in ("mine.py", "bot.py")]
    assert version_numbers(here, uploads) == [1, 2]


@pytest.mark.parametrize("given", ["week.zip", "week"], ids=["unpacking", "copying"])
def test_a_file_that_the_host_cannot_write_stops_the_run(here, given):
    files = moodle("Ada_1") | {"Ada_1_assignsubmission_file/weights": bytes(5 << 20)}
    for name, content in files.items():
        here.write(f"week/{name}", content)
    with room_for(4 << 20), pytest.raises(RunError, match=r"File too large.*host's"):
        plan(here, files, given=given)


def test_a_temporary_folder_that_is_gone_is_the_hosts_fault(here, monkeypatch):
    upload = here.write("up/a.zip", zipped({"bot.py": HASTY}))
    monkeypatch.setattr(tempfile, "tempdir", str(here.path / "gone"))
    with pytest.raises(RunError, match=r"No such file.*TMPDIR"):
        read_upload(upload, "Ada", here.path / "db")


@pytest.mark.parametrize("files", [{"x" * 300: ""}, {"a": "", "a/b": ""}], ids=["long", "clash"])
def test_a_name_that_cannot_be_written_is_the_senders_fault(here, files):
    with pytest.raises(InputError, match="cannot be unpacked"):
        unpack(here.write("a.zip", zipped(files)), here.path / "out", Allowance())
