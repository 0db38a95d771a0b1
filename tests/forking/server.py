"""A fork server's own end. It imports little, as each process that it forks inherits that.

A client connects, and sends three standard streams and a line of JSON. It gets back two lines:
the id of the new process, and later its exit code.
"""

import gc
import json
import os
import select
import signal
import socket
import sys


def fork_on_request():
    """Returns only in a new process, which has the arguments and all else that was asked for."""
    gc.freeze()  # Or a collection would copy every page that the processes share.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(sys.argv[1])) as listener:
        while True:
            if sys.stdin in select.select([listener, sys.stdin], [], [])[0]:
                os._exit(0)  # The tests have ended.
            client, _ = listener.accept()
            if not os.fork():
                break
            client.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    with client:
        if child := os.fork():
            _report_the_end(child, client)
        _set_up(client)


def _report_the_end(child, client):
    try:
        _, status = os.waitpid(child, 0)
        client.sendall(b"%d\n" % os.waitstatus_to_exitcode(status))
    finally:
        os._exit(0)


def _set_up(client):
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    with client.makefile() as lines:
        request = json.loads(lines.readline())
    if request["new_session"]:
        os.setsid()
    client.sendall(b"%d\n" % os.getpid())
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.argv = request["arguments"]
