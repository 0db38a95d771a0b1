cimport cython
from libc cimport math

from ._position cimport Grid, Position
from ._table cimport Table

cdef double _LAST_TURN_GAIN, _MOST, _ABOVE_ANY_SCORE


@cython.final
cdef class Knocks:
    cdef Position _position
    cdef float[:, ::1] _moves
    cdef float[::1] _values
    cdef int _first, _rivals, _its_unknown
    cdef double _unit, _penalty, _bonus, _variance, _its_score, _best_other, _highest
    cdef double _last_turn_gain
    cdef bint _doubles, _takes_highest, _zeroes

    @cython.locals(
        position=Position, table=Table, chosen=Grid, rival=Grid, square=double, kind=Py_ssize_t,
        variance=double,
    )
    cdef int weigh_rivals(self) except -1

    @cython.locals(
        position=Position, table=Table, mine=double, lead=double, doubt=double, highest=double,
        ahead=double, its_lead=double, spread=double, stake=double, its_stake=double,
    )
    cdef double describe(self, int row) except? -1

    cdef int _tell(self, int row, int feature, double value) except -1

    @cython.locals(penalty=double, half_point=double, bonus=double, wins=double, loses=double)
    cdef double _stake(self, double score, double ahead, double highest, double spread) except? -1
