"""The gRPC service that deals, keeps the clocks and charges faults."""
