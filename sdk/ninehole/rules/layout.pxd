cimport cython

cdef int NO_CARD
cdef long long _ONE


@cython.final
cdef class Layout:
    cdef public int size, everyone, reshuffles, upcard, stock_size, _hole, _seats
    cdef public bytes dealt
    cdef public bytearray grids, pile, stock, face_up, known_by
    cdef public list face_down, seen
    cdef public set _restocked
    cdef public object _shuffle

    @cython.locals(twin=Layout)
    cpdef Layout copy(self)

    cpdef bytes grid(self, int seat)

    @cython.locals(stock=bytearray, step=Py_ssize_t, place=Py_ssize_t, card=int)
    cdef int draw(self, int seat, int turn) except -1

    cdef reshuffle(self)

    @cython.locals(place=int, down=cython.longlong, seen=bytearray)
    cdef lay_up(self, int seat, int slot, int card)

    @cython.locals(place=int, viewer=int, seen=bytearray)
    cdef lay_down(self, int seat, int slot, int card, int known_by)

    cdef hide_drawn(self, int seat, int slot, int card)

    @cython.locals(place=int)
    cdef int show(self, int viewer, int seat, int slot) except -1

    @cython.locals(a=int, b=int, row=bytearray)
    cdef exchange(self, int seat, int slot, int other, int their_slot)

    cpdef bytes recycled(self, int viewer)
