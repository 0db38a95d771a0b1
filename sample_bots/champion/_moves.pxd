cimport cython

from ._features cimport Describer
from ._position cimport Grid, Odds, Position
from ._table cimport Table

cdef int NO_POWER, TRADE, _MOVER, _NO_CHOICE
cdef double _GIFT_COST, _DOUBT, _ABOVE_ANY_GAIN


@cython.final
cdef class Moves:
    cdef readonly Describer describer
    cdef readonly list choices, action_counts, guessed
    cdef object _game
    cdef Position _position
    cdef Py_ssize_t[::1] _first_positions, _first_outcomes, _powers, _window_of
    cdef Py_ssize_t[::1] _first_alike, _slot_choices, _guesses
    cdef Py_ssize_t[:, ::1] _windows
    cdef double[::1] _chances, _draw_odds, _gift_costs
    cdef int _outcome_count, _choice_count, _kinds, _size, _everyone, _distinct_slots
    cdef int _may_skip_up_to
    cdef bint _hides_swaps, _flips_after_discard

    @cython.locals(table=Table, guesses=bint)
    cpdef int add_views(self, views, int start, int enough, bint may_guess) except -1

    cpdef add_draw(self, Table table)

    @cython.locals(kind=int)
    cpdef add_uncovering(self, Table table)

    @cython.locals(kind=int)
    cpdef add_turning(self, Table table, int place)

    @cython.locals(guesses=bint, slot=int)
    cdef bint _add_starts(self, Table table, tuple actions, bint may_guess) except -1

    @cython.locals(kind=int, slot=int)
    cdef int _add_draw(self, Table table, bint guesses) except -1

    @cython.locals(slot=int)
    cdef int _add_placings(self, Table table, bint taken) except -1

    @cython.locals(kinds=int)
    cdef int _add_flips(self, Table table, tuple actions, bint may_guess) except -1

    @cython.locals(own=Grid, slot=int, kind=int)
    cdef int _add_flip(self, Table table, int flipped, int kinds) except -1

    @cython.locals(place=int, known_by=int)
    cdef int _add_powers(self, Table table, tuple actions, int mover, bint may_trade_next) except -1

    cdef int _add_seeing(self, Table table, int seen, int top) except -1

    @cython.locals(own=Grid)
    cdef int _add_swap(self, Table table, int slot, int card, bint taken) except -1

    cdef int _add_discard(self, Table table, int card) except -1

    @cython.locals(own=Grid)
    cdef int _add_before_flip(self, int top, int power) except -1

    cdef int _add_position(self, int top, int power, bint knocks) except -1

    cdef int _begin_choice(self) except -1

    cdef int _begin_outcome(self, double chance) except -1

    @cython.locals(slot=int, first=int)
    cdef int _set_table(self, Table table) except -1

    cdef int _look_again(self, Table table) except -1

    cdef int _count_odds(self, Table table, int drawn) except -1

    @cython.locals(window=Py_ssize_t, other_window=Py_ssize_t, at=Py_ssize_t)
    cdef bint _are_alike(self, Table table, int slot, int other) except -1

    @cython.locals(
        own=Grid, before=double, by_draw=double, by_take=double, kind=int, best=double, slot=int,
        gain=double, odds=Odds, mean_gift=double, best_slot=int, replaced=Py_ssize_t,
    )
    cdef bint _guess_placings(self, Table table) except -1


cdef bint _hold_the_same(Table table, int slot, int other) except -1
