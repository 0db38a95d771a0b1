cimport cython

from ninehole.rules.hole cimport Hole
from ninehole.rules.match cimport Match

cdef int _LOADED_AT_ONCE

cdef class Table


@cython.final
cdef class Seat:
    cdef readonly Table table
    cdef readonly int index
    cdef readonly bytearray log
    cdef public Py_ssize_t log_sent, faults, room_to_print
    cdef public object number
    cdef public double bank
    cdef public list waiting
    cdef bytes view, legal_actions

    @cython.locals(view=bytes)
    cdef bytes take_view(self)

    @cython.locals(log=cython.p_char, events=bytes)
    cpdef bytes take_events(self)


@cython.final
cdef class Table:
    cdef readonly object spec, order
    cdef readonly Match match
    cdef readonly list faults, output
    cdef public tuple seats
    cdef public bint abandoned
    cdef long long _max_faults, _ask_until
    cdef object _on_over

    @cython.locals(match=Match, seat=Seat)
    cpdef prompt(self)

    @cython.locals(match=Match, hole=Hole)
    cpdef play(self, answer)


@cython.locals(first=Py_ssize_t, at=Py_ssize_t, some=list, seats=list, seat=Seat)
cpdef play_answers(asked, list answers)

@cython.locals(seat=Seat, other=Seat, match=Match, data=bytearray, total=Py_ssize_t)
cdef _load_into_cache(list seats)

@cython.locals(seat=Seat)
cpdef list unannounced(list seats)

@cython.locals(seat=Seat)
cpdef requests_for(list seats, first_id)
