cimport cython

from ninehole.rules.layout cimport Layout
from ninehole.rules.menus cimport Menu
from ninehole.rules.scorer cimport Scorer
from ninehole.rules.view cimport View

cdef int NO_CARD, NOBODY
cdef int _FLIP, _DRAW, _TAKE, _SWAP, _DISCARD, _KNOCK, _PEEK, _TRADE
cdef int DRAWN, FLIP, OPENING, PEEK_OWN, PEEK_TRADE, TAKEN, TRADE, TURN
cdef int DISCARDED, DREW, FLIPPED, HOLE_STARTED, KNOCKED, LAST_ROUND, PASSED, PEEKED, RESHUFFLED
cdef int SWAPPED, TOOK, TRADED


@cython.final
cdef class Hole:
    cdef public object rules
    cdef public Layout cards
    cdef public Menu menu, _turn_menu, _drawn_menu, _taken_menu
    cdef public int number, seats, first, seat, phase, hand, finisher, knocker, _turn_limit
    cdef public int[8] turns
    cdef public tuple still_to_play, scores, _logs, _powers
    cdef public bint _swaps_face_down, _flips_after_discard

    @cython.locals(kind=int)
    cpdef play(self, bytes code)

    cpdef bytes default_move(self)

    @cython.locals(seat=int, to_play=int)
    cpdef bytes observe(self)

    cpdef View view(self)
    cpdef ask(self, int seat, Menu menu)

    @cython.locals(twin=Hole)
    cpdef Hole copy(self)

    @cython.locals(cards=Layout, seat=int, card=int)
    cdef _flip(self, int slot)

    @cython.locals(seat=int, card=int)
    cdef _draw(self)

    cdef _take(self)

    @cython.locals(cards=Layout, seat=int, card=int, old=int)
    cdef _swap(self, int slot)

    @cython.locals(card=int)
    cdef _discard(self)

    cdef _knock(self)
    cdef _peek(self, int owner, int slot)
    cdef _trade(self, int slot, int other, int their_slot)
    cdef _pass(self)

    @cython.locals(cards=Layout)
    cdef _open(self)

    cdef _may_open_with(self, slot)
    cdef _offer(self, int power)
    cdef _after_power(self)
    cdef _after_discard(self)
    cdef _begin_turn(self)

    @cython.locals(seat=int)
    cdef _end_turn(self)

    cdef _begin_last_round(self, int finisher)

    @cython.locals(scorer=Scorer)
    cdef _score(self)

    @cython.locals(event=int[6], log=bytearray, at=int)
    cdef _tell(self, int kind, int size, int a=*, int b=*, int c=*, int d=*)

    @cython.locals(log=bytearray)
    cdef _confide(self, int gap, int card)

    @cython.locals(card=int)
    cdef _show(self, int owner, int slot)
