cimport cython

from ninehole.rules.hole cimport Hole
from ninehole.rules.match cimport Match

cdef int CODE_SIZE


@cython.final
cdef class PlayedHole:
    cdef readonly Hole hole
    cdef readonly list codes
    cdef readonly bytearray movers, phases, hands


@cython.locals(at=Py_ssize_t, code=bytes, hole=Hole, played=PlayedHole)
cpdef list play_moves(Match match, bytes moves)
