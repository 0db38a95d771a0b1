cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.odds cimport Odds
from ninehole.rules.view cimport View

cdef tuple _CARDS, _RANKS, _WHOLE_NUMBERS, _KNOWERS, RANK_OF
cdef dict _PHASES, _decimals, _event_lines, _legal_lines
cdef unsigned long long _SEED_MULTIPLIER


@cython.final
cdef class RequestWriter:
    cdef int _seat, _seats
    cdef object _rng_seed
    cdef bytes _start

    @cython.locals(checksum=cython.ulonglong, pieces=list)
    cpdef bytes request(self, View view, bytes news)

    @cython.locals(pile=bytes)
    cdef _add_state(self, list pieces, View view)

    @cython.locals(face_up=list, known_by=list, seat=int)
    cdef _add_grids(self, list pieces, View view)

    @cython.locals(odds=Odds, copies=bytes, card=int, seat=int, _=int)
    cdef _add_odds(self, list pieces, View view)

    @cython.locals(
        odds=Odds, grid=bytes, drawable=bytes, points=double, cards=int, card=int, copies=int,
        best=double, gain=double,
    )
    cdef double _draw_gain(self, View view) except? -1


@cython.locals(start=Py_ssize_t, size=int, event=bytes)
cdef _add_events(list pieces, bytes news)

@cython.locals(by_rank=list, cards=int, card=int, copies=int, rank=int)
cdef _add_draw_odds(list pieces, bytes drawable)

cdef bytes _legal_line(Menu menu)

cdef _add_number(list pieces, bytes key, long number)

@cython.locals(code=int)
cdef _add_each(list pieces, bytes codes, tuple words)

cdef bytes _whole(long number)

@cython.locals(thousandths=cython.longlong)
cdef bytes _decimal(double number)
