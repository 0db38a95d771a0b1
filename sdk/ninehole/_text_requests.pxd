cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.odds cimport Odds
from ninehole.rules.view cimport View

cdef tuple _CARDS, _RANKS, _FLAGS, _KNOWERS, RANK_OF
cdef dict _PHASES, _event_lines, _legal_lines
cdef unsigned long long _SEED_MULTIPLIER
cdef unsigned char _POINT, _ZERO


@cython.final
cdef class _Text:
    cdef bytearray written
    cdef Py_ssize_t size

    @cython.locals(byte=cython.uchar, at=Py_ssize_t, written=bytearray)
    cdef int add(self, bytes word) except -1

    @cython.locals(code=cython.uchar)
    cdef int add_each(self, bytes codes, tuple words) except -1

    cdef int add_line(self, bytes key, long long number) except -1
    cdef int add_whole(self, long long number) except -1

    @cython.locals(thousandths=cython.ulonglong, at=Py_ssize_t, written=bytearray, place=int)
    cdef int add_decimal(self, double number) except -1

    @cython.locals(at=Py_ssize_t)
    cdef int _add_digits(self, unsigned long long number) except -1

    cdef inline Py_ssize_t _grow_by(self, Py_ssize_t size) except -1


@cython.final
cdef class RequestWriter:
    cdef int _seat, _seats
    cdef object _rng_seed
    cdef bytes _start

    @cython.locals(checksum=cython.ulonglong, text=_Text)
    cpdef bytes request(self, View view, bytes news)

    @cython.locals(pile=bytes)
    cdef _add_state(self, _Text text, View view)

    @cython.locals(face_up=list, known_by=list, seat=int)
    cdef _add_grids(self, _Text text, View view)

    @cython.locals(odds=Odds, drawable=bytes, seat=int)
    cdef _add_odds(self, _Text text, View view)


@cython.locals(start=Py_ssize_t, size=int, event=bytes)
cdef _add_events(_Text text, bytes news)

@cython.locals(by_rank=cython.int[14], cards=int, card=int, copies=int, rank=int)
cdef _add_draw_odds(_Text text, bytes drawable)

cdef bytes _legal_line(Menu menu)
