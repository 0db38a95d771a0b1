import gc
import json
from collections import Counter
from itertools import combinations

import pytest

from ninehole.rules.dealing import Deal
from ninehole_server.config.flags import Flags
from ninehole_server.model.matches import MatchSpec
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.referee.table import Table
from ninehole_server.runner.interface import Finished, Play, Printed, Setup, event_queue
from ninehole_server.runner.output import Output
from ninehole_server.runner.runner import open_runner
from ninehole_server.util.tasks import receive_all
from support import bot_source

pytestmark = [pytest.mark.anyio, pytest.mark.forked_bots]

SPY = bot_source(
    top="import json",
    methods="""
    def on_match_start(self, info):
        self.grids = []
    def on_event(self, event):
        if isinstance(event, events.HoleStarted):
            self.grids.append(str(event.upcard))
    def on_match_end(self, result):
        print(json.dumps([os.getpid(), self.grids]))
    """,
)


async def play_specs(plan, specs, try_first=False, **runner_options):
    """The records in the order in which they came, and each bot's output."""
    heard = []
    with event_queue() as (sender, events):
        setup = Setup(plan.entrants, plan.rules, plan.limits)
        async with open_runner(setup, sender, **runner_options) as runner:
            if try_first:
                assert await runner.try_bots(plan.names, 0) == {}
            runner.send(Play(specs))
            while sum(isinstance(event, Finished) for event in heard) < len(specs):
                heard.append(await events.receive())
        heard += await receive_all(events, 0)
    printed = [event for event in heard if isinstance(event, Printed)]
    output = {name: "".join(e.text for e in printed if e.bot == name) for name in plan.names}
    return [event.record for event in heard if isinstance(event, Finished)], output


async def play(here, bots, rounds, options=None, **runner_options):
    plan = plan_tournament(bots, Flags(database=here.path / "db", options=options or {}))
    tables = combinations(plan.names, 2)
    deals = [Deal.of(b"", 0, n, table) for table in tables for n in range(rounds)]
    specs = [MatchSpec.of(deal, rotation) for deal in deals for rotation in (0, 1)]
    return await play_specs(plan, specs, **runner_options)


async def test_no_process_sees_one_deal_from_two_seats(here):
    here.write("spy.py", SPY)
    _, output = await play(here, ["spy.py", "greedy"], rounds=6)
    sightings = [(pid, *deal) for pid, deal in map(json.loads, output["spy"].splitlines())]
    assert len(sightings) == len(set(sightings)) == 12
    assert set(Counter(tuple(deal) for _, *deal in sightings).values()) == {2}


@pytest.mark.slow
async def test_a_capped_pool_gives_the_same_records(here):
    here.write("spy.py", SPY)
    bots, short = ["greedy", "random", "counter", "spy.py"], {"holes": 1}
    roomy, roomy_output = await play(here, bots, 3, short)
    capped, capped_output = await play(here, bots, 3, short, max_processes=2)
    assert set(capped) == set(roomy) and len(capped) == 36
    processes = [
        len({json.loads(line)[0] for line in output["spy"].splitlines()})
        for output in (roomy_output, capped_output)
    ]
    assert processes[0] == 2 < processes[1]


@pytest.mark.slow
async def test_a_slow_bot_keeps_to_one_table_and_a_quick_one_widens(here):
    counting = """
    def on_match_start(self, info):
        OPEN.add(self)
        print(len(OPEN))
    def on_match_end(self, result):
        OPEN.remove(self)
    """
    here.write("slow.py", bot_source("time.sleep(0.06)", "OPEN = set()", counting))
    here.write("quick.py", bot_source(top="OPEN = set()", methods=counting))
    _, output = await play(here, ["slow.py", "greedy"], 2, {"holes": 1})
    assert output["slow"].split() == ["1"] * 4
    _, output = await play(here, ["quick.py", "greedy"], 20)
    assert max(map(int, output["quick"].split())) > 1


def test_output_keeps_its_start_and_its_end():
    output = Output(kept=4)
    for chunk in (b"abc", b"defghij", b"k\xff"):
        output.write(chunk)
    assert output.text() == "abcd\n[... 4 bytes left out ...]\nijk\\xff"
    later = Output(kept=4)
    later.restore("abcd\n[... 1,000 bytes left out ...]\nijkl")
    later.write(b"mn")
    assert later.text() == "abcd\n[... 1,002 bytes left out ...]\nklmn"


async def test_a_finished_match_is_freed_at_once_and_not_left_to_the_collector(here):
    gc.collect()
    gc.disable()
    try:
        records, _ = await play(here, ["random", "greedy"], 10, {"holes": 1})
        tables = sum(type(thing) is Table for thing in gc.get_objects())
    finally:
        gc.enable()
    assert (len(records), tables) == (20, 0)


async def test_a_bot_that_keeps_dying_plays_its_matches_in_order_and_wastes_no_lives(here):
    """Its first match is sound, so it has many tables by the time that it dies."""
    act = "if view.hole == 3 and Path('doomed').exists(): print('dying'); os._exit(1)"
    doom = "def on_match_end(self, result): Path('doomed').touch()"
    here.write("mine.py", bot_source(act, methods=doom))
    flags = Flags(database=here.path / "db", options={"holes": 4}).setting(max_faults=2)
    plan = plan_tournament(["mine.py", "greedy", "random"], flags)
    deals = [Deal.of(b"", 0, n, ("mine", rival)) for n in range(3) for rival in plan.names[1:]]
    specs = [MatchSpec.of(deal, 0) for deal in deals]
    records, output = await play_specs(plan, specs, try_first=True)
    assert [record.key for record in records] == [spec.key for spec in specs]
    assert [len(record.faults) for record in records] == [0] + [2] * 5
    assert output["mine"].count("dying") <= 2 * 5 + 1  # The first death is tried again.
