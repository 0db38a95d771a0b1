"""The whole table at each reveal, as champion's network reads it."""

import numpy as np

from ninehole.rules import phases
from ninehole.rules.hole import Hole
from ninehole.rules.options import Rules
from ninehole.rules.view import NOBODY
from ninehole_server.model.matches import MatchRecord
from ninehole_server.ratings.reveals import DRAWN, SCORED, UNCOVERED, Reveals
from sample_bots.champion._game import Game
from sample_bots.champion._table import Table

_FLIPS = phases.OPENING, phases.FLIP, phases.TURN


class RevealTables(Reveals):
    """`tables` has one for each reveal. It shows all that any seat then knew, and nothing more.

    Each is seen from the seat in `movers`. `kinds` gives the kind of each card code, and `odds` the
    chance of each kind at each reveal.
    """

    def __init__(self, record: MatchRecord, rules: Rules, game: Game) -> None:
        self.tables: list[Table] = []
        self.movers: list[int] = []
        self.kinds = np.frombuffer(game.kind_by_code, np.uint8)
        self._game = game
        self._by_kind = np.eye(game.kinds + 1, dtype=np.uint8)[self.kinds, :-1]
        super().__init__(record, rules)
        pools = self.pools @ self._by_kind
        self.odds = pools / pools.sum(1, keepdims=True)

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
        table = Table(self._game, mover, bytes(self._known), bytes(face_up), bytes(known_by))
        table.unseen = self._count_kinds(self._unseen)
        if how == DRAWN and cards.reshuffles:
            table.drawable = self._count_kinds(pool)
        table.card = table.offered = self.kinds[cards.pile[-1] if cards.pile else hole.hand].item()
        if hole.finisher != NOBODY:
            table.finisher = (hole.finisher - mover) % self._seats
        table.knocked, table.opening = hole.knocker != NOBODY, hole.phase == phases.OPENING
        table.turn, table.order = hole.turns[mover], (mover - hole.first) % self._seats
        self.tables.append(table)
        self.movers.append(mover)
        super()._note(hole, how, seat, slot, card, pool)

    def _count_kinds(self, by_code: bytearray) -> bytes:
        return bytes(np.frombuffer(by_code, np.uint8) @ self._by_kind)
