cimport cython

from ninehole.rules.menus cimport Menu
from ninehole.rules.odds cimport Odds

cdef int _PHASE, _DRAWN, _FINISHER, _KNOCKER, _HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE, _RECYCLED_SIZE
cdef int _PARTS_START, _TOTALS
cdef tuple CARD_OR_NONE, PHASES, _SEATS_IN, _IS_SET
cdef dict CARDS


cdef class View:
    cdef public object _rules, _clock
    cdef public bytes _data
    cdef public Menu _menu
    cdef int _seats, _seat, _size
    cdef tuple _grid, _grids
    cdef list _grid_codes
    cdef Odds _odds

    @cython.locals(low=int, high=int)
    cdef int _field(self, int at) except -1

    cdef int _grid_size(self) except -1

    cdef Py_ssize_t _start(self, int part) except -1

    cdef bytes _part(self, int part)

    @cython.locals(start=Py_ssize_t, size=Py_ssize_t)
    cpdef list _rows(self, int part)

    cdef bytes _codes(self, int seat)

    cdef tuple _by_seat(self, int part, tuple meanings)

    cdef Py_ssize_t _pile_start(self) except -1

    @cython.locals(start=Py_ssize_t)
    cdef bytes _pile(self)

    @cython.locals(start=Py_ssize_t)
    cdef bytes _recycled(self)

    @cython.locals(copies=bytearray)
    cdef bytes _unplaced(self, bint less_recycled)

    cpdef Odds _counted(self)

    @cython.locals(pool=bytes)
    cpdef bytes _drawable(self)


@cython.locals(cards=bytearray, code=int, _=int)
cpdef bytes each_copy(bytes copies)

@cython.locals(card=int)
cdef _take_out(bytearray copies, bytes cards)

cdef tuple _look_up(bytes codes, tuple meanings)

@cython.locals(shares=dict, total=int, code=int, count=int)
cdef dict _shares(bytes copies)
