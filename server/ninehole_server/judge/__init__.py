"""Measures the luck of a match by the values of `champion`."""
