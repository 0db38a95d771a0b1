"""Memory in in-memory files counts against the limit, and none of it counts twice."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from ninehole_server.runner import sandbox
from ninehole_server.runner.memory import MemoryLimit
from ninehole_server.runner.toolchains import runtime_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells of these files")
needs_bwrap = pytest.mark.skipif(
    not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bubblewrap"
)

HELD = 40  # MiB. Python itself takes under 20 more.
TOOLS = f"""
import ctypes, mmap, os, sys, tempfile
SIZE = {HELD} << 20
libc = ctypes.CDLL(None)
libc.shmat.restype = ctypes.c_void_p

def filled(file):
    os.posix_fallocate(file, 0, SIZE)
    return file

def touched(memory):
    memory[::4096] = bytes(len(memory) // 4096)
    return memory

def segment(attached):
    number = libc.shmget(0, SIZE, 0o600)
    address = ctypes.c_void_p(libc.shmat(number, None, 0))
    ctypes.memset(address, 1, SIZE)
    if attached:
        libc.shmctl(number, 0, None)  # It is then removed when the process ends.
    else:
        libc.shmdt(address)

def in_children(work, stay):
    for _ in range(2):
        done, tell = os.pipe()
        if not (child := os.fork()):
            work()
            os.write(tell, b".")
            stay and sys.stdin.read()
            os._exit(0)
        os.read(done, 1)
        stay or os.waitpid(child, 0)
"""
ANYWHERE = {
    "a memfd": "filled(os.memfd_create(''))",
    "a memfd that is open twice": "os.dup(filled(os.memfd_create('')))",
    "a mapped memfd": "m = touched(mmap.mmap(filled(os.memfd_create('')), SIZE))",
    "a memfd of a pool": "m = mmap.mmap(filled(os.memfd_create('')), SIZE)\n"
    "in_children(lambda: touched(m), stay=True)",
    "a memfd with holes": "os.truncate(filled(os.memfd_create('')), SIZE + (20 << 20))",
    "a deleted file": "f = tempfile.TemporaryFile(dir='/dev/shm'); filled(f.fileno())",
    "a mapped file": "f = tempfile.TemporaryFile(dir='/dev/shm')\n"
    "m = touched(mmap.mmap(filled(f.fileno()), SIZE))",
    "private copies of a file's pages": "SIZE //= 2\n"
    "m = touched(mmap.mmap(filled(os.memfd_create('')), SIZE, mmap.MAP_PRIVATE))",
    "an attached segment": "segment(attached=True)",
    "shared memory of a pool": "m = mmap.mmap(-1, SIZE); in_children(lambda: touched(m), True)",
}
IN_THE_SANDBOX = {
    "a closed file in /tmp": "os.close(filled(os.open('/tmp/a', os.O_CREAT | os.O_RDWR)))",
    "a closed file in /dev/shm": "os.close(filled(os.open('/dev/shm/a', os.O_CREAT | os.O_RDWR)))",
    "a detached segment": "segment(attached=False)",
    "shared memory that children filled": "m = mmap.mmap(-1, SIZE)\n"
    "in_children(lambda: touched(m), stay=False)",
    "shared memory that is not resident": "m = touched(mmap.mmap(-1, SIZE))\n"
    "m.madvise(mmap.MADV_DONTNEED)",
}


@contextmanager
def holding(code, sandboxed=False):
    """The tree of a process that has run this code."""
    python = os.path.realpath(sys.executable)
    command = [python, "-I", "-S", "-c", f"{TOOLS}\n{code}\nprint(flush=True)\nsys.stdin.read()"]
    if sandboxed:
        command = sandbox.wrap(command, Path("/usr/bin"), runtime_of(python), [])
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"\n"
        root = psutil.Process(process.pid)
        yield [root, *root.children(recursive=True)]


def is_over(tree, mebibytes):
    limit = MemoryLimit(mebibytes)
    exceeded = limit.exceeded_by({"bot": tree})
    limit.exceeded_by({})
    return exceeded == {"bot"}


@pytest.mark.parametrize("way", ANYWHERE)
def test_an_in_memory_file_counts_once(way):
    with holding(ANYWHERE[way]) as tree:
        assert is_over(tree, HELD) and not is_over(tree, HELD + 20)


@needs_bwrap
@pytest.mark.parametrize("way", ANYWHERE | IN_THE_SANDBOX)
def test_an_in_memory_file_counts_once_in_the_sandbox(way):
    with holding((ANYWHERE | IN_THE_SANDBOX)[way], sandboxed=True) as tree:
        assert is_over(tree, HELD) and not is_over(tree, HELD + 20)


@pytest.mark.parametrize("sandboxed", [False, pytest.param(True, marks=needs_bwrap)])
def test_the_files_of_others_do_not_count(sandboxed):
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        os.posix_fallocate(file.fileno(), 0, HELD << 20)
        code = "" if sandboxed else f"reading = open({file.name!r})"
        with holding("segment(attached=True)"), holding(code, sandboxed) as tree:
            assert not is_over(tree, 20)


@needs_bwrap
def test_nothing_keeps_the_segments_of_a_sandbox_that_has_gone():
    def tables():
        return [file for file in psutil.Process().open_files() if "sysvipc" in file.path]

    limit = MemoryLimit(HELD)
    with holding("segment(attached=False)", sandboxed=True) as tree:
        assert limit.exceeded_by({"bot": tree}) and tables()
    assert not limit.exceeded_by({}) and not tables()
