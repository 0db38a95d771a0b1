"""Textual's pilot drives the screens, against real hosts."""

import re
import time
from dataclasses import replace

import pytest
from rich.cells import cell_len

from games import Game
from ninehole import Rules, _wire
from ninehole.rules.presets import PRESETS
from ninehole.v1 import spectator_pb2 as pb
from ninehole_server.config.flags import Flags
from ninehole_server.judge.costs import mistakes_in
from ninehole_server.judge.values import usual_judge
from ninehole_server.plans.practice import plan_play
from ninehole_server.replay.replay import Replay
from ninehole_server.spectate import addresses, connection
from ninehole_server.spectate.client import SpectatorClient
from ninehole_server.terminal.apps.play import PlayScreen
from ninehole_server.terminal.apps.replay import ReplayScreen
from ninehole_server.terminal.apps.watch import WatchScreen
from ninehole_server.terminal.board.renderer import BoardRenderer, shortened
from ninehole_server.terminal.live.spectator_view import spectator_lines
from ninehole_server.terminal.play.human_match import HumanMatch
from ninehole_server.terminal.play.typed_moves import Refused, read_move
from ninehole_server.terminal.remarks import Remarks
from stocking import plan_for, played, stock
from support import bot_source

pytestmark = pytest.mark.forked_bots

NAMES = ["[/x]", "ann", "bob", "a very long name indeed", "é", "zed"]


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(pilot, holds):
    deadline = time.monotonic() + 90  # An app's event loop would swallow pytest's own timeout.
    while not holds():
        assert time.monotonic() < deadline, shown(pilot.app)
        await pilot.pause(0.02)
    await pilot.pause()


def replay_of(preset="six", seats=2, holes=2):
    plan = plan_for(NAMES[:seats], seats, Rules.preset(preset, holes=holes))
    record = played(plan, NAMES[:seats])
    return plan, record, Replay.of(record, plan.rules)


@pytest.mark.anyio
async def test_replay_jumps_from_mistake_to_mistake_and_shows_their_costs():
    plan, record, replay = replay_of()
    mistakes = mistakes_in(usual_judge(plan.rules, plan.seats), plan.rules, record)
    first, second, *_ = (mistake for mistake in mistakes if mistake.cost >= 0.5)
    app = ReplayScreen("Title", replay, 0, "all", Remarks(record, "champion", mistakes))
    async with app.run_test(size=(80, 24)) as pilot:
        for key, mistake in ("m", first), ("m", second), ("M", first):
            await pilot.press(key)
            assert f"Hole {mistake.hole + 1}, move {mistake.move}." in shown(app)
            assert f"Cost {mistake.cost:.1f}: {mistake.kind}" in shown(app)
        assert "There is more" not in shown(app)
        await pilot.press("c")
        assert "Cost" not in shown(app)


@pytest.mark.anyio
async def test_replay_steps_by_move_and_hole_as_a_seat_saw_it_or_with_all_shown():
    _, record, replay = replay_of()
    app = ReplayScreen("Title", replay, 0, "all", Remarks(record))
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("right", "right", "right", "left")
        assert "Hole 1, move 1." in shown(app) and "[/x]" in shown(app)
        assert len(re.findall(r"\(\w.\)", shown(app))) == 10 and re.search(r"\[\w.\]", shown(app))
        await pilot.press("v")
        assert f"As {replay.names[0]} saw it" in shown(app) and not re.search(
            r"\(\w.\)", shown(app)
        )
        await pilot.press("n")
        assert "Hole 2: " in shown(app)
        await pilot.press("p")
        assert app.at == 0
        await pilot.press(*"+++++", "space")
        await until(pilot, lambda: app.at > 2)
        await pilot.press("end")
        assert re.search(
            rf"ann( +-?\d+){{2}} +{record.totals[replay.names.index('ann')]}\b", shown(app)
        )
        await pilot.resize_terminal(30, 8)
        await until(pilot, lambda: "PgDn" in shown(app))
        await pilot.press("pagedown")
        await until(pilot, lambda: "Title" not in shown(app))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_replay_shows_a_seat_what_its_view_held_and_the_public_no_more(preset):
    _, _, replay = replay_of(preset, seats=3)
    hands_after_a_draw = set()
    for at, frame in enumerate(replay.frames):
        if not frame.hole.scores:
            own, public = replay.board(at, frame.hole.seat), replay.board(at, "public")
            view = frame.hole.view()
            assert (tuple(map(tuple, own.grids)), own.hand if own.holding else None) == (
                view.grids,
                view.drawn,
            )
            everyone = [[len(seats) == 3 for seats in grid] for grid in view.known_by]
            assert [[card is not None for card in grid] for grid in public.grids] == everyone
            if view.phase == "drawn":
                hands_after_a_draw.add(public.hand)
    assert hands_after_a_draw == {None}


@pytest.mark.parametrize("preset", ["six", "nine", "cambio"])
def test_the_watch_screen_fits_80_by_24_with_six_seats_and_needs_no_unicode(preset):
    plan, record, _ = replay_of(preset, seats=6, holes=18)
    client, match_key = SpectatorClient(), record.key
    client.receive(
        pb.WatchResponse(
            billing=pb.Billing(title="T", rules=_wire.encode_rules(plan.rules)),
            standings=[pb.StandingsRow(name=f"bot{n}", rank=n, elo=1500) for n in range(40)],
            notices=["\x1b[2J"] * 30,
            footage=pb.Footage(
                id="m", bots=match_key.seats, key=match_key.deal_key, moves=record.moves, over=True
            ),
        )
    )
    assert {frame.hole.number for frame in client.replay.frames} == set(range(18))
    for at in range(0, len(client.replay.frames), 37):
        client.at = at
        lines = spectator_lines(client, BoardRenderer(80, plain=True), 23)
        text = "".join(line.plain for line in lines)
        assert len(lines) <= 23 and max(line.cell_len for line in lines) <= 80
        assert text.replace("é", "").isascii() and "\x1b" not in text and "A sample" in text


def finished_knockout(bots, name):
    """Its stages, in which the first of each tie has won."""
    places = 1 << (bots - 1).bit_length()
    left, stages = [name.format(n) if n < bots else "" for n in range(places)], []
    titles = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}
    while len(left) > 1:
        half = len(left) // 2
        ties = [
            pb.Tie(bots=pair, wins=[12, 8], points=[0, 0], winner=pair[0], decided_by="matches")
            for pair in zip(left[:half], left[half:], strict=True)
        ]
        stages.append(pb.Stage(title=titles.get(len(left), f"Last {len(left)}"), ties=ties))
        left = left[:half]
    return stages


@pytest.mark.parametrize("name", ["b{}", "a very long name indeed {}", "高橋さんのボット{}"])
@pytest.mark.parametrize("bots", [2, 5, 8, 16, 64])
@pytest.mark.parametrize("preset", ["six", "nine"])
def test_a_rooms_last_screen_has_the_bracket_and_the_winner(preset, bots, name):
    plan, record, _ = replay_of(preset, holes=1)
    client, key, stages = SpectatorClient(), record.key, finished_knockout(bots, name)
    rules = _wire.encode_rules(plan.rules)
    client.receive(
        pb.WatchResponse(
            billing=pb.Billing(title="Cup", rules=rules, format="knockout", pace=1),
            footage=pb.Footage(id="m", bots=key.seats, key=key.deal_key, moves=record.moves),
            stages=stages,
            ending="finished",
        )
    )

    def screen():  # At 100x34, less the keys and a host's spare line.
        return spectator_lines(client, BoardRenderer(100, plain=False), 32)

    assert "wins" not in screen()[1].plain
    client.at = len(client.replay.frames) - 1
    lines = screen()
    assert len(lines) <= 32 and max(line.cell_len for line in lines) <= 100
    assert lines[1].plain.strip() == f"{name.format(0)} wins the tournament."
    (headings,) = (line.plain for line in lines if "Final" in line.plain)
    assert re.split(" {2,}| (?=[A-Z])", headings.strip()) == [each.title for each in stages[-4:]]
    corners = [cell_len(line.plain.partition("┘")[0]) for line in lines if "┘" in line.plain]
    assert corners.count(min(corners)) == len(stages[-4:][0].ties)


def test_cards_grow_with_the_terminal():
    board = replay_of("six", seats=2)[2].board(0, 0)
    sizes = [(80, 7), (80, 10), (80, 12), (200, 40)]
    drawn = [BoardRenderer(width, plain=True).table(board, room) for width, room in sizes]
    assert list(map(len, drawn)) == [6, 8, 12, 16]
    assert all(line.cell_len <= 80 for lines in drawn[:3] for line in lines)


def test_cards_in_a_sentence_look_as_they_do_on_the_table_and_names_stay():
    words = BoardRenderer(80, plain=False).words("AS takes TD, as KH 2 did", ["AS", "KH 2"])
    assert words == "AS takes T♦, as KH 2 did"


def test_six_grids_fit_abreast_with_a_persons_slots_numbered():
    board = replace(replay_of("nine", seats=6)[2].board(0, 0), numbered=True)
    lines = BoardRenderer(80, plain=True).table(board)
    assert (len(lines), lines[3].plain[:18]) == (5, "6: .. 7: .. 8: .. ")
    assert max(line.cell_len for line in lines) <= 80


@pytest.mark.parametrize("text, line", [("a fault", "a fault "), ("a long fault", "a lon...")])
def test_a_line_that_is_cut_says_so(text, line):
    assert shortened(text, 8).plain == line


def test_a_cancelled_line_is_dimmed():
    board = replay_of()[2].board(0, "all")
    vars(board)["grids"] = [Game("9S 3S 4S 9H 5S 6S", opening_cards=5).open().view.grids[0]] * 2
    row = BoardRenderer(80, plain=True).table(board)[1]
    assert {row.plain[span.start : span.end] for span in row.spans if "dim" in span.style} == {"9S"}


@pytest.mark.anyio
@pytest.mark.main_path
async def test_watch_follows_a_slow_match_as_it_is_played(here):
    here.write("slow.py", bot_source("if view.turn == 1: time.sleep(600)"))
    flags = "--move-time", 600, "--rounds", 1
    with here.fork("run", "slow.py", "greedy", *flags) as host:
        try:
            host.stdout.readline()
            ((target, token),) = addresses.running_hosts(here.path / "ninehole.db").values()
            client = SpectatorClient(follow="slow")
            with _wire.local_channel(target) as channel:
                app = WatchScreen(client, connection.responses(channel, token, client.request))
                async with app.run_test(size=(80, 24)) as pilot:
                    await pilot.press(*"++++")
                    await until(pilot, lambda: client.at > 0 and "Live." in shown(app))
                    assert "slow" in client.replay.names and "Following slow" in shown(app)
                    await pilot.press("space")
                    at = client.at
                    await pilot.press("left")
                    assert (client.at, "Paused" in shown(app)) == (at - 1, True)
                    await pilot.press("f")
                    assert client.follow != "slow"
                    host.terminate()
                    await until(pilot, lambda: "/2 stopped" in shown(app))
        finally:
            host.terminate()


def test_a_spectator_who_stops_reading_is_skipped_ahead_and_the_log_names_the_bots(here):
    with here.fork("run", "random", "greedy", "--rounds", 10**6, "--holes", 1) as host:
        try:
            host.stdout.readline()
            ((target, token),) = addresses.running_hosts(here.path / "ninehole.db").values()
            with _wire.local_channel(target) as channel, here.fork("watch", "--log") as watcher:
                responses = connection.responses(channel, token, pb.WatchRequest)
                saved = next(responses).saved
                next(line for line in host.stdout if line.startswith(f"{saved + 2100}/"))
                later = next(responses)
                assert later.skipped + len(later.results) == later.saved - saved and later.skipped
                for pattern in (
                    r"  (greedy|random) +flips ",
                    r"result: \w+ -?\d+, \w+ ",
                ):
                    next(line for line in watcher.stdout if re.match(pattern, line))
                host.terminate()
                assert watcher.communicate()[0].endswith("The tournament has stopped.\n")
        finally:
            host.terminate()
            host.communicate()


def test_with_nothing_running_watch_says_so_and_offers_replays(here):
    done = here.run("watch", "--wait", 0.3)
    assert done.stderr == "Waiting up to 0.3 s for a host to start in ninehole.db.\n"
    assert done.stdout.startswith("No tournament is running") and not any(here.path.iterdir())
    plan, record, _ = replay_of()
    stock(here.path / "ninehole.db", plan, [record])
    assert f" replay {record.key.match_id}" in here.read("watch", "--wait", 0)
    seen = here.read("replay", "--seat", "[/x]", "--hole", 2)
    assert "Hole 2 of 2" in seen and "Hole 1 of" not in seen


def test_a_paced_run_plays_one_table_at_a_time_and_tells_every_move(here):
    flags = "--format", "knockout", "--set", "holes=1", "--rounds", 1, "--seed", 1
    shown = here.read("run", "greedy", "counter", "--pace", 0.08, *flags)
    told = re.findall(
        r"^Match (\w+): (.*?)^result: [^\n]*match \1", shown, re.DOTALL | re.MULTILINE
    )
    matches = {match["id"]: match["holes"][0]["moves"] for match in here.export()}
    assert len(told) == len(matches) >= 2
    for match, lines in told:
        first_words = (move["action"].split()[0] for move in matches[match])
        turns = [word for word in first_words if word in ("draw", "take")]
        assert re.findall(r"  (draw|take)s ", lines) == turns
    assert shown.rindex("result: ") < shown.index("stage:  Final: ") < shown.index("winner: ")


@pytest.mark.anyio
async def test_a_person_plays_a_whole_game_with_no_clock(here):
    settings = {"seed": 1, "move_time": 0.5, "time_bank": 0}
    flags = Flags(
        database=here.path / "db", settings=settings, preset="cambio", options={"holes": 2}
    )
    plan = plan_play(["greedy", "counter"], flags)
    with HumanMatch(plan, flags.database, usual_judge(plan.rules, 3)) as human_match:
        app = PlayScreen("Golf", human_match.channel)
        async with app.run_test(size=(80, 24)) as pilot:
            await until(pilot, lambda: not app.waiting)
            assert "draw (d), take (t), knock (k)" in shown(app)
            await pilot.press("x", "enter")
            assert "no card in hand yet" in shown(app)
            await pilot.pause(0.7)  # Longer than the bots' clock.
            while not app.prompt.verdict:
                if app.prompt.view:
                    await pilot.press("?", "enter")
                    assert app.hint in shown(app)
                    app.typed = re.match(r"champion would play: ([\w ]+)", app.hint)[1]
                await pilot.press("enter")
                await until(pilot, lambda: not app.waiting)
            assert app.prompt.verdict in shown(app)
            await pilot.press("enter")
    record = human_match.record
    assert (record.key.seats[0], record.faults) == ("player", ())
    assert tuple(map(sum, zip(*app.prompt.board.scores, strict=True))) == record.totals


def test_play_takes_lines_from_a_pipe_and_leaving_stores_no_match(here):
    def play(typed):
        with here.start("play", "--holes", 1, stdin=-1) as game:
            return game.communicate(typed)[0]

    assert "there is no result" in play("0\nquit\n")
    assert here.read("list") == "No tournament is stored yet.\n"
    assert "no tournament is stored yet" in here.run("standings", code=2).stderr
    shown = play("0\n0\n1\n" + "".join(f"d\n{slot}\n" for slot in range(2, 6)))
    assert "That card is already face up." in shown and re.search(r"replay \w{10}", shown)
    assert "player gives away" in shown
    assert [row["matches"] for row in here.json("list")["tournaments"]] == [1]
    play("quit\n")
    assert "as in --tournament 2\n" in here.run("standings", code=2).stderr


@pytest.mark.parametrize(
    "preset, moves, typed, why",
    [
        ("six-strict", "flip 0", "1", "must share a column"),
        ("six", "flip 0", "flip 6", "The slots are 0 to 5"),
        ("six", "flip 0", "flip", "Write it as: flip SLOT"),
        ("six", "flip 0", "fold", "is no move"),
        ("six", "flip 0, flip 1, flip 0, flip 1", "k", "no knock"),
        ("six", "flip 0, flip 1, flip 0, flip 1, take", "x", "cannot be thrown back"),
        ("cambio", "knock", "knock", "The last round has begun"),
    ],
)
def test_a_refused_move_is_explained(preset, moves, typed, why):
    view = Game(preset=preset).play(moves).view
    assert [read_move(str(action).upper(), view) for action in view.legal_actions] == [
        *view.legal_actions
    ]
    with pytest.raises(Refused, match=why):
        read_move(typed, view)
