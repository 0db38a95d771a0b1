cimport cython

from ninehole.rules.hole cimport Hole
from ninehole.rules.match cimport Match
from ninehole.rules.odds cimport Odds

cdef int NO_CARD, NOBODY, _FLIP, _DRAW, _SWAP, _PEEK, _TRADE, _ANY_SLOT


@cython.final
cdef class Luck:
    cdef object _rules
    cdef int _size
    cdef bytes _alike, _pack
    cdef Hole _hole
    cdef bytearray _known, _unseen
    cdef list _luck

    @cython.locals(hole=Hole, size=int, kind=int, seat=int, known=bytearray, place=int)
    cpdef list play(self, Match match, bytes code)

    cdef _begin(self, Hole hole)
    cdef _turn(self, Hole hole, int place, double share)
    cdef _swap(self, Hole hole, int place)

    @cython.locals(
        odds=Odds, grid=bytes, found=double, total=double, other=int, copies=int, gains=tuple,
        worth=double,
    )
    cdef _see(self, int card, int seat, int slot, double least, double share)
