cimport cython

cdef int MAX_SEATS, NO_CARD, _HEADER_SIZE
cdef long long _ONE
cdef frozenset _NOWHERE


@cython.final
cdef class Layout:
    cdef public bytearray _data
    cdef public int size, everyone, reshuffles, upcard, stock_size, pile_size, _hole, _seats, _places
    cdef public int _face_up_at, _known_by_at, _pile_at, _grids_at, _stock_at
    cdef public long long[8] face_down
    cdef public bytes dealt
    cdef public frozenset _restocked
    cdef public object _shuffle

    @cython.locals(twin=Layout)
    cpdef Layout copy(self)

    @cython.locals(start=int)
    cpdef bytes grid(self, int seat)

    cpdef int card(self, int seat, int slot) except -1
    cpdef bytes recycled(self, int viewer)

    @cython.locals(
        data=bytearray, recycled=bytes, view=bytes, counts=int[5], at=int, place=int, knows=int
    )
    cdef bytes observe(
        self, int seat, int phase, int hand, int finisher, int knocker, int to_play, int turn
    )

    cdef bytes _seen_by(self, int viewer)

    @cython.locals(data=cython.p_char)
    cdef bytes _read(self, Py_ssize_t start, Py_ssize_t end)

    @cython.locals(length=int, step=int, at=int, card=int)
    cdef int draw(self, int seat, int turn) except -1

    cdef int take(self) except -1
    cdef discard(self, int card)
    cdef reshuffle(self)
    cpdef set_stock(self, bytes cards)

    cdef lay_up(self, int seat, int slot, int card)
    cdef lay_down(self, int seat, int slot, int card, int known_by)
    cdef hide_drawn(self, int seat, int slot, int card)
    cdef int show(self, int viewer, int seat, int slot) except -1

    @cython.locals(a=int, b=int, grids=bytearray, face_up=bytearray, known_by=bytearray)
    cdef exchange(self, int seat, int slot, int other, int their_slot)

    @cython.locals(place=int)
    cdef _lay(self, int seat, int slot, int card, bint face_up, int known_by)
