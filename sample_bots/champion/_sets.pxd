cimport cython

from ._position cimport Grid, Odds

cdef int _ANY_RANK, _NO_RANK
cdef double _MOST


@cython.final
cdef class Sets:
    cdef Odds _odds
    cdef int _unknown
    cdef Py_ssize_t[:, ::1] _lines
    cdef Py_ssize_t[::1] _ranks, _matched, _short, _begun, _line_ranks, _missing
    cdef double[::1] _bonuses, _chances

    @cython.locals(rank=int, line=int, ranks_seen=int, at=Py_ssize_t, kind=Py_ssize_t, lacking=int)
    cdef int count(self, Grid grid) except -1

    @cython.locals(kind=Py_ssize_t, rank=int)
    cdef int add_gains(self, Grid grid) except -1

    @cython.locals(
        bonus=double, one_card_away=double, one_line_away=double, two_cards_away=double, rank=int,
        plenty=double,
    )
    cdef int describe(self, Grid grid, float[:, ::1] grids, int row, int first) except -1

    @cython.locals(lacking=int, at=Py_ssize_t, kind=Py_ssize_t)
    cdef int _lacking(self, Grid grid, int line, int rank) except -1

    @cython.locals(matched=Py_ssize_t, then=Py_ssize_t)
    cdef double _gain(self, int rank, int more_lines) except? -1

    @cython.locals(open_lines=int, line=Py_ssize_t, chance=double, more=int, bonus=double)
    cdef double _expected_bonus(self, int rank) except? -1
