"""What holds in every variant, on generated combinations of options."""

from collections import Counter
from itertools import product
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from games import random_move, tables
from ninehole import Discard, Draw, Flip, IllegalMove, Peek, Rules, Swap, Take, Trade
from ninehole.rules import actions
from ninehole.rules.cards import CARDS
from ninehole.rules.dealing import shuffle_by
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole.rules.presets import PRESETS
from ninehole_server.model.matches import Limits, MatchKey, MatchSpec
from ninehole_server.referee import messages
from ninehole_server.referee.table import Table, requests_for
from ninehole_server.replay.replay import Replay


def in_every_variant(test):
    for preset, seats, dawdle in product(PRESETS, (2, 3, 8), (0.0, 0.95)):
        rules = for_seats(Rules.preset(preset, holes=2), seats)
        test = example(table=(rules, seats), seed=seats, dawdle=dawdle)(test)
    inputs = given(table=tables(), seed=st.integers(0, 999), dawdle=st.sampled_from([0.0, 0.95]))
    return settings(max_examples=120)(inputs(test))


def positions(table, seed, dawdle):
    rules, seats = table
    match, rng = Match(rules, seats, shuffle_by(b"%d" % seed)), Random(seed)
    assert not match.over
    while not match.over:
        yield match
        match.play(random_move(match, rng, dawdle))


def open_table(table, seed):
    rules, seats = table
    match_key = MatchKey(0, 0, 0, tuple(map(str, range(seats))), b"%d" % seed)
    return Table(MatchSpec(match_key, (b"rng",) * seats), rules, Limits())


@in_every_variant
def test_cards_are_conserved(table, seed, dawdle):
    rules, _ = table
    pack = Counter(dict.fromkeys(range(1, 53), rules.decks)) + Counter({53: rules.jokers})
    for match in positions(table, seed, dawdle):
        cards = match.hole.cards
        stock = list(filter(None, cards.stock))
        assert Counter(filter(None, [*cards.grids, *cards.pile, *stock, match.hole.hand])) == pack
        assert len(stock) == match.view().stock_size


@in_every_variant
def test_every_hole_ends(table, seed, dawdle):
    rules, seats = table
    longest_turn = len(["draw", "discard", "peek", "trade", "flip"])
    most = seats * (rules.opening_cards + (rules.turn_limit + 1) * longest_turn)
    for match in positions(table, seed, dawdle):
        assert match.moves_in_hole < most
    reached = rules.play_to is not None and max(match.totals) >= rules.play_to
    assert len(match.scores) == rules.holes or reached


@in_every_variant
def test_listed_actions_are_accepted_and_no_others(table, seed, dawdle):
    rng = Random(seed)
    for match in positions(table, seed, dawdle):  # This plays the listed ones.
        listed = actions.split(match.hole.menu.codes)
        assert len(set(listed)) == len(match.view().legal_actions) > 0
        assert match.hole.default_move() in listed
        before = match.hole.observe(), [bytes(log) for log in match.logs]
        near = bytearray(rng.choice(listed))
        near[rng.randrange(4)] = rng.randrange(12)
        for code in {bytes(near), actions.encode(rng.randrange(11)), listed[0][:3]} - set(listed):
            with pytest.raises(IllegalMove):
                match.play(code)
        assert (match.hole.observe(), match.logs) == before


@in_every_variant
def test_a_record_replays_to_the_same_scores(table, seed, dawdle):
    live, rng = open_table(table, seed), Random(seed)
    while not live.match.over:
        live.play(random_move(live.match, rng, dawdle))
    frames = Replay.of(live.record(), table[0]).frames
    scores = [frame.hole.scores for frame in frames if frame.hole.scores]
    assert scores == live.match.scores
    assert tuple(map(sum, zip(*scores, strict=True))) == live.record().totals


class Witness:
    """Follows the physical cards of the first hole, apart from the engine, to know who saw which.

    A card is named by the shuffle that it last came out of, and its place in that shuffle.
    """

    def __init__(self, rules, seats, viewer):
        self.rules, self.seats, self.viewer = rules, seats, viewer
        self.size = size = rules.rows * rules.columns
        pack = [(0, place) for place in range(52 * rules.decks + rules.jokers)]
        self.grids, self.stock = pack[: seats * size], pack[seats * size + 1 :]
        self.pile, self.hand, self.shuffles = [pack[seats * size]], None, 0
        self.seen = set(self.pile)
        if rules.opening == "peek":
            self.seen.update(self.grids[(viewer + 1) * size - rules.columns : (viewer + 1) * size])

    def watch(self, view, action):
        mine, own = view.seat == self.viewer, view.seat * self.size
        if view.phase == "turn" and not any(self.stock):
            self.shuffles += 1
            self.stock = [(self.shuffles, place) for place in range(len(self.pile) - 1)]
            del self.pile[:-1]
        match action:
            case Flip(slot):
                self.seen.add(self.grids[own + slot])
            case Draw():
                start = (view.turn * self.seats + view.seat) % len(self.stock)
                self.hand = next(filter(None, self.stock[start:] + self.stock[:start]))
                self.stock[self.stock.index(self.hand)] = None
                self.seen.update([self.hand] * mine)
            case Take():
                self.hand = self.pile.pop()
            case Swap(slot):
                self.pile.append(self.grids[own + slot])
                self.grids[own + slot] = self.hand
                self.seen.update([self.hand] * (not self.rules.swap_face_down))
            case Discard():
                self.pile.append(self.hand)
            case Peek(seat, slot) if mine:
                self.seen.add(self.grids[seat * self.size + slot])
            case Trade(slot, seat, their_slot):
                a, b = own + slot, seat * self.size + their_slot
                self.grids[a], self.grids[b] = self.grids[b], self.grids[a]
        self.seen.update(self.pile)


@in_every_variant
def test_a_seat_knows_exactly_the_cards_that_it_saw(table, seed, dawdle):
    rules, seats = table
    witness, rng, outputs = Witness(rules, seats, seed % seats), Random(seed), []

    def shuffle(*arguments):
        outputs.append(shuffle_by(b"%d" % seed)(*arguments))
        return list(outputs[-1])

    match = Match(rules, seats, shuffle)
    while not match.scores:
        view, code = match.view(), random_move(match, rng, dawdle)
        if view.seat == witness.viewer:
            truth = {card: CARDS[outputs[card[0]][card[1]]] for card in witness.grids}
            known = [truth[card] if card in witness.seen else None for card in witness.grids]
            assert [card for grid in view.grids for card in grid] == known
            hidden = Counter(truth[card] for card in truth.keys() - witness.seen)
            assert hidden <= Counter(view.unseen())
            stock = {CARDS[card] for card in match.hole.cards.stock if card}
            assert stock <= view.draw_odds().keys()
        witness.watch(view, actions.decode(code))
        match.play(code)


def bytes_sent(table, seed, viewer, moves):
    """All that the referee sends to one seat while these moves are made."""
    live = open_table(table, seed)
    seat = live.seats[viewer]
    sent = [messages.match_start(seat, 1.0).SerializeToString(deterministic=True)]
    for code in [*moves, None]:
        if live.match.hole.seat == viewer:
            sent.append(requests_for([seat], len(sent)).SerializeToString())
        if code:
            live.match.play(code)
    return [*sent, seat.take_events()]


@in_every_variant
def test_changing_the_cards_that_a_seat_has_not_seen_changes_no_byte_sent_to_it(
    table, seed, dawdle
):
    rules, seats = table
    rng, honest = Random(seed), shuffle_by(b"%d" % seed)
    match, history = Match(rules, seats, honest), []
    while not match.scores:
        history.append((match.view(), random_move(match, rng, dawdle)))
        match.play(history[-1][1])
    history = history[: rng.choice([-1, rng.randrange(len(history))])]  # Scoring shows all.
    witness, moves = Witness(rules, seats, seed % seats), [code for _, code in history]
    for view, code in history:
        witness.watch(view, actions.decode(code))

    def stacked(cards, hole, count):
        order = honest(cards, hole, count)
        unseen = [place for place in range(len(order)) if (count, place) not in witness.seen]
        for place, card in zip(
            unseen, rng.sample([order[p] for p in unseen], len(unseen)), strict=True
        ):
            order[place] = card
        return order

    expected = bytes_sent(table, seed, witness.viewer, moves)
    with patch("ninehole_server.referee.table.shuffle_by", lambda key: stacked):
        assert bytes_sent(table, seed, witness.viewer, moves) == expected
