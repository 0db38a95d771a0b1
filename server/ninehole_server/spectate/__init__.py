"""The live state of a tournament, the gRPC service that spectators follow, and its client."""
