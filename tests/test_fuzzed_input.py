"""Whatever a reader is given, there is a result or a clear refusal."""

import json
import struct
from contextlib import suppress
from inspect import isdatadescriptor
from operator import attrgetter
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from games import Game, random_move, tables
from ninehole import Card, IllegalMove, Rules, Simulation, Trade, View, position
from ninehole._greeting import NO_GREETING
from ninehole.rules import actions, menus
from ninehole.rules.checks import READERS
from ninehole.rules.dealing import Deal, shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.config.flags import Flags, read_options
from ninehole_server.config.schema import BotEntry, Settings
from ninehole_server.model.matches import FaultCause, Limits, MatchSpec
from ninehole_server.plans.planning import plan_tournament
from ninehole_server.referee.messages import ProtocolError, read_request
from ninehole_server.referee.player import Player
from ninehole_server.referee.referee import Referee
from ninehole_server.replay.replay import Replay
from ninehole_server.util.errors import InputError
from support import ROOT

FLAGS = Flags(database=Path("ninehole.db"))
SAMPLE = (ROOT / "tournaments/house-rules.toml").read_bytes()

# No slash or tilde, so that a path stays in the test's own folder.
words = st.text(st.characters(exclude_characters="/\\~.\b\t\n\f\r"), max_size=8) | st.sampled_from(
    ["greedy", "six", "K", "rows", "trade", "", "x" * 300, "a\0b", "*", "[", "t.toml"]
)
scalars = st.one_of(
    words.map(lambda word: json.dumps(word, ensure_ascii=False)),
    st.integers().map(str),
    st.floats().map(str),
    st.sampled_from(["true", "1", "2", "1979-05-27", "07:32:00"]),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.tuples(words, inner).map(lambda pair: f"{{{json.dumps(pair[0])} = {pair[1]}}}")
    ),
    max_leaves=4,
)


def lines(keys):
    pairs = st.dictionaries(st.sampled_from(sorted(keys)), values, max_size=2)
    return pairs.map(lambda found: "".join(f"{key} = {value}\n" for key, value in found.items()))


@st.composite
def files(draw):
    if draw(st.booleans()):
        at, cut = draw(st.integers(0, len(SAMPLE))), draw(st.integers(0, 5))
        noise = st.binary(max_size=5) | st.text("\"'[]{}=\\#,.\n", max_size=5).map(str.encode)
        return SAMPLE[:at] + draw(noise) + SAMPLE[at + cut :]
    parts = [
        "",
        "[rules]\n",
        '[[bots]]\nsample = "greedy"\n' * 2 + "[[bots]]\n",
        'sample = "random"\nname = "r"',
    ]
    which = draw(st.integers(0, 2))
    parts[which] += draw(
        lines([Settings.model_fields, ["preset", *READERS], BotEntry.model_fields][which])
    )
    parts[2] = parts[2].replace("greedy", "counter", 1)
    return "".join(parts[: 3 if which == 2 and draw(st.booleans()) else 4]).encode(
        errors="surrogatepass"
    )


@settings(max_examples=300)
@given(content=files())
def test_tournament_files(here, content):
    here.write("t.toml", content)
    try:
        plan = plan_tournament(["t.toml"], FLAGS)
    except InputError as refusal:
        assert "t.toml: " in str(refusal).splitlines()[0]
    else:
        assert 2 <= plan.seats <= len(plan.entrants)


@settings(max_examples=200)
@given(name=words, key=words, value=values | words)
def test_bots_and_options_on_a_command_line(here, name, key, value):
    for bot in (name, f"greedy:{key}={value}", f"greedy:x={value}", f"{name}@1"):
        with suppress(InputError):
            assert len(plan_tournament([bot, "random"], FLAGS).entrants) == 2
    for option in (key, "values", f"powers.{key}", "lines", "holes"):
        with suppress(InputError):
            assert read_options([f"{option}={value}"]).keys() <= READERS.keys()


@settings(max_examples=300)
@given(st.text(max_size=6) | st.text("A2TJQKXSHDC10♥ /,jokerqn", max_size=20))
def test_cards_and_grids(text):
    for read in (Card.parse, Rules().score, position):
        try:
            read(text)
        except ValueError as refusal:
            assert any(word in str(refusal) for word in ("unknown card", "no suit", "a 2x3 grid"))


@given(st.binary(max_size=6) | st.lists(st.integers(0, 10), min_size=4, max_size=4).map(bytes))
def test_action_codes(code):
    try:
        word, *fields = str(actions.decode(code)).split()
    except ValueError as refusal:
        assert "are no action" in str(refusal)
    else:
        assert actions.encode(getattr(actions, word.upper()), *map(int, fields)) == code


@given(st.from_type(object) | st.builds(actions.Swap, st.from_type(object)))
def test_whatever_a_bot_returns(answer):
    try:
        assert menus.menu(b"\4\0\0\0").find(answer) == b"\4\0\0\0"
    except IllegalMove as refusal:
        assert str(refusal).endswith(("the legal actions are swap 0", "actions are Swap(0)"))


READINGS = [
    *(
        attrgetter(n)
        for n, member in vars(View).items()
        if isdatadescriptor(member) and n[0] != "_"
    ),
    *(repr, View.unseen, View.draw_odds, View.expected_score),
    lambda view: view.swap_gains(Card("K", "S"), view.seat + 1),
    lambda view: view.trade_gains(Trade(-1, 0, 5)),
    lambda view: play_on(Simulation(view, Random(0))),
]


def play_on(simulation):
    for _ in range(30):
        if not simulation.over:
            simulation.play(simulation.view().legal_actions[0])


@settings(max_examples=300)
@given(table=tables(), data=st.data())
def test_a_damaged_view_raises_and_never_ends_the_process(table, data):
    """Compiled code that read outside its bytes would crash, sooner or later."""
    rules, seats = table
    match, rng = Match(rules, seats, shuffle_by(b"")), Random(0)
    for _ in range(data.draw(st.integers(0, 2 * seats))):
        if not match.over:
            match.play(random_move(match, rng))
    sent = bytearray(match.hole.observe())
    places = st.integers(0, len(sent) - 1)
    for place, byte in data.draw(st.dictionaries(places, st.integers(0, 255), max_size=4)).items():
        sent[place] = byte
    sent = bytes(sent[: data.draw(st.none() | places)])
    seat = data.draw(st.just(match.hole.seat) | st.integers(-1, 300))
    for read in READINGS:
        with suppress(LookupError, ValueError, ArithmeticError, struct.error):
            read(View(rules, seats, seat, sent, match.hole.menu))


def test_a_view_that_claims_too_large_a_stock_raises_and_does_not_hang():
    view = Game().open().view
    data = bytearray(view._data)
    data[9] = 200
    simulation = Simulation(View(view.rules, 2, 0, bytes(data), view._menu), Random(0))
    with pytest.raises(ValueError, match="the stock is empty"):
        for _ in range(100):
            simulation.play(simulation.legal_actions[0])
            simulation.play(simulation.legal_actions[-1])


def test_a_view_that_is_cut_short_raises():
    view = Game().open().view
    short = View(view.rules, 2, 0, view._data[:16], view._menu)
    for read in attrgetter("top_discard"), View.expected_score:
        with pytest.raises(IndexError):
            read(short)


class Link:
    greeting = NO_GREETING
    answers_together = False
    max_tables = 4

    def send(self, message):
        self.ids = list(message.requests.ids)

    def close(self, why):
        pass


small = st.integers(0, 6)
failures = st.builds(pb.Failure, id=small, kind=st.integers(0, 9), detail=st.text(max_size=5))
codes = st.binary(max_size=5) | small.map(lambda slot: actions.encode(actions.FLIP, slot))


@settings(max_examples=100)
@given(st.data())
def test_client_messages(data):
    """However a client answers, the matches end with records that replay."""
    rules = for_seats(Rules(holes=1), 2)
    referee = Referee(rules, Limits(max_faults=2), cores=2)
    records = referee.finished
    players = [Player(1.0, lambda: None, lambda why: None) for _ in range(2)]
    for player in players:
        referee.register(player)
        player.attach(Link())
    for round in range(2):
        referee.open_table(MatchSpec.of(Deal.of(b"", 0, round, "ab"), 0), players)
    while referee.dispatch() or len(records) < 2:
        player = next((player for player in players if player.awaiting_answer), None)
        if player is None:
            continue
        ids = data.draw(st.just(player.link.ids) | st.lists(small, min_size=1, max_size=3))
        answers = pb.Answers(
            ids=ids,
            held_up_by=data.draw(small),
            actions=[data.draw(codes) for _ in ids],
            failures=data.draw(st.lists(failures, max_size=1)),
        )
        sent = pb.PlayRequest(answers=answers).SerializeToString()
        try:
            message = read_request(sent + data.draw(st.just(b"") | st.binary(max_size=4)))
            referee.receive(player, message.answers)
        except ProtocolError as refusal:
            player.charge(FaultCause("crash", str(refusal)))
    assert len(records) == 2
    for record in records:
        assert Replay.of(record, rules).frames[-1].hole.scores == record.totals
