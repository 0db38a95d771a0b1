cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.view cimport View

cdef int _PHASE, _DRAWN, _FINISHER, _KNOCKER, _HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE
cdef int _GRIDS, _RANKS, _PHASES, _VALUE, _WILD, _POWER, _CARD, _GREATEST_LEAD, _MOST_MENUS, NOBODY
cdef bytes _RANK_OF


@cython.final
cdef class Encoder:
    cdef readonly object rules
    cdef readonly int seats, inputs, actions
    cdef readonly list codes, numbers
    cdef int _size, _places, _holes, _turn_limit, _pack_size
    cdef bytes _pack_by_rank, _wild, _powers
    cdef float[::1] _values
    cdef list _legal

    @cython.locals(by_menu=dict, legal=list, number=Py_ssize_t)
    cdef int write_mask(self, Menu menu, int seat, signed char[::1] masks, Py_ssize_t row) except -1

    @cython.locals(
        seats=int, places=int, totals=int, pile=int, pile_size=int, start=Py_ssize_t, at=Py_ssize_t,
        own=int, step=int, lead=double,
    )
    cdef int write(self, bytes data, int seat, float[::1] out, Py_ssize_t row) except -1

    @cython.locals(
        seats=int, places=int, face_up=Py_ssize_t, known_by=Py_ssize_t, place=int, step=int,
        knowers=int, other=int,
    )
    cdef Py_ssize_t _write_grids(self, bytes data, int seat, float[::1] out, Py_ssize_t at) except -1

    cdef inline int _write_card(self, int card, float[::1] out, Py_ssize_t at) except -1

    @cython.locals(
        recycled=int, recycled_size=int, stock_size=int, unseen=Py_ssize_t, draws=Py_ssize_t,
        rank=int, total=int,
    )
    cdef Py_ssize_t _write_shares(self, bytes data, int pile, float[::1] out, Py_ssize_t at) except -1

    cdef inline Py_ssize_t _write_seat(self, int which, int seat, float[::1] out, Py_ssize_t at) except -1


@cython.locals(encoder=Encoder, row=Py_ssize_t, view=View)
cpdef write_views(Encoder first, views, float[::1] out, signed char[::1] masks)

cdef int _short(bytes data, int at) except -1

@cython.locals(high=int)
cdef int _signed(bytes data, int at) except? -1

@cython.locals(added=int, place=int, card=int)
cdef int _count(bytes data, int start, int end, int sign, float[::1] out, Py_ssize_t at) except? -1

@cython.locals(rank=int)
cdef int _divide(float[::1] out, Py_ssize_t at, double total) except -1
