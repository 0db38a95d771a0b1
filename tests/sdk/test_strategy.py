import pytest

from games import Game
from ninehole import Card, events, play_match
from sample_bots.tactician import Tactician
from simulations.advice import TRIALS
from simulations.advised import EARLY, Advised
from support import ROOT


def position(mine, theirs, pile="QC", drawn=None, turn=0, preset="six"):
    """Seat 0's view. A `?` lies face down, and both seats must have as many of them."""
    grids = [grid.replace("/", "").split() for grid in (mine, theirs)]
    shown = [*grids[0], *grids[1], pile, drawn]
    spare = (card for rank in "6789TJQ" for suit in "SHDC" if (card := rank + suit) not in shown)
    dealt = [next(spare) if card == "?" else card for grid in grids for card in grid]
    passed = [next(spare) for _ in range(2 * turn)]
    flips = [f"flip {slot}" for grid in grids for slot, card in enumerate(grid) if card != "?"]
    top = " ".join([*dealt, *passed, pile, drawn or ""])
    game = Game(top, preset, opening_cards=len(flips) // 2).play(",".join(flips)).idle(2 * turn)
    return (game.play("draw") if drawn else game).view


def move(view, **switches):
    return str(Advised(**switches).act(view))


@pytest.mark.parametrize("preset, seats", [("six", 2), ("six", 3), ("four", 2)])
def test_with_no_switch_changed_it_plays_as_tactician(preset, seats):
    class Checked(Advised):
        def act(self, view):
            action = super().act(view)
            assert action == Tactician().act(view)
            return action

    for seed in range(2):
        play_match([Checked] * seats, rules=preset, seed=seed)


def test_always_takes_a_two_where_a_draw_promises_more():
    view = position("2H 5C 4H / ? 5S 4C", "2C 2D AH / KC KD ?", pile="2S", turn=9)
    assert move(view, kings_and_twos="always") == "take"
    assert move(view, kings_and_twos="judge") == "draw"


def test_never_leaves_even_a_two_on_the_pile():
    view = position("9S 5S ? / ? ? ?", "3S 4S ? / ? ? ?", pile="2S")
    assert move(view) == "take"
    assert move(view, kings_and_twos="never") == "draw"


def test_only_a_builder_of_pairs_keeps_a_second_queen():
    view = position("QS 3S ? / ? ? ?", "4S 5S ? / ? ? ?", pile="QH")
    assert move(view) == "take"
    assert move(view, pairs=False) == "draw"


def test_one_that_seeks_no_pairs_still_keeps_a_lucky_one():
    view = position("QS 5S 3S / QH 4S ?", "AS 5H 3H / AH 4H ?", drawn="KS")
    assert move(view, pairs=False) not in ("swap 0", "swap 3")


def test_it_opens_one_column_in_place_of_two():
    view = Game().play("flip 0").view
    assert move(view) == "flip 1"
    assert move(view, open_column=True) == "flip 3"


def test_it_works_on_the_columns_begun_before_it_starts_another():
    view = position("9S 8S ? / ? ? ?", "4S 3S ? / ? ? ?", drawn="7H")
    assert move(view) in ("swap 2", "swap 5")
    assert move(view, work_column=True) not in ("swap 2", "swap 5")


def test_it_gambles_on_a_face_down_card_early():
    view = position("AS 3S ? / ? ? ?", "4S 5S ? / ? ? ?", drawn="JS")
    assert move(view, gamble="never") == "discard"
    assert move(view, gamble="early") == "swap 2"


def test_it_mends_a_face_up_card_late():
    view = position("9S 3S ? / ? ? ?", "4S 5S ? / ? ? ?", drawn="AS", turn=EARLY)
    assert move(view, gamble="always") != "swap 0"
    assert move(view, gamble="early") == "swap 0"


def test_it_keeps_its_last_card_down_only_when_behind():
    mine = "5S 4S 3S / 4H 3H ?"
    behind = position(mine, "KS AS 2S / KH AH ?", drawn="AD")
    assert move(behind, weigh_lead=False) == "swap 5"
    assert move(behind, weigh_lead=False, hold_when_behind=True) != "swap 5"
    assert move(behind, weigh_lead=True) != "swap 5"
    ahead = position(mine, "QS JS TS / 9S 8S ?", drawn="AD")
    assert move(ahead, weigh_lead=False, hold_when_behind=True) == "swap 5"


def test_it_keeps_a_card_that_would_pair_the_next_seats():
    view = position("AS 3S 9S / AH ? ?", "JH 5S 4H / ? 4D ?", drawn="JS")
    assert move(view, deny=False) == "discard"
    assert move(view) != "discard"


def test_a_reader_trusts_a_discarded_rank_until_the_hole_ends():
    view = position("AS 3S 9S / AH ? ?", "JH 5S 4H / ? 4D ?", drawn="JS")
    reader = Advised(read_discards=True)
    reader.on_event(events.Discarded(seat=1, card=Card.parse("JD")))
    assert str(reader.act(view)) == "discard"
    reader.on_event(events.HoleStarted(hole=1, first=1, upcard=Card.parse("QC")))
    assert str(reader.act(view)) != "discard"


def test_a_bluffer_throws_away_a_rank_that_it_still_wants():
    view = position("8S 8H 9S / AS ? 3H", "KC KD AC / AD 2D ?", drawn="2S")
    assert move(view) == "swap 2"
    assert move(view, bluff=True) == "swap 0"


def test_it_knocks_on_the_lead_that_it_is_given():
    view = position("AS 3S / ? ?", "5S 6S / ? ?", preset="four")
    assert move(view, knock_lead=4) == "knock"
    assert move(view, knock_lead=12) != "knock"
    assert move(view, knock_lead="never") != "knock"


def test_the_page_has_a_row_for_every_trial():
    page = (ROOT / "docs/figures.md").read_text(encoding="utf-8")
    assert TRIALS
    assert [trial.advice for trial in TRIALS if f"| {trial.advice} |" not in page] == []
