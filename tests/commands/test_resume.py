import resource
import shlex
import signal
import subprocess

import pytest

from support import MOST_JOBS, Folder, bot_source, faults_in

pytestmark = pytest.mark.forked_bots

# The bot stalls after as many matches as the environment allows, so a run cannot end unasked.
# It counts only those against `random`, the one rival that takes a discard. Matches against the
# other may be cancelled, and a test that waited for one that lasts could then wait for ever.
STALLING = bot_source(
    act="if len(COUNTED) >= int(os.environ.get('ALLOWED', 10**9)): time.sleep(600)",
    top="from ninehole import events\nCOUNTED = []",
    methods="""
    counts = False
    def on_match_start(self, info): self.seat = info.seat
    def on_event(self, event):
        self.counts |= isinstance(event, events.Took) and event.seat != self.seat
    def on_match_end(self, result):
        print('over')
        if self.counts: COUNTED.append(result)
    """,
)
# It forfeits three matches in four, so it is withdrawn some way into the schedule.
SHAKY = bot_source(
    "assert self.sound", methods="def __init__(self): self.sound = self.rng.random() < 0.4"
)
RUN = ["run", "mine.py", "shaky.py", "random", "--rounds", 300, "--holes", 1, "--seed", 4]
RUN += ["--move-time", 600]


def with_bots(here):
    here.write("mine.py", STALLING)
    here.write("shaky.py", SHAKY)
    return here


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    here = with_bots(Folder(tmp_path_factory.mktemp("unbroken")))
    here.report = here.json(*RUN)
    assert here.report["standings"][-1]["withdrawn"]
    return here


@pytest.fixture
def stop(here, unbroken, monkeypatch):
    """Sends a signal once a match that no withdrawal cancels is saved. Gives the standard error."""
    lasting = {match["id"] for match in unbroken.export() if "mine" in match["seats"]}

    def stop(arguments, number, allowed):
        with monkeypatch.context() as patch:
            patch.setenv("ALLOWED", str(max(1, allowed // MOST_JOBS)))  # For each process.
            with here.start(*arguments) as host:
                logged = (line.split()[1] for line in host.stdout if "/1800  " in line)
                saved = next(match for match in logged if match in lasting)
                host.send_signal(number)
                _, errors = host.communicate()
        assert host.returncode == (-9 if number == signal.SIGKILL else 130)
        assert saved in {match["id"] for match in here.export()}
        return errors

    return stop


@pytest.mark.main_path
def test_a_tournament_stopped_in_every_way_ends_as_an_unbroken_one(here, unbroken, stop):
    with_bots(here)
    stop(RUN, signal.SIGKILL, allowed=1)
    here.write("mine.py", "spoilt(")
    errors = stop(["resume"], signal.SIGINT, allowed=20)
    stop(["resume"], signal.SIGTERM, allowed=50)
    stop(["resume"], signal.SIGKILL, allowed=50)
    assert {match["secret"] for match in here.export()} == {None}
    assert "unfinished" in here.read("standings") and " resume " in here.read("standings")
    assert "unfinished. Carry on with: " in here.read("watch", "--wait", 0)

    command = shlex.split(errors.partition("Carry on with: ")[2])
    subprocess.run(command, check=True, capture_output=True)
    assert here.export() == unbroken.export()
    assert here.json("standings")["standings"] == unbroken.report["standings"]
    assert sorted(file.name for file in here.path.iterdir()) == [
        "mine.py",
        "ninehole.db",
        "shaky.py",
    ]
    printed = here.json("logs", "mine")["bots"][0]["output"].count("over")
    assert printed > 600 - 200  # Output from before the stops is kept, less that of kill -9.


def test_a_full_disk_stops_the_run_and_loses_nothing(here, unbroken):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with with_bots(here).start(*RUN, preexec_fn=small_disk) as host:
        _, errors = host.communicate()
    assert host.returncode == 1 and "Traceback" not in errors
    assert "free space" in errors and errors.endswith(" resume --tournament 1\n")
    assert here.json("resume")["standings"] == unbroken.report["standings"]
    assert here.export() == unbroken.export()


def test_two_hosts_cannot_run_one_tournament_while_others_share_the_database(here, monkeypatch):
    monkeypatch.setenv("ALLOWED", "0")
    with with_bots(here).fork("run", "mine.py", "greedy", "--move-time", 600) as host:
        host.stdout.readline()
        assert "tournament 1 is already running" in here.run("resume", code=2).stderr
        assert "0 of 100 matches, running" in here.run("standings").stdout
        assert here.json("run", "random", "greedy", "--rounds", 1, "--holes", 1)["finished"]
        host.terminate()
        host.communicate()
    errors = here.run("resume").stderr
    assert "Tournament 2 is already finished" in errors and "resume --tournament 1" in errors


def test_a_resume_in_which_too_few_bots_start_changes_nothing(here, monkeypatch):
    here.write("mine.py", STALLING + "assert 'BROKEN' not in os.environ")
    monkeypatch.setenv("ALLOWED", "0")
    terms = "--rounds", 1, "--holes", 1, "--move-time", 600
    with here.fork("run", "mine.py", "random", *terms) as host:
        host.stdout.readline()
        host.kill()
    monkeypatch.delenv("ALLOWED")
    monkeypatch.setenv("BROKEN", "1")
    errors = here.run("resume", code=1).stderr
    monkeypatch.delenv("BROKEN")
    assert "too few bots could start" in errors and errors.endswith(" resume --tournament 1\n")
    assert here.json("resume")["matches"] == 2 and faults_in(here.export()) == []
