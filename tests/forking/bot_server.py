"""Forks bots. Each has the modules that `python -m ninehole._launch` would have."""

from forking.server import fork_on_request


def serve():
    from ninehole._launch import main

    fork_on_request()
    main()
