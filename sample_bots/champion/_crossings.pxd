cimport cython

from ._position cimport Grid, Odds, Position

cdef int _RANKS, _SPARE, _WAITING, _MATCHED, _NONE


@cython.final
cdef class Crossings:
    cdef Position _position
    cdef int _unknown
    cdef double _unit
    cdef Py_ssize_t[:, ::1] _lines
    cdef Py_ssize_t[::1] _ranks, _spare_ranks, _uses, _open_slots
    cdef float[::1] _values, _savings
    cdef double[:, ::1] _gains
    cdef double[::1] _worst

    @cython.locals(slot=int, rank=int, line=int, at=Py_ssize_t)
    cdef int describe_grid(self, Grid grid, float[:, ::1] grids, int row, int first) except -1

    @cython.locals(
        position=Position, top=int, completes=double, may_give=double, may_get=double, rank=int
    )
    cdef int describe_move(self, float[:, ::1] moves, int row, int first) except -1

    @cython.locals(rank=int, at=Py_ssize_t, slot=Py_ssize_t, kind=Py_ssize_t)
    cdef int _rank_of(self, Grid grid, int line, int but_slot) except -2

    @cython.locals(
        rank=int, odds=Odds, kind=Py_ssize_t, gain=double, at=Py_ssize_t, other=Py_ssize_t
    )
    cdef void _try_completing(self, Grid grid, int line, int slot) except *

    @cython.locals(
        total=double, by_a_draw=double, at_unknown=double, at_waiting=double, rank=int,
        gain=double, chance=double, slot=Py_ssize_t,
    )
    cdef int _describe_hopes(self, Grid grid, float[:, ::1] grids, int row, int first) except -1

    @cython.locals(
        odds=Odds, spare_ranks=int, worst=double, second=double, excess=double, two_more=double,
        waiting=double, matched=double, slot=int, kind=Py_ssize_t, value=double, lowering=double,
        draw_gain=double, gain=double,
    )
    cdef int _describe_cards(self, Grid grid, float[:, ::1] grids, int row, int first) except -1
