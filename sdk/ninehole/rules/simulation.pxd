from ninehole.rules.hole cimport Hole


cdef class Simulation:
    cdef public Hole _hole
