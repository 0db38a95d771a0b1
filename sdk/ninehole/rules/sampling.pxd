cimport cython

from ninehole.rules.hole cimport Hole
from ninehole.rules.layout cimport Layout
from ninehole.rules.view cimport View


@cython.final
cdef class Hidden:
    cdef bytes grids, stock
    cdef frozenset restocked
    cdef object shuffle


@cython.locals(grids=bytearray, stock=bytearray, rest=bytearray, unknown=list, place=int)
cpdef Hidden guess(View view, rng)

@cython.locals(left=bytearray, cards=bytearray, pack=bytes, card=int, first=Py_ssize_t)
cdef bytes _in_pack_order(View view, bytes copies)

@cython.locals(pool=bytearray, chosen=bytearray, bits=int, left=Py_ssize_t, at=Py_ssize_t)
cpdef bytearray _shuffled(bytes cards, rng)

@cython.locals(
    hole=Hole, cards=Layout, grids=bytes, face_up=bytes, known_by=bytes, seats=int, seat=int,
    owner=int, slot=int, place=int, turn=int, own_place=int, other=int, card=int,
)
cpdef Hole rebuild(View view, Hidden hidden)
