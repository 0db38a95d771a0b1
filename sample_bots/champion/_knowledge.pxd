cimport cython

from ._position cimport Grid, Position

cdef int PEEK_OTHER, PEEK_OWN, PEEK_TRADE, TRADE, _MOVER, _NEXT_SEAT, _LOSS, _GAIN


@cython.final
cdef class Knowledge:
    cdef Position _position
    cdef int _unknown
    cdef double _unit
    cdef bint _has_trades
    cdef float[::1] _values
    cdef float[:, ::1] _stakes, _in_one_line

    @cython.locals(
        owner=int, mean=double, owner_knows=int, others_know=int, secrets=int, spied=int,
        peeked=int, peeked_too=int, unaware=double, best_exposed=double, slot=Py_ssize_t,
        known_by=int, above_mean=double, by_owner=bint, by_others=bint, by_rival=bint,
        by_mover=bint, exposed=double, face_up=int,
    )
    cdef bint describe_grid(self, Grid grid, float[:, ::1] grids, int row, int first) except -1

    @cython.locals(position=Position, own=Grid, power=int, wanted=double, slot=Py_ssize_t)
    cdef void describe_powers(self, float[:, ::1] moves, int row, int first) except *

    @cython.locals(count=int, above_mean=double, mean=double, peek=Py_ssize_t, slot=Py_ssize_t)
    cdef int _describe_lines_of_peeks(
        self, Grid grid, float[:, ::1] grids, int row, int first
    ) except -1

    @cython.locals(own=Grid, partners=int, harm=double, gain=double, rival=Grid, slot=Py_ssize_t)
    cdef int _describe_trades(self, float[:, ::1] moves, int row, int first) except -1

    @cython.locals(most=double, window=Py_ssize_t)
    cdef double _stake(self, Grid grid, int column) except? -1
