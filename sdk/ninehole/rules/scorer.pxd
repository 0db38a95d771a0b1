cimport cython

cdef int JOKER
cdef long long _ONE
cdef tuple RANK_OF


@cython.final
cdef class Scorer:
    cdef readonly tuple values, savings, lines, set_bonuses
    cdef readonly frozenset wild
    cdef readonly int joker_line
    cdef readonly bytes alike

    @cython.locals(cards=bytes, points=int)
    cpdef int score(self, grid) except? -1

    @cython.locals(counts=dict, line=tuple)
    cpdef dict sets(self, bytes cards)

    @cython.locals(cards=bytes, matched=list, optional=list, best=list, line=tuple, count=Py_ssize_t)
    cpdef list cancelled(self, grid)

    @cython.locals(
        value=int, saved=int, points=int, free_slots=cython.longlong, slot=Py_ssize_t, line=tuple
    )
    cdef int _total(self, bytes cards, list cancelled) except? -1


@cython.locals(slot=Py_ssize_t, rank=int, other=int)
cdef bint _has_one_rank(bytes cards, tuple line) except -1
