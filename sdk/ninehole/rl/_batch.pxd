cimport cython
from libc.stdint cimport int64_t

from ninehole.rl._encoder cimport Encoder
from ninehole.rules.hole cimport Hole
from ninehole.rules.match cimport Match


@cython.final
cdef class Batch:
    cdef readonly Encoder encoder
    cdef readonly list matches
    cdef list _luck
    cdef object _rewards

    @cython.locals(match=Match, hole=Hole)
    cpdef play(self, Py_ssize_t row, bytes code)

    @cython.locals(ended=list, row=Py_ssize_t, match=Match, hole=Hole, codes=list, code=bytes)
    cpdef list play_numbers(self, const int64_t[::1] numbers, signed char[::1] illegal)

    @cython.locals(row=Py_ssize_t, match=Match, hole=Hole)
    cpdef observe(self, float[::1] out, signed char[::1] masks, int64_t[::1] seats)

    @cython.locals(total=double, seat=Py_ssize_t, score=double)
    cdef _pay(self, Py_ssize_t row, scores)
