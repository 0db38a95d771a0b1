from ninehole.rules.hole cimport Hole
from ninehole.rules.sampling cimport guess, rebuild


cdef class Simulation:
    cdef public Hole _hole
