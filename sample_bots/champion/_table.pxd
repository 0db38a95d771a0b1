cimport cython

cdef int _PHASE, _IN_HAND, _FINISHER, _KNOCKER, _HOLE, _TURN, _STOCK_SIZE, _PILE_SIZE
cdef int _RECYCLED_SIZE, _CARDS, _OPENING, _DRAWN, _TAKEN, _NOBODY


@cython.final
cdef class Table:
    cdef public bytearray cards, face_up, known_by
    cdef public bytes unseen, drawable
    cdef public int seats, card, offered, finisher, order, turn
    cdef public bint knocked, opening

    @cython.locals(
        size=int, kind_by_code=bytes, everyone=int, place=Py_ssize_t, given=Py_ssize_t, seats=int
    )
    cdef _lay_out(self, game, int mover, bytes cards, bytes face_up, bytes known_by)

    @cython.locals(row=bytearray)
    cdef trade(self, int place, int other)


@cython.locals(
    data=bytes, mover=int, seats=int, kind_by_code=bytes, places=int, face_up=int, known_by=int,
    totals=int, cards=bytes, table=Table, pile_start=int, pile_end=int, recycled_end=int,
    phase=int, top=int, stock_size=int, unseen=bytearray, seen_end=int, elsewhere=int,
    drawable=bytearray, code=int,
)
cpdef Table read_view(game, view)

@cython.locals(low=int, high=int)
cdef int _number(bytes data, int at) except -1

@cython.locals(known=int, code=int)
cdef int _take_out(bytearray copies, bytes codes, bytes kind_by_code) except -1
