"""Bots that fail, in real processes. In each case the other bots' results are whole."""

import json
import sys

import pytest

from support import FIRST_TO, MOST_JOBS, ROOT, Folder, bot_source, by_name, faults_in, main_path

pytestmark = pytest.mark.forked_bots

ONCE_A_MATCH = "view.hole == 1 and view.turn == 0 and view.phase == 'turn'"
FILE = """
seed = 1
{settings}
[rules]
holes = 2
[[bots]]
name = "mine"
{entry}
[[bots]]
sample = "greedy"
[[bots]]
sample = "random"
"""


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    here = Folder(tmp_path_factory.mktemp("undisturbed"))
    here.run("run", "greedy", "random", "--seed", 1, "--holes", 2, "--rounds", 4)
    matches = here.export()
    assert len(matches) == 8
    return matches


@pytest.fixture
def host(here, undisturbed):
    """Plays a bot among two sound ones, and gives its matches."""

    def play(source, entry='path = "mine.py"', rounds=1, **settings):
        here.write("mine.py", source)
        lines = (f"{key} = {json.dumps(value)}" for key, value in settings.items())
        here.write("t.toml", FILE.format(settings="\n".join(lines), entry=entry))
        here.shown = here.run("run", "t.toml", "--rounds", rounds).stdout
        matches = here.export()
        assert [m for m in matches if "mine" not in m["seats"]] == undisturbed[: 2 * rounds]
        assert {fault["bot"] for fault in faults_in(matches)} <= {"mine"}
        return [match for match in matches if "mine" in match["seats"]]

    return play


def log_of(here):
    return here.json("logs", "mine")["bots"][0]


@pytest.mark.parametrize(
    "slip, kind, detail",
    [
        ("os._exit(3)", "crash", "the process exited with code 3"),
        main_path("sys.exit(4)", "crash", "the process exited with code 4"),
        ("os.kill(os.getpid(), 9)", "crash", "the process was killed by SIGKILL"),
        ("time.sleep(0.7); return Take()", "timeout", "no answer within the move time of 0.4 s"),
        main_path("while True: pass", "timeout", "no answer within the move time of 0.4 s"),
    ],
)
def test_a_slip_costs_one_fault_and_the_default_move_is_played(host, slip, kind, detail):
    source = bot_source(f"if {ONCE_A_MATCH}:\n    {slip}")
    rounds = 2 if "os._exit" in slip else 1  # With 2, the process dies with other matches open.
    matches = host(source, rounds=rounds, move_time=0.4, time_bank=0)
    assert len(matches) == 4 * rounds
    for match in matches:
        (fault,) = match["faults"]
        assert (fault["hole"], fault["kind"]) == (1, kind)
        assert fault["detail"].startswith(detail)
        assert match["holes"][1]["moves"][fault["move"]]["action"] == "draw"


def test_each_wrong_answer_is_one_fault_and_altering_the_view_changes_nothing(host):
    act = """
    if view.hole == 1 and view.turn < 3 and view.phase in ("turn", "drawn"):
        match 2 * view.turn + bool(view.drawn):
            case 0: return None
            case 1: return Swap(9)
            case 2: return "draw"
            case 3: view.grid[0] = None
            case 4: view._data = bytes(len(view._data)); view._menu = None; return Draw()
            case 5: 1 / 0
    """
    matches = host(bot_source(act), max_faults=9)
    assert len(matches) == 4
    for match in matches:
        assert [
            (fault["kind"], fault["detail"].partition(";")[0]) for fault in match["faults"]
        ] == [
            ("illegal", "act returned None, which is not an Action"),
            ("illegal", "swap 9 is not legal here"),
            ("illegal", "act returned 'draw', which is not an Action"),
            ("error", "TypeError: 'tuple' object does not support item assignment"),
            ("error", "ZeroDivisionError: division by zero"),
        ]


def test_endless_printing_of_anything_is_capped_and_harms_nobody(here, host):
    top = r"""
    import threading
    print("first")
    def shout():
        while True: os.write(1, b"\xff\xfe\x1b[2J\x1b]0;title\x07[/red]\n" * 1000)
    threading.Thread(target=shout, daemon=True).start()
    """
    matches = host(bot_source(top=top))
    assert (len(matches), faults_in(matches)) == (4, [])
    shown = here.read("logs", "mine")
    assert "Output:\nfirst\n" in shown and r"\xff\xfe\x1b[2J\x1b]0;title\x07[/red]" in shown
    assert "\x1b" not in shown and "bytes left out" in shown and len(shown) < 200_000


def test_a_bot_killed_between_moves_is_caught_up_and_charged_once(here):
    pid = repr(str(here.path / "pid"))
    methods = """
    holes = 0
    def on_event(self, event):
        self.holes += isinstance(event, events.HoleStarted)
    """
    top = f"Path({pid}).write_text(str(os.getpid()))"
    here.write("mine.py", bot_source("assert self.holes == view.hole + 1", top, methods))
    kill = f"if {ONCE_A_MATCH}: os.kill(int(Path({pid}).read_text()), 9)"
    here.write("killer.py", bot_source(kill))
    (fault,) = faults_in([here.json("match", "mine.py", "killer.py")])
    assert (fault["bot"], fault["detail"]) == ("mine", "the process was killed by SIGKILL")


def test_a_bot_killed_as_it_starts_is_started_again(here, host):
    top = f"""
    if not (once := Path({str(here.path / "once")!r})).exists():
        once.touch()
        os.kill(os.getpid(), 9)
    """
    matches = host(bot_source(top=top))
    assert (len(matches), faults_in(matches)) == (4, [])


@pytest.mark.parametrize(
    "source, reason",
    [
        ("import time; time.sleep(600)", "it did not connect within the start time of 4 s"),
        ("import os; os.abort()", "the process was killed by SIGABRT before it connected"),
    ],
)
def test_a_bot_that_cannot_start_is_withdrawn_and_the_rest_go_on(here, host, source, reason):
    assert host(source, start_time=4) == []
    assert f"mine is withdrawn: it could not start: {reason}" in here.shown


def test_ten_seconds_of_imports_are_no_fault(here):
    here.write("mine.py", bot_source(top="time.sleep(10)"))
    assert here.json("match", "mine.py", "--holes", 1)["faults"] == []


@pytest.mark.main_path
def test_three_faults_forfeit_a_match_and_five_forfeits_in_a_row_withdraw_the_bot(here, host):
    matches = host(bot_source("raise RuntimeError('no')"), rounds=4)
    rows = by_name(here.json("standings"))
    assert [rows["mine"][key] for key in ("withdrawn", "faults", "elo")] == [True, 15, None]
    assert (len(matches), rows["greedy"]["matches"], rows["random"]["matches"]) == (5, 8, 8)
    for match in matches:
        seat = match["seats"].index("mine")
        assert (match["forfeits"], match["places"][seat], len(match["holes"])) == ([seat], 2, 2)


@pytest.mark.parametrize(
    "greed",
    [
        "hoard = [b'x' * 10**7 for _ in range(40)]; time.sleep(600)",
        "subprocess.run([sys.executable, '-c', 'import time; x = [0] * 7**9; time.sleep(600)'])",
    ],
    ids=["itself", "by a child"],
)
def test_a_bot_that_takes_too_much_memory_is_stopped(host, greed):
    source = bot_source(f"if {ONCE_A_MATCH} and view.seat == 0:\n    {greed}", "import subprocess")
    details = [fault["detail"] for fault in faults_in(host(source, memory_limit=150, move_time=60))]
    assert details == ["the process was killed for going over the memory_limit of 150 MiB"] * 2


@pytest.mark.parametrize(
    "manner, kind, detail",
    [
        ("stops reading", "timeout", "and then it was killed"),
        ("answers twice", "crash", "an answer was repeated"),
        ("answers another's request", "crash", "for no open request"),
        ("oversized", "crash", "a message over the limit of 1 MiB"),
        ("malformed", "crash", "a message could not be decoded"),
        ("hangs up at once", "crash", "the connection ended: the bot closed it"),
    ],
)
def test_a_raw_client_that_misbehaves_forfeits(host, manner, kind, detail):
    entry = f"command = {json.dumps([sys.executable, 'mine.py', manner])}"
    matches = host((ROOT / "tests/data/unruly.py").read_text(), entry, max_faults=1, move_time=0.3)
    assert len(matches) == 4
    for match in matches:
        (fault,) = match["faults"]
        assert fault["kind"] == kind and detail in fault["detail"]


def test_a_raw_client_cannot_take_another_seat_or_its_own_twice(here, host):
    entry = f"command = {json.dumps([sys.executable, 'mine.py', 'tries tokens'])}"
    matches = host((ROOT / "tests/data/unruly.py").read_text(), entry)
    assert (len(matches), faults_in(matches)) == (4, [])
    assert log_of(here)["output"] == "UNAUTHENTICATED ALREADY_EXISTS\n" * 4


@pytest.mark.parametrize(
    "source, rounds, reason",
    [
        (bot_source("1 / 0"), 1_000_000, "forfeited 5 matches in a row (error: ZeroDivisionError"),
        (bot_source("os._exit(1)"), 1, "every bot forfeited every match"),
        ("import os; os._exit(7)", 50, "the process exited with code 7 before it connected"),
    ],
    ids=["raising", "dying", "not starting"],
)
def test_when_every_bot_fails_the_run_ends_says_why_and_exits_1(here, source, rounds, reason):
    here.write("bad.py", source)
    done = here.run("run", "bad.py", "bad.py", "--rounds", rounds, code=1)
    assert reason in done.stdout + done.stderr and "See why: " in done.stderr


@pytest.mark.main_path
def test_logs_group_faults_with_the_traceback_the_position_and_the_match(here):
    act = f"""
    if {ONCE_A_MATCH}:
        print("hello")
        {{}}[str(view.top_discard)]
    while view.hole == 2 and view.turn == 0 and view.drawn and view.seat == 0:
        time.sleep(600)
    """
    file = here.write("mine.py", bot_source(act))
    flags = "--rounds", 2, "--holes", 3, "--move-time", 0.2
    assert "logs mine" in here.run("run", "mine.py", "greedy", *flags).stdout
    shown = here.read("logs", "mine.py")
    assert "4 x error: KeyError" in shown and f'File "{file}", line 9, in act' in shown
    assert "2 x timeout: " in shown and f'File "{file}", line 11 in act' in shown
    assert "hole 2" in shown and 'phase "turn"' in shown and "greedy (seat " in shown
    assert "_client.py" not in shown.partition("Output:")[0] and "\nhello" in shown
    match = log_of(here)["faults"][0]["match"]
    assert f" replay {match}" in shown and "Fault by mine, error" in here.read("replay", match[:6])


def test_a_slow_move_that_keeps_the_interpreter_lock_is_charged_to_its_own_match(here):
    act = f"""
    if view.hole == 5 and view.turn == 0 and view.phase == "turn" and next(COUNT) == 3:
        if first_to({str(here.path / "slow")!r}):
            ctypes.PyDLL(None).usleep(700_000)
    """
    top = f"import ctypes, itertools\nCOUNT = itertools.count(){FIRST_TO}"
    here.write("mine.py", bot_source(act, top))
    clock = "--move-time", 0.3, "--time-bank", 0
    here.run("run", "mine.py", "random", "--rounds", 40 * MOST_JOBS, *clock)
    faults = [(m["holes"][f["hole"]], f) for m in here.export() for f in m["faults"]]
    assert [(fault["hole"], fault["kind"]) for _, fault in faults] == [(5, "timeout")]
    for hole, fault in faults:
        earlier = [move for move in hole["moves"][: fault["move"]] if move["seat"] == fault["seat"]]
        assert [move["action"][:4] for move in earlier] == ["flip", "flip"]


def test_a_bot_that_fails_while_others_are_still_starting_is_not_lost_in_silence(here):
    marks = [f"Path({str(here.path / name)!r})" for name in ("started", "failed")]
    top = f"""
    if {marks[0]}.exists():
        {marks[1]}.touch()
        raise RuntimeError("not twice")
    {marks[0]}.touch()
    import threading
    threading.Timer(1, os._exit, [1]).start()
    """
    here.write("once.py", bot_source(top=top))
    here.write(
        "slow.py",
        bot_source(top=f"while not {marks[1]}.exists(): time.sleep(0.05)\ntime.sleep(0.3)"),
    )
    terms = "--rounds", 1, "--holes", 1, "--skip-broken"
    report = here.json("run", "once.py", "slow.py", "greedy", *terms)
    assert (report["bots"], report["matches"]) == (["slow", "greedy"], 2), report
    assert "not twice" in report["skipped"][0]
