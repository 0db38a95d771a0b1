"""The one rules engine. It does no I/O.

This package is private: bots import what they need from `ninehole` itself.
"""
