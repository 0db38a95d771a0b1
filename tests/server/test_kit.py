"""The kit that a contest's students are given."""

import ast
import email
import io
import json
import shutil
import subprocess
import tomllib
import zipfile
from functools import cache
from importlib import metadata
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from packaging.requirements import Requirement
from wheel.wheelfile import WheelFile

import ninehole
from kits import Student
from ninehole._packing import pack
from ninehole.rules.presets import PRESETS
from ninehole_server.api import kit as api
from ninehole_server.config.rules import read_rules
from ninehole_server.intake.notebooks.cells import CODE_FILE
from ninehole_server.intake.reader import EntrantReader
from ninehole_server.plans.arenas import read_upload
from ninehole_server.util import own_wheel
from ninehole_server.util.errors import InputError, RunError
from ninehole_server.web import kit as web_kit
from serving import change_store, chromium_page, site_in_process
from support import HASTY, ROOT, room_for, zipped

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
WHEEL = f"ninehole-{PROJECT['version']}-py3-none-any.whl"
FOLDERS = "sdk/ninehole", "server/ninehole_server", "sample_bots"
CLASS = """\
# hush-comment
name = 'Golf <b>"101"</b> \\ é'
seed = "hush-seed"
roster = "hush-roster.csv"
trusted = true
move_time = 2.5
refuse_copies = true
[rules]
preset = "Four"
values = {K = 1}
[marks]
greedy = 70.5
random = 50
"""
ARENA = 'join_key = "hush-key"\nanchors = ["hush.py"]\ndeadline = 2027-03-01T19:00:00+01:00\n'
real_wheel = cache(own_wheel.own_wheel)


def files_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def make_kit(here, monkeypatch):
    """Gives the text of each file. The wheel is a small one."""
    monkeypatch.setattr(api, "own_wheel", lambda: own_wheel.Wheel(WHEEL, b"a wheel"))

    def make_kit(file=None, address=None, output="kit.zip", **game):
        api.kit(file and Path(file), Path(output), address, game)
        return {name: data.decode() for name, data in files_in(Path(output).read_bytes()).items()}

    return make_kit


def settings_in(kit):
    return tomllib.loads(kit["ninehole.toml"])


def test_the_wheel_holds_the_files_of_the_repository_and_a_true_record(here):
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *FOLDERS]
    paths = subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    own = {path.removeprefix("sdk/").removeprefix("server/"): ROOT / path for path in paths}
    with WheelFile(here.write(*real_wheel())) as wheel:  # It checks each file against the record.
        files = {name: wheel.read(name) for name in wheel.namelist()}
    info = {name.partition("/")[2]: files.pop(name) for name in [*files] if ".dist-info/" in name}
    assert files.keys() == own.keys()
    assert all(files[name] == path.read_bytes() for name, path in own.items())
    assert info.keys() == {"METADATA", "WHEEL", "RECORD", "entry_points.txt", "licenses/LICENSE"}
    assert real_wheel().name == WHEEL and b"Tag: py3-none-any\n" in info["WHEEL"]
    assert b"ninehole = ninehole_server.cli:main" in info["entry_points.txt"]
    assert info["licenses/LICENSE"] == (ROOT / "LICENSE").read_bytes()
    assert not any(str(ROOT).encode() in content for content in info.values())


def test_a_checkout_gives_its_requirements_of_today_and_no_stray_file(here, monkeypatch):
    folders = {Path(folder).name: here.path / folder for folder in FOLDERS}
    monkeypatch.setattr(own_wheel, "_folder_of", folders.get)
    here.write("sample_bots/greedy.py", "")
    for stray in (
        "sample_bots/solution.py",
        "sample_bots/champion/weights/trained.db",
        "sample_bots/javascript/node_modules/a/bot.js",
        "sdk/ninehole/_compiled/cpython/view.so",
        "sdk/ninehole/__pycache__/_bot.cpython-311.pyc",
        "sdk/ninehole/._bot.py",
        "server/ninehole_server/class.csv",
        "server/ninehole_server/web/ninehole.toml",
    ):
        here.write(stray, "")
    project = 'version = "9.1"\ndependencies = ["a>=1"]\noptional-dependencies = {rl = ["b"]}'
    here.write("pyproject.toml", f"[project]\n{project}")
    files = files_in(own_wheel.own_wheel().content)
    assert [name for name in files if ".dist-info/" not in name] == ["sample_bots/greedy.py"]
    about = email.message_from_bytes(files["ninehole-9.1.dist-info/METADATA"])
    assert about.get_all("Requires-Dist") == ["a>=1", "b; extra == 'rl'"]
    assert (about["Version"], about["Provides-Extra"]) == ("9.1", "rl")
    assert about["Requires-Python"] == metadata.metadata("ninehole")["Requires-Python"]


def test_installing_it_replaces_nothing_that_colabs_kernel_runs_on():
    colab = {"ipython": "7.34.0", "psutil": "5.9.5", "numpy": "2.1.3", "protobuf": "6.33.6"}
    wanted = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}
    assert all(version in wanted[name] for name, version in colab.items())


def test_it_has_the_contests_settings_and_no_secret(here, make_kit):
    here.write("ninehole.toml", CLASS)
    kit = make_kit()
    assert settings_in(kit) == {
        "name": 'Golf <b>"101"</b> \\ é',
        "seats": 2,
        "move_time": 2.5,
        "time_bank": 2.5,
        "start_time": 60,
        "max_faults": 3,
        "memory_limit": 2048,
        "refuse_copies": True,
        "rules": {"preset": "four", "values": {"K": 1}},
    }
    assert not any("hush" in text or str(here.path) in text for text in kit.values())
    page = kit["ninehole-instructions.html"]
    assert "Golf &lt;b&gt;" in page and "Golf <b>" not in page + kit["ninehole-rules.html"]
    assert page.index("random</code>: 50<") < page.index("greedy</code>: 70.5<")
    assert "may take 2.5 s" in page and "is refused" in page
    assert "K = 1;" in kit["ninehole-rules.html"] and "knock" in kit["ninehole-rules.html"]


@pytest.mark.parametrize(
    "contest, file, address, is_arena",
    [
        ("", None, None, False),
        ('roster = "a.csv"', None, None, False),
        ('roster = "a.csv"', None, "golf.example.org", True),
        (ARENA, None, None, True),
        ("", ARENA, None, True),
        ("", 'roster = "a.csv"', None, True),
        (ARENA, '[[bots]]\npath = "hush.py"', None, False),
    ],
)
def test_only_an_arena_with_a_file_of_its_own_has_other_defaults(
    here, make_kit, contest, file, address, is_arena
):
    here.write("ninehole.toml", contest)
    kit = make_kit(file and here.write("week.toml", file), address)
    limits = settings_in(kit)["start_time"], settings_in(kit)["memory_limit"]
    assert limits == ((20, 1024) if is_arena and file else (60, 2048))
    assert ("ninehole submit" in kit["ninehole-instructions.html"]) == is_arena
    assert not any("hush" in text for text in kit.values())


def test_an_arenas_page_says_where_when_and_how(here, make_kit):
    page = make_kit(here.write("a.toml", ARENA), "golf.example.org/me")[
        "ninehole-instructions.html"
    ]
    assert "--to https://golf.example.org --name YOUR_NAME --key JOIN_KEY" in page
    assert "2027-03-01 at 18:00 UTC" in page
    page = make_kit(here.write("a.toml", 'roster = "a.csv"'))["ninehole-instructions.html"]
    assert "--to ADDRESS --key YOUR_TOKEN" in page


def test_a_flag_wins_over_a_file_and_that_over_the_contest(here, make_kit):
    here.write("ninehole.toml", "max_faults = 1\nmove_time = 3\nseats = 3")
    here.write("week.toml", "move_time = 4\nseats = 5\n[rules]\njokers = 2\nholes = 2")
    keys = settings_in(make_kit("week.toml", seats=4, holes=3))
    assert (keys["max_faults"], keys["move_time"], keys["seats"]) == (1, 4, 4)
    assert keys["rules"] == {"preset": "six", "jokers": 2, "holes": 3}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_student_reads_the_same_rules_as_the_host(here, make_kit, preset):
    options = (
        'values = {"10" = 0, KH = 4}\npowers = {J = "none"}\nplay_to = 50\nlines = ["columns"]'
    )
    text = f'seats = 4\n[rules]\npreset = "{preset}"\n{options}\nset_bonus = {{2 = -3}}'
    here.write("ninehole.toml", text)
    theirs = settings_in(make_kit(set=["values.Q=3"]))["rules"]
    ours = read_rules(tomllib.loads(text)["rules"], 4, changes={"values": {"Q": 3}})
    assert read_rules(theirs, 4) == ours


@pytest.mark.parametrize(
    "given, problem",
    [
        ({"output": "ninehole.db"}, "must end in .zip"),
        ({"output": "text.zip"}, "text.zip exists, and is not an earlier kit"),
        ({"output": "submissions.zip"}, "is not an earlier kit"),
        ({"output": "folder.zip"}, "is not an earlier kit"),
        ({"output": "absent/kit.zip"}, "cannot be written"),
        ({"address": "ftp://host"}, "--address: .* is not an address"),
        ({"file": "absent.toml"}, "absent.toml: No such file"),
        ({"file": "wrong.toml"}, "wrong.toml: rules: .*jokers"),
        ({"seats": 9}, "--seats: must be at most 8"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(here, make_kit, given, problem):
    files = {"ninehole.db": b"ours", "text.zip": b"text", "submissions.zip": zipped({"a.py": ""})}
    files |= {"folder.zip/a": b"", "wrong.toml": b"[rules]\njokers = -1"}
    paths = {here.write(name, content): content for name, content in files.items()}
    with pytest.raises(InputError, match=problem):
        make_kit(**given)
    assert {path: path.read_bytes() for path in here.path.rglob("*") if path.is_file()} == paths


def test_an_earlier_kit_is_replaced_whole_or_not_at_all(here, make_kit):
    make_kit(holes=1)
    earlier = Path("kit.zip").read_bytes()
    with room_for(1000), pytest.raises(RunError, match="could not be written"):
        make_kit(holes=2)
    assert [path.read_bytes() for path in here.path.iterdir()] == [earlier]
    assert settings_in(make_kit(holes=2))["rules"]["holes"] == 2


def test_the_reference_names_all_that_a_bot_can_see_and_do(make_kit):
    page = make_kit()["ninehole-reference.html"]
    assert all(f"<b>view.{name}" in page for name in dir(ninehole.View) if name[0] != "_")
    assert all(f'"{phase}"' in page for phase in ninehole.Phase)
    for text in ("Trade(slot, seat, their_slot)", "Draw()", "view.rules.value(card)", "act(view)"):
        assert f"<b>{text}</b>" in page
    assert "The card in hand" in page and "<code>Took(seat, card)</code>" in page


@pytest.fixture
def folder(here, make_kit):
    """An unzipped kit that a student has installed and used."""
    for name, text in (make_kit() | {"golf.zip": Path("kit.zip").read_bytes()}).items():
        here.write(f"work/{name}", text)
    for environment in (".venv", "venv"):
        here.write(f"work/{environment}/pyvenv.cfg", "")
        here.write(f"work/{environment}/lib/other.py", HASTY)
    return here.path / "work"


def read(path):
    return EntrantReader(Path("ninehole.db")).named([str(path)])[0].bot


def test_the_notebooks_bot_is_the_starter(folder):
    nbformat.validate(json.loads((folder / "mine.ipynb").read_text()))
    (code,) = (file.content for file in read(folder / "mine.ipynb").files.values())
    starter = ast.parse((ROOT / "sample_bots/starters/bot.py").read_bytes())
    assert ast.unparse(ast.parse(code)) == ast.unparse(starter.body[1:])
    assert (folder / "mine.py").read_bytes() == (ROOT / "sample_bots/starters/bot.py").read_bytes()


def send_as_a_folder(folder):
    return read(folder)


def send_as_a_zip(folder):
    return read(shutil.make_archive("sent", "zip", folder.parent, folder.name))


def send_by_submit(folder):
    name, content = pack(folder)
    assert not [each for each in files_in(content) if "/ninehole" in each or "venv" in each]
    Path("upload").mkdir()
    Path("upload", name).write_bytes(content)
    return read_upload(Path("upload", name).absolute(), "ada", Path("ninehole.db"))


def changed(text):
    return text.replace("threshold: int = 5", "threshold: int = 4")


@pytest.mark.parametrize("send", [send_as_a_folder, send_as_a_zip, send_by_submit])
@pytest.mark.parametrize(
    "name, start_from, edit, plays",
    [
        ("mine.py", "mine.py", str, "mine.py"),
        ("mine.py", "mine.py", changed, "mine.py"),
        ("mine.ipynb", "mine.ipynb", changed, CODE_FILE),
        ("ada.ipynb", "mine.ipynb", changed, CODE_FILE),
        ("ada.py", "mine.py", changed, "ada.py"),
        ("ada.py", "mine.py", lambda text: text + "(", "ada.py"),
        ("ada/bot.py", "mine.py", changed, "bot.py"),
        ("ada.cpp", "mine.py", lambda _: "int main() {}", None),
        ("try_it.py", "mine.py", lambda _: "from mine import MyBot", "mine.py"),
    ],
)
def test_the_bot_in_a_kits_folder_is_the_one_worked_on(folder, send, name, start_from, edit, plays):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(edit((folder / start_from).read_text()))
    bot = send(folder)
    assert bot.entry == plays and bot.files.keys() <= {"mine.py", "mine.ipynb", name, plays}
    if edit is changed:
        assert b"int = 4" in bot.files[plays].content


def test_a_starter_that_was_only_saved_again_is_still_untouched(folder):
    starter, notebook = folder / "mine.py", folder / "mine.ipynb"
    starter.write_text(f"# By Ada\n{starter.read_text()}", "utf-8-sig", newline="\r\n")
    notebook.write_text(changed(notebook.read_text()))
    assert read(folder).entry == CODE_FILE


def test_a_zipped_bot_plays_and_not_the_starter_beside_it(here, folder):
    here.write("work/ada.zip", zipped({"bot.py": HASTY}))
    assert read(folder).files["bot.py"].content == HASTY.encode()


def test_submit_takes_the_environment_out_of_a_zip(folder):
    sent = files_in(pack(Path(shutil.make_archive("sent", "zip", folder)))[1])
    assert "mine.py" in sent and not [name for name in sent if "venv/" in name]


def test_a_hosts_settings_are_in_no_snapshot(here):
    here.write("a/bot.py", HASTY)
    here.write("a/settings.toml", "seed = 1")
    here.write("a/data/Ninehole.toml", "seed = 1")
    here.write("elsewhere/ninehole.toml", "seed = 1")
    Path("a/ninehole.toml").symlink_to("settings.toml")
    Path("a/weights.txt").symlink_to("../elsewhere/ninehole.toml")
    assert read("a").files.keys() == {"bot.py", "data/"}
    here.write("a/bot.toml", 'files = ["ninehole.toml"]')
    with pytest.raises(InputError, match="contest's own files or a database, and is never copied"):
        read("a")


@pytest.mark.slow
def test_an_arena_offers_its_kit_and_takes_the_notebook(here, monkeypatch):
    made = []
    monkeypatch.setattr("serving.KEY", "hush-key")
    monkeypatch.setattr(web_kit, "own_wheel", lambda: made.append(1) or real_wheel())
    with site_in_process(here, monkeypatch) as site, chromium_page() as (page, complaints):
        page.goto(site.address)
        link = page.get_by_role("link", name="Download the kit")
        assert link.bounding_box()["y"] < page.locator("table").bounding_box()["y"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        with page.expect_download() as download:
            link.click()
        assert download.value.suggested_filename == "ninehole-kit.zip"
        kit = files_in(download.value.path().read_bytes())
        by_name = site.http.get("/ninehole-kit.zip", headers={"Host": "localhost"}).content
        assert b"--to http://localhost " in files_in(by_name)["ninehole-instructions.html"]
        answer = site.upload(site.join("ada"), kit["mine.ipynb"], "mine.ipynb").json()
        assert "Join with the join key" in page.locator("ol").inner_text()
        change_store("UPDATE arena SET has_roster = 1")
        page.reload()
        assert "Sign in with your token" in page.locator("ol").inner_text()
        for name in (name for name in kit if name.endswith(".html")):
            page.goto(here.write(name, kit[name]).as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert answer["accepted"] and made == [1] and not complaints
    assert kit.pop(WHEEL) == real_wheel().content
    keys = tomllib.loads(kit["ninehole.toml"].decode())
    assert (keys["move_time"], keys["start_time"], keys["rules"]["holes"]) == (20, 20, 1)
    assert f"--to {site.address} ".encode() in kit["ninehole-instructions.html"]
    assert not any(b"hush" in content for content in kit.values())


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_a_student_installs_it_and_runs_the_notebook(here, monkeypatch):
    here.write("ninehole.toml", "move_time = 30\n[rules]\nholes = 1")
    assert "ninehole-kit.zip, for a tournament: six, 1 hole, 2 seats" in here.read("kit")
    student = Student("ninehole-kit.zip", here.path / "ada")
    assert "pure Python" in student.read("--version")
    student.run("kit", "--output", "again.zip")
    wheels = (path.read_bytes() for path in (Path("ninehole-kit.zip"), Path("ada/again.zip")))
    first, again = (files_in(files_in(content)[WHEEL]) for content in wheels)
    assert first == again

    notebook = nbformat.read(student.path / "mine.ipynb", as_version=4)
    command = [str(student.venv / "bin/python"), "-m", "ipykernel_launcher", "-f"]
    kernel = {"argv": [*command, "{connection_file}"], "display_name": "", "language": "python"}
    here.write("jupyter/kernels/student/kernel.json", json.dumps(kernel))
    monkeypatch.setenv("JUPYTER_PATH", str(here.path / "jupyter"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    NotebookClient(notebook, kernel_name="student").execute(cwd=student.path)
    shown = {cell.id: json.dumps(cell.get("outputs")) for cell in notebook.cells}
    assert "ERROR" not in shown["install"]
    assert "greedy" in shown["duel"] and "gives away" in shown["review"]
