cimport cython

from ninehole.rules.scorer cimport Scorer

cdef int _ANY, _BONUS, _MOST_EXACT, _RANK_COUNT, _JACK, JOKER_RANK, NO_CARD
cdef tuple RANK_OF


@cython.final
cdef class _Term:
    cdef readonly bytes slots
    cdef int paying, sign


@cython.final
cdef class Terms:
    cdef list all, through


@cython.final
@cython.no_gc
cdef class _OpenTerm:
    cdef _Term term
    cdef int rank, hidden, hidden_paying
    cdef int known_points
    cdef bint wild


@cython.final
@cython.no_gc
cdef class _Swaps:
    cdef list gains, costs, open_terms


@cython.final
@cython.no_gc
cdef class Odds:
    cdef Scorer _scorer
    cdef Terms _terms
    cdef readonly bytes copies
    cdef readonly int[14] counts
    cdef readonly int size
    cdef int[14] _points
    cdef double _mean
    cdef dict _swaps

    @cython.locals(card=int, count=int, rank=int, value=int, total=int)
    cdef _count(self, bytes copies)

    @cython.locals(points=double)
    cpdef double expected_score(self, bytes grid) except? -1

    @cython.locals(swaps=_Swaps, gains=tuple, slot=int)
    cpdef tuple gains(self, bytes grid, int card)

    @cython.locals(
        swaps=_Swaps, points=double, cards=int, last_alike=int, best=double, card=int, copies=int,
        alike=int, slot=int,
    )
    cpdef double draw_gain(self, bytes grid, bytes drawable) except? -1

    cdef _Swaps _swaps_into(self, bytes grid)

    @cython.locals(wild=frozenset)
    cdef bint _has_wild(self, bytes grid, int card) except -1

    cdef tuple _gains_afresh(self, bytes grid, int card)

    @cython.locals(
        rank=int, value=int, saved=int, cost=double, gain=double, open_terms=list, found=_OpenTerm
    )
    cdef double _gain(self, bytes grid, _Swaps swaps, int slot, int card) except? -1

    @cython.locals(slot=int, terms=list, open_terms=list, term=_Term, own=double)
    cdef _sift_each_slot(self, bytes grid, _Swaps swaps)

    @cython.locals(total=double, term=_Term, found=_OpenTerm, rank=int)
    cdef double _cancelled(self, bytes grid, list terms) except? -1

    @cython.locals(
        rank=int, own_rank=int, hidden=int, hidden_paying=int, wild=bint, slot=int, card=int,
        known_points=int, value=int, found=_OpenTerm,
    )
    cdef _OpenTerm _sift(self, bytes grid, _Term term, int skip)

    @cython.locals(
        count=int, whole_line=bint, points=double, of_rank=double, ways=double, all_ways=double,
        drawn=int,
    )
    cdef double _worth(self, _OpenTerm found, int rank, int extra_points) except? -1


cdef bint _pays(_Term term, int slot) except -1
