"""Set up positions by hand, and generate rules."""

from collections import Counter

from hypothesis import assume
from hypothesis import strategies as st

from ninehole import Card, Knock, Rules
from ninehole.rules import actions, events
from ninehole.rules.cards import RANKS, code_of
from ninehole.rules.checks import LINES, POWERS, RulesError
from ninehole.rules.match import Match
from ninehole.rules.options import for_seats
from ninehole_server.util.text import toml_value

# Every option that families add to the six-card game. A match ends long before its last hole.
FAMILY_OPTIONS = {
    "holes": 40,
    "play_to": 60,
    "last_round": False,
    "flip_after_discard": True,
    "skip_flip": "always",
    "flip_turn": True,
    "finisher_knocks": True,
    "knock_penalty": "add",
    "keep_negative": True,
    "set_bonus": {"2": -20},
}
FAMILY_FLAGS = [f"--set={name}={toml_value(value)}" for name, value in FAMILY_OPTIONS.items()]


def cards(text):
    return tuple(None if word == "?" else Card.parse(word) for word in text.split() if word != "/")


def score(text, preset="six", **options):
    return Rules.preset(preset, **options).score(text)


class Game:
    """A match whose pack begins with the cards given: the grids, the upcard, then the stock."""

    def __init__(self, top="", preset="six", seats=2, **options):
        def stack(pack, hole, reshuffles):
            first = [] if reshuffles else [code_of(card) for card in cards(top)]
            return first + list((Counter(pack) - Counter(first)).elements())

        self.match = Match(Rules.preset(preset, **{"holes": 1} | options), seats, stack)

    def play(self, moves):
        for text in moves.split(","):
            word, *numbers = text.split()
            self.match.play(actions.encode(getattr(actions, word.upper()), *map(int, numbers)))
        return self

    def open(self):
        while self.view.phase == "opening":
            self.play_default()
        return self

    def idle(self, turns=1):
        for _ in range(turns):
            self.play("draw, discard")
        return self

    def play_default(self):
        code = self.match.hole.default_move()
        self.match.play(code)
        return str(actions.decode(code))

    def told(self, seat):
        return list(events.decode(bytes(self.match.logs[seat])))

    @property
    def view(self):
        return self.match.view()

    @property
    def legal(self):
        return [str(action) for action in self.view.legal_actions]


def random_move(match, rng, dawdle=0.0):
    """A legal code. Knocks are rare, and `dawdle` favours the last action, so that holes last."""
    menu = match.hole.menu
    choices = [a for a in menu.actions if a != Knock() or rng.random() < 0.05]
    if rng.random() < dawdle:
        choices = choices[:1] if match.view().phase == "turn" else choices[-1:]
    return menu.code_of[rng.choice(choices)]


_names = st.sampled_from([*RANKS, "KH", "JS", "2C"])


@st.composite
def tables(draw):
    """Playable rules, from any combination of options, and a number of seats."""
    rows, columns = draw(st.sampled_from([(2, 3), (2, 2), (3, 3), (2, 4), (1, 4), (3, 1), (4, 4)]))
    knock, flip = draw(st.booleans()), draw(st.booleans())
    flip_turn, finisher_knocks, keep_negative = (draw(st.booleans()) for _ in range(3))
    opening = draw(st.sampled_from(["any", "column", "peek"]))
    fits = rows > 1, columns > 1, rows == columns
    most_turned = min(rows * columns - 1, rows if opening == "column" else 4)

    def one_of(*choices):
        return draw(st.sampled_from(choices if knock or finisher_knocks else choices[:1]))

    rules = Rules(
        holes=draw(st.integers(1, 2)),
        rows=rows,
        columns=columns,
        decks=draw(st.sampled_from([None, 1, 2, 3])),
        opening=opening,
        opening_cards=draw(st.integers(0, most_turned)),
        final_turn_take=draw(st.booleans()),
        flip_after_discard=flip,
        lines=[line for line, ok in zip(LINES, fits, strict=True) if ok and draw(st.booleans())],
        values=draw(st.dictionaries(_names, st.integers(-20, 20), max_size=3)),
        jokers=draw(st.sampled_from([0, 2, 12])),
        joker_line=0 if keep_negative else draw(st.integers(-10, 10)),
        wild_jacks=draw(st.booleans()),
        knock=knock,
        knock_penalty=one_of("none", "add", "double", "highest"),
        knock_bonus=one_of("none", "zero", "subtract", "steal"),
        penalty_points=draw(st.integers(0, 20)),
        bonus_points=draw(st.integers(0, 20)),
        powers=draw(st.dictionaries(_names, st.sampled_from([*POWERS, "none"]), max_size=10)),
        swap_face_down=(knock or flip or flip_turn) and draw(st.booleans()),
        last_round=draw(st.booleans()),
        skip_flip=draw(st.sampled_from(["never", "always", "last-card"])) if flip else "never",
        flip_turn=flip_turn,
        finisher_knocks=finisher_knocks,
        keep_negative=keep_negative,
        set_bonus=draw(st.dictionaries(st.integers(2, 4), st.integers(-20, 20), max_size=2)),
        play_to=draw(st.sampled_from([None, None, 30])),
        turn_limit=draw(st.sampled_from([50, 1, 4])),
    )
    seats = draw(st.integers(2, 8))
    try:
        return for_seats(rules, seats), seats
    except RulesError:
        assume(False)
