"""The gRPC service that deals, keeps the clocks and charges faults."""

import ninehole  # noqa: F401  It must choose the build before any compiled module here is imported.
