"""One test for each rule and ruling of docs/rules.md."""

from collections import Counter

import pytest

from games import Game, cards
from ninehole import Card, IllegalMove, events

SIX = "AS 3S 4S 5S 6S 7S  AH 3H 4H 5H 6H 7H  9D "  # Two grids, and the upcard.


def test_nobody_knows_a_face_down_card_its_owner_included():
    view = Game(SIX).view
    assert view.grids == ((None,) * 6,) * 2
    assert (view.top_discard, view.stock_size) == (Card.parse("9D"), 39)


@pytest.mark.parametrize("seats, pack", [(2, 52), (3, 52), (4, 104), (8, 104)])
def test_one_deck_for_two_or_three_seats_and_two_for_more(seats, pack):
    assert Game(seats=seats).view.stock_size == pack - 6 * seats - 1


def test_each_seat_opens_in_turn_and_the_opening_is_not_a_turn():
    game = Game(SIX).play("flip 0")
    assert (game.view.seat, game.legal) == (0, [f"flip {slot}" for slot in range(1, 6)])
    view = game.play("flip 4, flip 1, flip 2").view
    assert (view.seat, view.phase, view.turn) == (0, "turn", 0)
    assert view.grids == (cards("AS ? ? ? 6S ?"), cards("? 3H 4H ? ? ?"))


def test_the_first_seat_moves_round_the_table():
    game = Game(seats=3, holes=4)
    while not game.match.over:
        game.play_default()
    assert [e.first for e in game.told(0) if isinstance(e, events.HoleStarted)] == [0, 1, 2, 0]


def test_a_taken_card_cannot_be_thrown_back():
    game = Game(SIX).open().play("take")
    assert (game.view.drawn, game.view.top_discard) == (Card.parse("9D"), None)
    with pytest.raises(IllegalMove, match="discard is not legal here"):
        game.play("discard")


def test_only_the_drawer_sees_a_drawn_card():
    game = Game(SIX + "KC").open().play("draw")
    assert game.told(0)[-1] == events.Drew(0, Card.parse("KC"))
    assert game.told(1)[-1] == events.Drew(0, None)


@pytest.mark.parametrize("slot, old", [(0, "AS"), (5, "7S")])
def test_a_swap_replaces_any_card_and_both_end_face_up(slot, old):
    view = Game(SIX + "KC").open().play(f"draw, swap {slot}").view
    assert (str(view.grids[0][slot]), str(view.top_discard)) == ("KC", old)


def test_every_other_seat_has_one_turn_after_the_finisher():
    game = Game(seats=3, opening_cards=5).open().idle().play("draw, swap 5")
    assert (game.view.finisher, game.view.last_round, game.view.seat) == (1, True, 2)
    assert game.idle().view.seat == 0
    assert game.idle().match.over


def test_the_finisher_never_changes():
    game = Game(seats=3, opening_cards=5).open().play("draw, swap 5, draw, swap 5")
    assert game.view.finisher == 0
    assert game.idle().match.over


def test_all_cards_are_turned_up_and_scored():
    game = Game(SIX, turn_limit=1).open().idle(2)
    assert game.told(1)[-2] == events.Scored(0, 26, cards("AS 3S 4S 5S 6S 7S"))


def test_an_empty_stock_is_reshuffled_when_a_turn_begins_and_every_seat_is_told():
    game = Game(SIX).open().idle(38).play("draw")
    assert game.view.stock_size == 0
    last, pile = game.view.drawn, game.view.discards
    view = game.play("discard").view
    assert (view.discards, view.stock_size) == ((last,), 39)
    assert game.told(0)[-1] == game.told(1)[-1] == events.Reshuffled()
    assert view.draw_odds() == pytest.approx(dict.fromkeys(pile, 1 / 39))
    assert Counter(view.unseen()) == Counter(cards("4S 5S 6S 7S 4H 5H 6H 7H"))


def test_the_hole_is_scored_as_it_lies_at_the_turn_limit():
    game = Game(SIX).open().idle(99)
    assert not game.match.over
    assert game.idle().match.totals == (26, 26)


def test_a_last_round_is_completed_past_the_turn_limit():
    game = Game(opening_cards=5, turn_limit=1).open().idle().play("draw, swap 5")
    assert (game.match.over, game.view.seat, game.view.turn) == (False, 0, 1)


def test_every_card_that_has_been_face_up_is_public_history():
    view = Game(SIX + "KC QC").open().play("draw, swap 5, draw, discard").view
    assert view.discards == cards("9D 7S QC")
    assert not set(view.discards) & set(view.unseen())


def test_the_default_move_flips_lowest_draws_and_swaps_into_the_lowest_face_down_slot():
    game = Game(SIX).play("flip 0, flip 2")
    assert [game.play_default() for _ in range(4)] == ["flip 0", "flip 1", "draw", "swap 1"]
    assert game.play("take").play_default() == "swap 2"


def test_the_default_move_swaps_slot_zero_if_nothing_is_face_down():
    top = SIX + "AD 3D 4D 5D 6D 7D  2C KC 3C"
    game = Game(top, "six-powers", seats=3, opening_cards=5).open().play("draw, swap 5").idle()
    game.play("trade 0 2 5, draw")
    assert list(game.view.face_up[2]) == [True] * 6
    assert game.play_default() == "swap 0"


def test_the_default_move_passes_on_a_power():
    assert Game(SIX + "KC", "six-powers").open().idle().play_default() == "pass"


def test_the_card_drawn_depends_on_the_seat_and_its_turn_not_on_earlier_takes():
    stock = SIX + "KC QC JC TC"
    after_draw = Game(stock).open().idle().play("draw").view.drawn
    after_take = Game(stock).open().play("take, swap 0, draw").view.drawn
    assert after_draw == after_take == Card.parse("QC")


def test_a_column_opening_keeps_to_one_column():
    assert Game(preset="six-strict").play("flip 4").legal == ["flip 1"]


def test_a_peek_opening_shows_each_seat_its_own_bottom_row():
    game = Game(SIX, opening="peek")
    assert game.view.grids == (cards("? ? ? 5S 6S 7S"), (None,) * 6)
    assert (game.view.phase, any(map(any, game.view.face_up))) == ("turn", False)
    assert game.idle().view.grids == ((None,) * 6, cards("? ? ? 5H 6H 7H"))


def test_take_may_be_barred_in_the_last_round():
    game = Game(final_turn_take=False, opening_cards=5).open()
    assert game.legal == ["draw", "take"]
    assert game.play("draw, swap 5").legal == ["draw"]


def test_a_flip_may_follow_a_discard_and_may_finish_the_hole():
    game = Game(SIX, flip_after_discard=True, opening_cards=5).open().idle()
    assert game.legal == ["flip 5"]
    assert game.play("flip 5").view.finisher == 0


def test_a_knock_is_a_whole_turn_and_is_not_legal_in_the_last_round():
    game = Game(preset="four").open()
    assert game.legal == ["draw", "take", "knock"]
    view = game.play("knock").view
    assert (view.seat, view.finisher, view.knocker, game.legal) == (1, 0, 0, ["draw", "take"])


def test_a_knocker_who_is_beaten_pays_the_penalty():
    game = Game("9S 8S 7S 6S  AH 3H 4H 5H  9D", "four").open().play("knock").idle()
    assert game.match.totals == (40, 13)


def test_turning_up_the_last_card_is_no_knock():
    game = Game("9S 8S 7S 6S  AH 3H 4H 5H  9D", "four", opening_cards=3).open()
    assert game.play("take, swap 3").view.knocker is None
    assert game.idle().match.totals == (33, 13)


def test_a_power_comes_only_from_a_card_drawn_and_discarded_at_once():
    game = Game(SIX + "KC QC", "six-powers").open().play("draw, swap 0")
    assert game.idle().play("draw, swap 0").view.phase == "turn"
    assert game.view.top_discard == Card.parse("KC")


def test_a_power_comes_before_the_flip():
    game = Game(SIX + "JC", "six-powers", flip_after_discard=True).open().idle()
    assert game.view.phase == "peek-own"
    assert game.play("pass").view.phase == "flip"


def test_a_seat_is_asked_even_when_only_pass_is_legal():
    game = Game(SIX + "2C JC", opening_cards=5, powers={"J": "peek-other"}).open()
    assert game.play("draw, swap 5").idle().legal == ["pass"]


def test_everyone_sees_which_slot_was_peeked_at_and_only_the_peeker_sees_the_card():
    game = Game(SIX + "JC", "six-powers").open().idle()
    assert game.legal == ["peek 0 2", "peek 0 3", "peek 0 4", "peek 0 5", "pass"]
    rival = game.play("peek 0 5").view
    assert game.told(0)[-1] == events.Peeked(0, 0, 5, Card.parse("7S"))
    assert game.told(1)[-1] == events.Peeked(0, 0, 5, None)
    assert (rival.grids[0][5], rival.known_by[0][5]) == (None, {0})


def test_who_knew_a_card_still_knows_it_after_a_trade_and_each_card_keeps_its_face():
    game = Game(SIX + "JC KC", "six-powers").open().idle().play("peek 0 5").idle()
    view = game.play("trade 0 0 5").view
    assert view.grids == (cards("AS 3S ? ? ? AH"), cards("7S 3H ? ? ? ?"))
    assert (view.face_up[0][5], view.face_up[1][0]) == (True, False)
    assert game.idle().view.grid[0] is None


def test_peek_trade_is_two_decisions_and_either_may_be_passed():
    game = Game(SIX + "KC", powers={"KC": "peek-trade"}).open().idle()
    assert (game.view.phase, game.legal[0]) == ("peek-trade", "peek 1 2")
    assert game.play("pass").view.phase == "trade"
    assert game.play("pass").view.seat == 1


def test_the_finishers_cards_can_be_peeked_at_but_not_traded():
    game = Game(SIX + "2C KC", knock=True, powers={"K": "peek-trade"}).open().play("knock").idle()
    assert game.play("peek 0 5").legal == ["pass"]


def test_a_trade_that_leaves_another_seat_face_up_makes_it_the_finisher_and_the_trader_last():
    top = SIX + "AD 3D 4D 5D 6D  AC 3C 4C 5C 6C 7C  8D  KC 8C 9C TC 2C 2D 2H 2S"
    game = Game(top, "six-powers", seats=4, opening_cards=5).open().idle().play("trade 0 2 5")
    order = []
    while not game.match.over:
        order.append((game.view.seat, game.view.finisher))
        game.idle()
    assert order == [(1, 2), (3, 2), (0, 2)]


def test_a_card_swapped_in_face_down_is_known_to_whoever_saw_it():
    game = Game(SIX + "KC", knock=True, swap_face_down=True).open().play("draw, swap 0")
    assert (game.view.grids[0][0], game.view.face_up[0][0]) == (None, False)
    view = game.play("take, swap 5").view
    assert (view.grid[0], view.grids[1][5]) == cards("KC AS")
    assert (view.face_up[1][5], view.known_by[1][5]) == (False, {0, 1})


@pytest.mark.parametrize("seat", [-1, 2, 99])
def test_a_seat_that_is_not_at_the_table_has_no_view(seat):
    with pytest.raises(IndexError, match=f"no seat {seat} at a table of 2"):
        Game().match.hole.view_of(seat)
