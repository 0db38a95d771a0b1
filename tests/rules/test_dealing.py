import hashlib
import hmac
from collections import Counter

import pytest

from ninehole import Rules
from ninehole.rules.cards import CARDS
from ninehole.rules.dealing import Deal, secret_from_seed, shuffle_by, shuffled
from ninehole.rules.match import Match

SECRET = secret_from_seed(7)


def test_deals_never_change_since_stored_matches_are_dealt_again_from_their_keys():
    deal = Deal.of(SECRET, 0, 3, ["mine", "greedy"])
    assert hashlib.sha256(b"seed\n7").digest() == SECRET
    assert deal.key == hmac.digest(SECRET, b"deal\n0\n3\ngreedy\nmine", "sha256")
    dealt = Match(Rules(), 2, shuffle_by(deal.key)).hole.cards.dealt
    assert " ".join(str(CARDS[card]) for card in dealt) == "4C KC 2C KD 7S AH 5D KH AD 4S 5S 6C"


@pytest.mark.parametrize("size", [0, 1, 2, 52, 106, 896])
def test_the_quick_shuffle_of_cards_is_the_plain_one(size):
    cards = [place % 251 for place in range(size)]
    for hole in range(50):
        plain = shuffled(cards, SECRET, f"hole\n{hole}\n3")
        assert list(shuffle_by(SECRET)(cards, hole, 3)) == plain


def test_every_order_is_equally_likely():
    orders = Counter(tuple(shuffled("abcd", b"key", str(n))) for n in range(12_000))
    assert len(orders) == 24
    assert sum((seen - 500) ** 2 / 500 for seen in orders.values()) < 49.7  # Chi-square, p = 0.001.


def test_each_bot_takes_each_seat_once_in_a_deal():
    deal = Deal.of(SECRET, 0, 0, "abcde")
    seatings = [deal.seating(rotation) for rotation in range(5)]
    assert [sorted(seat) for seat in zip(*seatings, strict=True)] == [list("abcde")] * 5


def test_each_deal_draws_its_own_seating_order():
    assert len({Deal.of(SECRET, 0, round, "abc").seating(0) for round in range(60)}) == 6


def test_keys_and_seeds_differ_by_secret_round_table_bot_and_rotation():
    deals = [
        Deal.of(secret, 0, round, table)
        for secret in (SECRET, secret_from_seed(8))
        for round in (0, 1)
        for table in (["a", "b"], ["a", "c"], ["a", "b", "c"])
    ]
    seeds = [deal.rng_seed(bot, turn) for deal in deals for bot in "ab" for turn in (0, 1)]
    assert len({*seeds, *(deal.key[:16] for deal in deals)}) == 5 * len(deals)
