cimport cython

cdef int _MOST_CARDS, _GROUPS


@cython.locals(
    pack=bytes, tickets=bytes, shuffled=bytearray, size=Py_ssize_t, place=int, group=int, at=int,
    starts=int[65], ends=int[64], order=short[1024],
)
cpdef bytearray shuffle_cards(bytes key, cards, int hole, int count)

@cython.locals(at=int)
cdef bint _is_lower(bytes tickets, int place, int other) except -1
