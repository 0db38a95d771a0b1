"""The use cases, as plain functions that print nothing. Commands and notebooks both call these.

The public ones are listed in the package's own `__init__.py`. The rest may change in any release.
"""
