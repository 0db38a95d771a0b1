from random import Random

import numpy as np
import pytest

from games import FAMILY_OPTIONS, random_move
from ninehole import Card, Rules
from ninehole.rl import VectorEnv, number_of
from ninehole.rl._luck import Luck
from ninehole.rules import events
from ninehole.rules.cards import ONE_DECK, code_of
from ninehole.rules.match import Match
from sample_bots.counter import Counter
from sample_bots.tactician import Tactician


def first_holes(rules, seats, bot, remove_luck):
    """By row and seat, the rewards of 200 holes."""
    env = VectorEnv(200, rules=rules, seats=seats, remove_luck=remove_luck)
    env.reset(seed=1)
    paid, playing = np.zeros((200, seats)), np.ones(200, bool)
    while playing.any():
        _, _, ended, _, info = env.step([number_of(view, bot.act(view)) for view in env.views()])
        paid[playing] += info["rewards"][playing]
        playing &= ~ended
    return paid


@pytest.mark.parametrize(
    "preset, seats, bot, variance_left",
    [("six", 2, Tactician(), 0.3), ("cambio", 3, Counter(), 0.8), ("eight", 2, Counter(), 0.6)],
)
def test_they_have_the_same_mean_and_less_variance(preset, seats, bot, variance_left):
    rules = Rules.preset(preset, holes=1, turn_limit=12)
    plain, steady = (first_holes(rules, seats, bot, remove) for remove in (False, True))
    luck = plain - steady
    assert np.all(abs(luck.mean(0)) < 3 * luck.std(0) / len(luck) ** 0.5)
    assert steady.var() < variance_left * plain.var()
    assert np.allclose(steady.sum(1), 0)


def stacked(rules, seats, pack):
    return Match(rules, seats, lambda cards, _, reshuffles: cards if reshuffles else pack)


def seen_by_anyone(match):
    told = [event for log in match.logs for event in events.decode(bytes(log))]
    fields = [getattr(event, name) for event in told for name in event.__slots__]
    fields += [card for event in told for card in getattr(event, "grid", ())]
    return {code_of(field) for field in fields if isinstance(field, Card)}


def luck_of_last(rules, seats, pack, codes):
    match, luck = stacked(rules, seats, pack), Luck(rules)
    return [luck.play(match, code) for code in codes][-1]


@pytest.mark.parametrize(
    "rules, seats",
    [
        (Rules.preset("six-powers", holes=1, decks=1, wild_jacks=True), 2),
        (Rules.preset("cambio", holes=1, decks=1, jokers=0, turn_limit=8), 3),
        (Rules.preset("nine", holes=1, decks=1, flip_after_discard=True, turn_limit=3), 5),
        (Rules(**FAMILY_OPTIONS | {"holes": 1, "decks": 1}), 4),
    ],
)
def test_the_luck_of_a_card_is_exactly_zero_on_average_over_the_unseen_cards(rules, seats):
    rng, codes, checked = Random(3), [], 0
    pack = rng.sample(ONE_DECK, 52)
    match = stacked(rules, seats, pack)
    while not match.over:
        unseen = set(pack) - seen_by_anyone(match)
        codes.append(random_move(match, rng))
        match.play(codes[-1])
        shown = unseen & seen_by_anyone(match)
        if len(codes) == 1:  # It is also charged for the cards that the deal showed.
            continue
        if not shown:
            assert not any(luck_of_last(rules, seats, pack, codes))
        elif len(shown) == 1:
            (card,) = shown
            packs = [[{card: other, other: card}.get(c, c) for c in pack] for other in unseen]
            luck = np.array([luck_of_last(rules, seats, each, codes) for each in packs])
            assert np.allclose(luck.mean(0), 0)
            checked += luck.any()
    assert checked > 5
