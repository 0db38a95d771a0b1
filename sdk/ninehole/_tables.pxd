cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.view cimport View

cdef double _LONG_MOVE
cdef list UNSENT


@cython.final
cdef class Progress:
    cdef readonly list ids
    cdef double began
    cdef list _actions
    cdef dict _failures, _printed
    cdef Py_ssize_t _sent
    cdef object _last_long

    @cython.locals(place=Py_ssize_t)
    cpdef add(self, answer, double ended=*)
    cpdef add_printed(self, text)


@cython.final
cdef class _Table:
    cdef object seat, seats, rules, time_left, driver, _bot_without_events, _room
    cdef double move_time

    cdef bot_after(self, news)
    cdef take_printed(self)
    cdef View view(self, data, Menu choices, double now)


@cython.final
cdef class Tables:
    cdef object _kind, _params, _time_left
    cdef dict _tables
    cdef bint _has_warned

    @cython.locals(table=_Table)
    cpdef finish(self, end)

    @cython.locals(numbers=list, views=list, legal_actions=list, events=list, table=_Table)
    cpdef answer_in_turn(self, requests, Progress progress)

    @cython.locals(table=_Table)
    cpdef answer_together(self, requests, Progress progress, expect_more)


cdef _code_of(action, Menu choices)
