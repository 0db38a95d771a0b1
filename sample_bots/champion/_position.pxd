cimport cython

from ._table cimport Table

cdef int _JOKER, _ANY_RANK, _NOT_YET
cdef long long _ONE


@cython.final
cdef class Odds:
    cdef double[::1] shares, of_draw, _rank_points, _any_chance, _any_saving
    cdef double mean, mean_draw
    cdef int _kinds, _joker_line, _total
    cdef float[::1] _values, _savings
    cdef Py_ssize_t[::1] _ranks, _rank_counts

    @cython.locals(
        rank=Py_ssize_t, missing=Py_ssize_t, kind=Py_ssize_t, total=int, count=int, points=double,
        value=double, share=double,
    )
    cdef int count(self, Table table, int seen) except -1

    @cython.locals(total=double, kind=Py_ssize_t)
    cdef int draw_from(self, bytes drawable) except -1

    @cython.locals(chance=double, dealt=int)
    cdef double chance(self, int rank, int missing) except? -1

    @cython.locals(points=double)
    cdef double saving(self, int rank, int missing, double chance) except? -1

    @cython.locals(rank=int, chance=double)
    cdef int _add_up_ranks(self, int missing) except -1


@cython.final
cdef class Grid:
    cdef int seat, size, face_down, loose_count, unknown_count, _unknown
    cdef Py_ssize_t[::1] cards, known_by, patterns, loose, _pattern_of, _fits, _rank_fitting
    cdef double[::1] _times, _never
    cdef double score, draw_gain, kept, _known_points, _unit
    cdef bint _lines_cross
    cdef float[::1] gains, _values, _savings, _outlook
    cdef float[:, ::1] _best_gains
    cdef long long[::1] _loose
    cdef Py_ssize_t[:, ::1] _windows, _lines

    @cython.locals(start=Py_ssize_t, slot=Py_ssize_t)
    cdef int read(self, Table table) except -1

    @cython.locals(score=double, window=Py_ssize_t)
    cdef double outlook(self) except? -1

    @cython.locals(
        loose=cython.longlong, window=Py_ssize_t, pattern=Py_ssize_t, kind=Py_ssize_t,
        slot=Py_ssize_t, unknown_count=int, points=double,
    )
    cdef int study(self) except -1

    @cython.locals(gain=double, kind=Py_ssize_t)
    cdef int weigh(self, Odds odds) except -1

    @cython.locals(kinds=Py_ssize_t, pattern=Py_ssize_t, kind=Py_ssize_t, window=Py_ssize_t)
    cdef int _find_gains(self) except -1

    @cython.locals(code=Py_ssize_t, at=Py_ssize_t, pattern=Py_ssize_t)
    cdef Py_ssize_t _pattern_in(self, Py_ssize_t window) except -1

    @cython.locals(
        score=double, slot=Py_ssize_t, line=Py_ssize_t, fits=Py_ssize_t, missing=int,
        points=double, at=Py_ssize_t, kind=Py_ssize_t, rank=int, chance=double, extra=double,
    )
    cdef double _expected_score(self, Odds odds) except? -1


@cython.final
cdef class Position:
    cdef Table table
    cdef Odds odds
    cdef Grid own, next, previous
    cdef readonly list rivals
    cdef int top, power
    cdef bint knocks, may_flip
