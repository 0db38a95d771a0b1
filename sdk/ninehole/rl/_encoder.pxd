cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.view cimport View

ctypedef const unsigned char* Data

cdef int _PHASE, _DRAWN, _FINISHER, _KNOCKER, _HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE
cdef int _GRIDS, _RANKS, _PHASES, _VALUE, _WILD, _POWER, _CARD, _GREATEST_LEAD, _MOST_MENUS, NOBODY


@cython.final
cdef class Encoder:
    cdef readonly object rules
    cdef readonly int seats, inputs, actions
    cdef readonly list codes, numbers
    cdef int _size, _places, _holes, _turn_limit, _pack_size, _play_to
    cdef int[15] _pack_by_rank
    cdef int[256] _ranks, _powers
    cdef float[256] _values, _wild
    cdef list _legal

    @cython.locals(by_menu=dict, legal=list, number=Py_ssize_t)
    cdef int write_mask(self, Menu menu, int seat, signed char[::1] masks, Py_ssize_t row) except -1

    @cython.locals(
        data=Data, seats=int, places=int, first=int, totals=int, pile=int, pile_size=int,
        at=Py_ssize_t, own=int, step=int, lead=double, share=double,
    )
    cdef int write(self, bytes view, int seat, float[::1] out, Py_ssize_t row) except -1

    @cython.locals(place=int, card=int)
    cdef inline Py_ssize_t _write_cards(
        self, Data data, int start, int count, float[::1] out, Py_ssize_t at
    ) except -1

    @cython.locals(
        seats=int, places=int, known_by=Py_ssize_t, place=int, step=int, knowers=int, other=int
    )
    cdef inline Py_ssize_t _write_knowledge(
        self, Data data, int seat, float[::1] out, Py_ssize_t at
    ) except -1

    @cython.locals(pile_size=int, stock_size=int, recycled=int, recycled_size=int, counts=int[15])
    cdef inline Py_ssize_t _write_shares(
        self, Data data, int pile, float[::1] out, Py_ssize_t at
    ) except -1

    cdef inline Py_ssize_t _write_seat(
        self, int which, int seat, float[::1] out, Py_ssize_t at
    ) except -1

    @cython.locals(place=int)
    cdef inline void _count(self, Data data, int start, int count, int sign, int* counts) noexcept


@cython.locals(encoder=Encoder, row=Py_ssize_t, view=View)
cpdef write_views(Encoder first, views, float[::1] out, signed char[::1] masks)

cdef int _short(Data data, int at) noexcept
cdef int _cards_listed(Data data) noexcept

@cython.locals(high=int)
cdef int _signed(Data data, int at) noexcept

@cython.locals(total=int, rank=int)
cdef Py_ssize_t _write_as_shares(int* counts, float[::1] out, Py_ssize_t at) except -1
