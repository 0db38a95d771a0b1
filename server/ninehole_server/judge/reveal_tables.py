"""The whole table at each reveal, as champion's network reads it."""

import numpy as np

from ninehole.rules import phases
from ninehole.rules.cards import CARDS
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.reveals import CODES, DRAWN, SCORED, UNCOVERED, Reveals
from sample_bots.champion._game import Game, Masks
from sample_bots.champion._tables import Tables

_FLIPS = phases.OPENING, phases.FLIP


class RevealTables(Reveals):
    """`tables` has a row for each reveal. It shows all that any seat then knew, and nothing more.

    Each is seen from the seat in `movers`. `kinds` gives the kind of each card code.
    """

    def __init__(self, record: MatchRecord, rules: Rules, game: Game) -> None:
        self._facts: list[tuple[int, ...]] = []
        self._face_up, self._known_by, self._unseen_then = bytearray(), bytearray(), bytearray()
        super().__init__(record, rules)
        self.kinds = np.array([game.unknown, *(game.kind_of.get(c, 0) for c in CARDS.values())])
        self.movers, top, finisher, knocker, turn, first, phase, reshuffles = np.array(
            self._facts
        ).T
        count, seats = len(self.movers), self._seats
        from_mover = np.arange(count)[:, None], (self.movers[:, None] + np.arange(seats)) % seats

        def by_slot(data: bytearray) -> Masks:
            return np.asarray(np.frombuffer(data, np.uint8).reshape(count, seats, -1)[from_mover])

        # A set of seats is bits, and the mover's must be the lowest.
        known_by, shift = by_slot(self._known_by).astype(np.intp), self.movers[:, None, None]
        known_by = (known_by >> shift | known_by << (seats - shift)) & ((1 << seats) - 1)
        by_kind = np.eye(game.kinds + 1, dtype=np.float32)[self.kinds, :-1]
        pools = self.pools @ by_kind
        self.tables = Tables(
            grids=self.kinds[by_slot(self._grids)],
            face_down=by_slot(self._face_up) == 0,
            known_by=(known_by * game.tracks_knowledge).astype(np.uint8),
            unseen=np.frombuffer(self._unseen_then, np.uint8).reshape(-1, CODES) @ by_kind,
            draw_odds=pools / pools.sum(1, keepdims=True),
            reshuffled=reshuffles > 0,
            card=self.kinds[top],
            offered=self.kinds[top],
            finisher=np.where(finisher == NOBODY, 0, (finisher - self.movers) % seats),
            knocked=knocker != NOBODY,
            turn=turn,
            place=(self.movers - first) % seats,
            opening=phase == phases.OPENING,
        )

    def _note(self, hole: Hole, how: int, seat: int, slot: int, card: int, pool: bytearray) -> None:
        cards, mover, place = hole.cards, hole.seat, seat * self._size + slot
        face_up, known_by = cards.face_up[:], cards.known_by[:]
        if how == SCORED and hole.finisher != NOBODY:
            mover = (hole.finisher - 1) % self._seats
        if how != DRAWN:  # The engine has yet to make the move that shows this card.
            if how == UNCOVERED:
                face_up[place] = not hole.rules.swap_face_down
                shown = face_up[place] or hole.phase == phases.TAKEN
            else:
                shown = face_up[place] = how == SCORED or hole.phase in _FLIPS
            known_by[place] = cards.everyone if shown else 1 << mover
        top = cards.pile[-1] if cards.pile else hole.hand
        ending = hole.finisher, hole.knocker
        self._facts.append(
            (mover, top, *ending, hole.turns[mover], hole.first, hole.phase, cards.reshuffles)
        )
        self._face_up += face_up
        self._known_by += known_by
        self._unseen_then += self._unseen
        super()._note(hole, how, seat, slot, card, pool)
