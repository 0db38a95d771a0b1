cimport cython

cdef int _MOST_SCANNED


@cython.final
cdef class Menu:
    cdef readonly bytes codes
    cdef readonly tuple actions
    cdef readonly frozenset allowed
    cdef readonly dict code_of
    cdef tuple _split_codes

    @cython.locals(at=Py_ssize_t)
    cpdef bytes find(self, answer)
