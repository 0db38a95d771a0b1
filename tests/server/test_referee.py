"""The referee on a real socket, against clients that use nothing but the protocol."""

import asyncio
import stat
from contextlib import asynccontextmanager, suppress

import anyio
import grpc
import pytest

from ninehole import Rules
from ninehole.rules.dealing import Deal
from ninehole.rules.options import for_seats
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import FaultCause, Limits, MatchSpec
from ninehole_server.referee import sockets
from ninehole_server.referee.list_limit import ListLimit
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee
from ninehole_server.referee.service import listen

pytestmark = pytest.mark.anyio
CRASH = FaultCause("crash", "gone")


class Client:
    def __init__(self, channel):
        self.call = channel.stream_stream(
            "/ninehole.v1.RefereeService/Play", response_deserializer=pb.PlayResponse.FromString
        )(timeout=60)
        self.heard = []

    async def send(self, **message):
        await self.call.write(pb.PlayRequest(**message).SerializeToString())

    async def read(self):
        self.heard.append(await self.call.read())
        return self.heard[-1]

    async def answer(self, requests):
        actions = [legal[:4] for legal in requests.legal_actions]
        await self.send(answers=pb.Answers(ids=requests.ids, actions=actions))

    async def play(self, matches):
        while matches:
            message = await self.read()
            matches -= len(message.ends)
            if message.requests.ids:
                await self.answer(message.requests)


class Club:
    """Two players, `a` and `b`, and the means to seat them."""

    def __init__(self, move_time, time_bank, cores):
        self.referee = Referee(for_seats(Rules(holes=1), 2), Limits(move_time, time_bank), cores)
        self.joined = {name: anyio.Event() for name in "ab"}
        self.troubled = {name: anyio.Event() for name in "ab"}
        self.players = {name: self.player(name, move_time) for name in "ab"}
        self.tokens, self.trouble, self.records = {}, {}, self.referee.finished

    def player(self, name, move_time):
        def on_disconnect(why):
            self.trouble[name] = why
            self.troubled[name].set()

        return Player(move_time, lambda: self.joined[name].set(), on_disconnect)

    async def join(self, name, **options):
        self.joined[name], self.troubled[name] = anyio.Event(), anyio.Event()
        self.tokens[name] = self.referee.register(self.players[name])
        client = Client(self.channel)
        await client.send(join=pb.Join(token=self.tokens[name], max_tables=8, **options))
        await self.joined[name].wait()
        return client

    def open_tables(self, count):
        """With `a` to move first."""
        for round in range(count):
            deal = Deal.of(b"secret", 0, round, "ab")
            spec = MatchSpec.of(deal, deal.seating(0).index("a"))
            self.referee.open_table(spec, list(self.players.values()))
        self.referee.dispatch()

    async def restart(self, client):
        client.call.cancel()
        await self.troubled["a"].wait()
        self.players["a"].charge(CRASH)
        return await self.join("a")

    async def play_out(self, clients, matches):
        async with anyio.create_task_group() as tasks:
            for client in clients:
                tasks.start_soon(client.play, matches)
        return [(r.key.round, f.seat, f.move, f.cause.kind) for r in self.records for f in r.faults]


@asynccontextmanager
async def open_club(folder, move_time=30.0, time_bank=0.0, cores=2):
    club = Club(move_time, time_bank, cores)
    before = asyncio.all_tasks()
    async with (
        listen(club.referee, folder) as club.target,
        grpc.aio.insecure_channel(club.target, [("grpc.enable_http_proxy", 0)]) as club.channel,
        anyio.create_task_group() as tasks,
    ):
        tasks.start_soon(club.referee.run)
        yield club
        tasks.cancel_scope.cancel()
    # gRPC's client has tasks of its own, whose last events would trouble the next test's loop.
    if left := asyncio.all_tasks() - before:
        await asyncio.wait(left, timeout=1)


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("r")


async def test_one_stream_carries_many_tables_and_a_client_needs_no_rules_engine(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(5)
        assert await club.play_out([a, b], 5) == []
    assert (len(a.heard[0].starts), len(a.heard[0].requests.ids)) == (5, 5)
    ends = [tuple(end.totals) for message in a.heard for end in message.ends]
    assert sorted(ends) == sorted(record.totals for record in club.records)


async def test_a_bot_is_sent_its_own_seed_and_no_key(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(1)
        await club.play_out([a, b], 1)
    sent, match_key = b"".join(m.SerializeToString() for m in a.heard), club.records[0].key
    deal = Deal.of(b"secret", 0, 0, "ab")
    assert deal.rng_seed("a", match_key.rotation) in sent
    private = [
        b"secret",
        deal.key,
        deal.rng_seed("b", match_key.rotation),
        match_key.deal_id.encode(),
    ]
    assert not any(value in sent for value in private)


async def test_no_stream_outlives_its_server(folder, monkeypatch):
    monkeypatch.setattr(sockets, "_CLOSING_TIME", 60)
    began, ended = anyio.Event(), anyio.Event()

    async def slow_to_end(context):
        began.set()
        with suppress(asyncio.CancelledError):
            await anyio.sleep_forever()
        for _ in range(10_000):
            await asyncio.sleep(0)
        ended.set()

    handler = sockets.Handler(pb, "RefereeService", "Play", slow_to_end)
    async with sockets.serve_locally([handler], folder / "socket") as target:
        client = Client(channel := grpc.aio.insecure_channel(target))
        await began.wait()
    assert ended.is_set()
    await client.call.code()
    await channel.close()


async def test_it_listens_on_a_local_socket_or_else_on_loopback(folder):
    async with open_club(folder) as club:
        assert stat.S_ISSOCK((folder / "referee").stat().st_mode)
    async with open_club(folder / ("long" * 30)) as club:
        assert club.target.startswith("127.0.0.1:")
        await club.join("a")


async def test_a_seat_joins_only_by_its_own_token_and_only_once(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        for first, code in [
            ({"join": pb.Join(token="guess")}, grpc.StatusCode.UNAUTHENTICATED),
            ({"join": pb.Join(token=club.tokens["a"])}, grpc.StatusCode.ALREADY_EXISTS),
            ({"answers": pb.Answers()}, grpc.StatusCode.INVALID_ARGUMENT),
        ]:
            stranger = Client(club.channel)
            await stranger.send(**first)
            assert await stranger.call.code() == code
        club.open_tables(1)
        assert await club.play_out([a, b], 1) == []


@pytest.mark.parametrize("action", [b"\x04\x00\x00\x00", b"\x01\x09\x00\x00", b"\xff", b""])
async def test_the_referee_checks_every_action_itself(folder, action):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(1)
        await a.send(answers=pb.Answers(ids=(await a.read()).requests.ids, actions=[action]))
        assert await club.play_out([a, b], 1) == [(0, 0, 0, "illegal")]


@pytest.mark.parametrize(
    "data, detail",
    [
        (pb.PlayRequest(answers=pb.Answers(ids=[2], actions=[b""])), "out of order"),
        (pb.PlayRequest(answers=pb.Answers(ids=[1, 1], actions=[b""] * 2)), "repeated"),
        (pb.PlayRequest(answers=pb.Answers(ids=[1])), "differ in number"),
        (pb.PlayRequest(join=pb.Join()), "joins only once"),
        (b"\xff\xff\xff", "could not be decoded"),
    ],
)
async def test_a_client_that_breaks_the_protocol_is_told_why_and_cut_off(folder, data, detail):
    async with open_club(folder) as club:
        a, _ = await club.join("a"), await club.join("b")
        club.open_tables(2)
        await a.read()
        await a.call.write(data if isinstance(data, bytes) else data.SerializeToString())
        assert await a.call.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert detail in await a.call.details()
        assert detail in club.trouble["a"].detail


async def test_a_late_answer_is_dropped_and_the_requests_behind_it_are_not_charged(folder):
    async with open_club(folder, move_time=0.5) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(3)
        requests = (await a.read()).requests
        await club.referee.clock.sleep(0.7)  # The bot is thinking.
        await a.send(answers=pb.Answers(ids=requests.ids, actions=[b"\x01\x05\x00\x00"] * 3))
        assert await club.play_out([a, b], 3) == [(0, 0, 0, "timeout")]
    first_moves = {record.key.round: record.moves[1] for record in club.records}
    assert first_moves == {0: 0, 1: 5, 2: 5}


async def test_the_time_bank_pays_for_a_slow_move_once_in_each_match(folder):
    async with open_club(folder, move_time=0.4, time_bank=0.7) as club:
        a, b = await club.join("a"), await club.join("b")
        for _ in range(2):
            club.open_tables(1)
            for _ in range(2):
                requests = (await a.read()).requests
                await club.referee.clock.sleep(0.8)
                await a.answer(requests)
            faults = await club.play_out([a, b], 1)
    assert faults == [(0, 0, 1, "timeout")] * 2


async def test_time_queued_behind_other_tables_is_not_charged(folder):
    async with open_club(folder, move_time=0.5) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(6)
        requests = (await a.read()).requests
        for id, legal in zip(requests.ids, requests.legal_actions, strict=True):
            await club.referee.clock.sleep(0.15)
            await a.answer(pb.Requests(ids=[id], legal_actions=[legal]))
        assert await club.play_out([a, b], 6) == []


async def test_after_a_crash_the_request_that_fails_again_is_charged_once(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(3)
        await a.read()
        a = await club.restart(a)
        await a.answer((await a.read()).requests)
        assert len((await a.read()).requests.ids) == 1
        a = await club.restart(a)
        assert await club.play_out([a, b], 3) == [(1, 0, 0, "crash")]
    first_events = [e for m in a.heard for e in m.requests.events if e.startswith(b"\x01")]
    assert len(first_events) == 3  # Each table was caught up from its start.


async def test_after_a_crash_that_does_not_happen_again_the_oldest_request_is_charged(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(3)
        await a.read()
        assert await club.play_out([await club.restart(a), b], 3) == [(0, 0, 0, "crash")]


async def test_a_second_crash_after_the_rival_is_withdrawn_leaves_the_bot_able_to_play_on(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(3)
        await a.read()
        a = await club.restart(a)
        await a.read()
        club.referee.abandon_tables(club.players["b"])
        a = await club.restart(a)
        club.referee.dispatch()
        club.open_tables(1)
        assert await club.play_out([a, b], 1) == [] and len(club.records) == 1


async def test_a_crash_between_moves_is_charged_to_the_next_one(folder):
    async with open_club(folder) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(1)
        for _ in range(2):
            await a.answer((await a.read()).requests)
        waiting = (await b.read()).requests
        a = await club.restart(a)
        await b.answer(waiting)
        assert await club.play_out([a, b], 1) == [(0, 0, 4, "crash")]


async def test_no_more_bots_think_at_once_than_there_are_cores(folder):
    async with open_club(folder, cores=1) as club:
        a, b = await club.join("a"), await club.join("b")
        club.open_tables(2)
        await a.answer((await a.read()).requests)
        second_flips = (await a.read()).requests
        club.referee.receive(
            club.players["a"],
            pb.Answers(ids=second_flips.ids[:1], actions=[second_flips.legal_actions[0][:4]]),
        )
        assert club.players["b"].has_work and not club.players["b"].awaiting_answer
        await a.send(answers=pb.Answers(ids=second_flips.ids[1:], actions=[b"\x01\x01\x00\x00"]))
        assert await club.play_out([a, b], 2) == []


async def test_a_late_list_is_asked_again_singly_and_only_its_slow_move_is_charged(folder):
    async with open_club(folder, move_time=0.5) as club:
        a, b = await club.join("a", answers_together=True), await club.join("b")
        club.open_tables(3)
        first = (await a.read()).requests
        await club.referee.clock.sleep(0.7)
        await a.answer(first)
        for table, view in zip(first.tables, first.views, strict=True):
            again = (await a.read()).requests
            assert (again.tables, again.views, again.events) == ([table], [view], [b""])
            if table == first.tables[1]:
                await club.referee.clock.sleep(0.7)
            await a.answer(again)
        assert await club.play_out([a, b], 3) == [(1, 0, 0, "timeout")]


async def test_a_late_list_keeps_its_failures_and_makes_the_next_lists_short(folder):
    async with open_club(folder, move_time=0.3) as club:
        a, b = await club.join("a", answers_together=True), await club.join("b")
        club.open_tables(8)
        first = (await a.read()).requests
        await club.referee.clock.sleep(0.4)
        actions = [b"", *(legal[:4] for legal in first.legal_actions[1:])]
        failure = pb.Failure(id=first.ids[0], kind=pb.FAILURE_KIND_ERROR)
        await a.send(answers=pb.Answers(ids=first.ids, actions=actions, failures=[failure]))
        assert await club.play_out([a, b], 8) == [(0, 0, 0, "error")]
        lengths = [len(message.requests.ids) for message in a.heard[:100]]
        assert lengths[:8] == [8] + [1] * 7 and max(lengths[8:]) == 2


def test_lists_grow_again_after_a_hundred_on_time_for_each_move_time_that_was_taken():
    limit = ListLimit()
    limit.note_late(length=3, move_times=2.0)
    lengths = []
    for _ in range(220):
        limit.note_on_time()
        lengths.append(limit.most)
    assert lengths[:202] == [1] * 200 + [2, 4] and lengths[-1] == 1024


async def test_a_bot_that_hangs_on_a_whole_list_is_cut_off(folder):
    async with open_club(folder, move_time=0.05) as club:
        a, _ = await club.join("a", answers_together=True), await club.join("b")
        club.open_tables(3)
        await a.read()
        assert await a.call.code() == grpc.StatusCode.ABORTED
        assert club.trouble["a"].kind == "timeout"
