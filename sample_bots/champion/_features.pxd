cimport cython

from ._crossings cimport Crossings
from ._knocks cimport Knocks
from ._knowledge cimport Knowledge
from ._position cimport Grid, Odds, Position
from ._sets cimport Sets
from ._table cimport Table

cdef int NO_POWER, _MOST_DOWN, _GIFT_FEATURES, _DOWN, _SCORE, _DRAW_GAIN, _SEEN_DOWN, _KNOWLEDGE
cdef int _SETS, _GRID_CROSSINGS, _GIFTS, _KNOCKS, _POWERS, _FLIPS, _MOVE_CROSSINGS


@cython.final
cdef class Describer:
    cdef Position position
    cdef readonly int count
    cdef int _table_count, _rivals, _kinds, _size, _turn_limit
    cdef object _all
    cdef Py_ssize_t[:, ::1] _patterns
    cdef Py_ssize_t[:, :, ::1] _rival_patterns
    cdef float[:, ::1] _grids, _moves, _rival_grids, _tables, _odds
    cdef Py_ssize_t[::1] _top, _table_of
    cdef float[::1] _lead, _values
    cdef unsigned char[::1] _settled
    cdef float[:, :, ::1] _gains
    cdef double[:, ::1] _gifts
    cdef Knowledge _knowledge
    cdef Knocks _knocks
    cdef Sets _sets
    cdef Crossings _crossings
    cdef bint _has_last_round, _finisher_knocks
    cdef double _unit, _best_rival, _mean_rival
    cdef bint _has_secrets, _hides_swaps, _has_mean_gift, _rivals_know_more

    @cython.locals(rival=Grid)
    cdef int set_table(self, Table table) except -1

    @cython.locals(
        position=Position, row=int, best=double, total=double, rival=Grid,
        window=Py_ssize_t, even_odds=double, kind=Py_ssize_t,
    )
    cdef int add_table(self) except -1

    @cython.locals(
        position=Position, own=Grid, row=int, window=Py_ssize_t, rivals_know_more=bint,
        lead=double, is_last=bint, has_knock=bint, is_known=bint,
    )
    cdef int add_position(self) except -1

    @cython.locals(position=Position, table=Table)
    cdef bint _reaches_turn_limit(self) except -1

    @cython.locals(rival=Grid, gain=double)
    cdef double _gain_of_later_seats(self) except? -1

    cdef int _study(self, Grid grid) except -1

    cdef bint _describe_grid(self, Grid grid, float[:, ::1] grids, int row) except -1

    @cython.locals(
        position=Position, previous=Grid, finishes=bint, ahead=double, may_give=double,
        may_get=double, at=Py_ssize_t, feature=Py_ssize_t,
    )
    cdef int _describe_move(self, Grid own, int row) except -1

    @cython.locals(
        kind=Py_ssize_t, best=double, over_unknown=double, window=Py_ssize_t, at=Py_ssize_t
    )
    cdef int _list_gifts(self, Grid rival) except -1

    @cython.locals(odds=Odds, feature=Py_ssize_t, mean=double, kind=Py_ssize_t)
    cdef int _find_mean_gift(self) except -1

    @cython.locals(
        rivals=int, fewest=int, one_to_go=int, rival=Grid, offered=double, turns_left=int
    )
    cdef int _describe_table(self, Table table, int row) except -1
