"""Positions that tell a strong sample from other bots, with the moves that the samples make.

Good bots agree on most positions. So a position is used only if other samples make another move
there. The positions are found in small batches, as they are needed, and are kept on disk.
"""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import sample_bots
from ninehole import Action, Bot, Rules, Swap, View
from ninehole._bot import create
from ninehole.rules import actions
from ninehole_server.model.likeness import game_key
from ninehole_server.replay.walk import deal_again
from ninehole_server.runner.build_cache import cache_folder
from sample_bots.champion._grids import has_usual_grid
from sample_bots.counter import Counter
from sample_bots.montecarlo import MonteCarlo
from sample_bots.tactician import Tactician

BATCH = 10
SEED_SIZE = 16
_MOST_HOLES = 40  # For one batch. Under some rules, two samples hardly ever differ.
_MOST_TRIED = 30  # Positions of one hole.
_PHASES = "turn", "drawn", "taken"  # In the others, most bots just make the first legal move.
# Of tactician's params, only these change many moves.
_HURRIES, _SAFE_LEADS = (2, 2.5, 3, 3.5, 4, 4.5, 5.5, 7), (5, 8, 12)
_SEARCHES = 4  # Montecarlo must make the same move so many times, each with another seed.
_MOST_CARDS_SEARCHED = 48  # In all the grids. With more, its searches would take minutes.


class Question(NamedTuple):
    deal_key: str
    """In hex, as are the moves. Its start is the seed of the bot's `rng`."""
    moves: str
    made_by: dict[str, list[str]]
    """By legal move, the samples that make it. Other params follow a colon."""


@lru_cache(1024)
def questions_about(sample: str, rules: Rules, seats: int, batch: int) -> list[Question]:
    """They depend on nothing else. There are fewer than `BATCH` if no more could be found."""
    name = f"{game_key(rules, seats)}-{sample}-{batch}"
    file = cache_folder().with_name("positions") / _version_of_samples() / f"{name}.json"
    with contextlib.suppress(OSError, ValueError, TypeError):
        return [Question(*each) for each in json.loads(file.read_bytes())]
    questions = _find(sample, rules, seats, name, batch * BATCH)
    with contextlib.suppress(OSError):  # They are then found again each time.
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
            json.dump(questions, draft)
        Path(draft.name).replace(file)
    return questions


@cache
def _version_of_samples() -> str:
    folder = Path(sample_bots.__file__).parent
    files = [Path(__file__), *folder.glob("*.py"), *folder.glob("champion/*.py")]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files)))
    digest.update(str(sorted(file.stat().st_size for file in folder.rglob("*.npz"))).encode())
    return digest.hexdigest()[:16]


def _find(sample: str, rules: Rules, seats: int, seed: str, first: int) -> list[Question]:
    """At most one from each hole, as a hole's positions are much alike."""
    bots, questions = _samples_for(rules, seats), list[Question]()
    for hole in range(_MOST_HOLES if sample in bots else 0):
        key = hashlib.sha256(f"{seed}-{hole}".encode()).digest()
        for moves, view in _positions(rules, seats, key):
            if (choices := _Choices(bots, view, key)).tell_apart(sample, first + len(questions)):
                questions.append(Question(key.hex(), moves.hex(), choices.made_by(sample)))
                break
        if len(questions) == BATCH:
            break
    return questions


_Maker = Callable[[bytes], Bot]  # It takes the seed of the bot's `rng`.


def _samples_for(rules: Rules, seats: int) -> dict[str, _Maker]:
    def maker(kind: type[Bot], **params: Any) -> _Maker:
        return partial(create, kind, params)

    bots = {"counter": maker(Counter), "tactician": maker(Tactician)}
    for hurry, lead in product(_HURRIES, _SAFE_LEADS):
        bots[f"tactician:{hurry},{lead}"] = maker(Tactician, hurry=hurry, safe_lead=lead)
    if seats * rules.rows * rules.columns <= _MOST_CARDS_SEARCHED:
        bots["montecarlo"] = maker(MonteCarlo)
    if has_usual_grid(rules):
        from sample_bots.champion import Champion, _weights  # Not at the top: numpy is slow.

        bots["champion"] = maker(Champion)
        bots["champion:any"] = maker(Champion, weights=_weights.SHIPPED / "any.npz")
    return bots


def _positions(rules: Rules, seats: int, key: bytes) -> list[tuple[bytes, View]]:
    """Those of a match's first hole, in a random order, each with the moves that lead to it."""
    rng, match, found = Random(key), deal_again(rules, seats, key, logged=False), []
    players = [rng.choice([Counter(), Tactician()]) for _ in range(seats)]
    while not match.scores:
        view = match.view()
        if view.phase in _PHASES:
            found.append((bytes(match.moves), view))
        match.play(match.hole.menu.find(players[view.seat].act(view)))
    rng.shuffle(found)
    return found[:_MOST_TRIED]


class _Choices:
    """The samples' moves in one position. Each is worked out only if it is needed."""

    def __init__(self, bots: dict[str, _Maker], view: View, key: bytes) -> None:
        self._bots, self._view, self._seed = bots, view, key[:SEED_SIZE]
        self._moves: dict[tuple[str, int], object] = {}

    def _of(self, name: str, search: int = 0) -> object:
        """The first search has the seed that a bot gets when it is asked."""
        if name in self._bots and (name, search) not in self._moves:
            bot = self._bots[name](self._seed + bytes(search))
            self._moves[name, search] = _effect(self._view, bot.act(self._view))
        return self._moves.get((name, search))

    def tell_apart(self, sample: str, number: int) -> bool:
        """Whether the position will do as the question with this number."""
        counter, tactician = self._of("counter"), self._of("tactician")
        if sample == "tactician":
            # In every second one it does as counter does, so that mere haste is not like it.
            like_counter = number % 2 == 1 and "champion" in self._bots
            return (tactician == counter) == like_counter and tactician != self._of("champion")
        # Any good bot makes most of montecarlo's moves, so in some positions champion must differ.
        # Those are slow to find, and most bots are asked no further than the first two batches.
        if sample == "montecarlo" and number >= 2 * BATCH and number % BATCH >= 6:
            others = [self._of("champion") or tactician]
        elif self._of("champion") in (others := [counter, tactician]):
            return False  # A search would most likely make that move too.
        searches = range(1, _SEARCHES) if sample == "montecarlo" else ()
        move = self._of(sample)
        return move not in others and all(self._of(sample, n) == move for n in searches)

    def made_by(self, sample: str) -> dict[str, list[str]]:
        view, others = self._view, ("counter", "tactician", "champion")
        names = [name for name in self._bots if name.startswith(sample) or name in others]
        legal = zip(actions.split(view._menu.codes), view.legal_actions, strict=True)
        effects = {code.hex(): _effect(view, action) for code, action in legal}
        return {code: [n for n in names if self._of(n) == made] for code, made in effects.items()}


def _effect(view: View, action: Action) -> object:
    """The same for two swaps that differ only in where on the table they are."""
    if not isinstance(action, Swap):
        return action
    ranks = [card.rank if card else "?" for card in view.grid]
    lines = (line for line in view.rules.line_slots if action.slot in line)
    beside = sorted(sorted(ranks[slot] for slot in line) for line in lines)
    return ranks[action.slot], view.face_up[view.seat][action.slot], beside
