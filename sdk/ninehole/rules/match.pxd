cimport cython

from ninehole.rules.hole cimport Hole
from ninehole.rules.view cimport View


@cython.final
cdef class Match:
    cdef public object rules, _shuffle
    cdef public Hole hole
    cdef public int seats, moves_in_hole
    cdef public list logs, scores
    cdef public tuple totals
    cdef public bytearray moves
    cdef public bint over

    @cython.locals(hole=Hole)
    cpdef play(self, bytes code)

    cpdef View view(self)
    cdef _deal(self)
