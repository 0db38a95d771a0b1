"""Spreads matches over runners: the host's own, worker processes, or those of a Dask cluster."""
