"""Process trees, and the watchdog that holds them to their limits."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from ninehole_server.model.matches import Limits
from ninehole_server.runner import process_trees
from ninehole_server.runner.process_trees import TREE_ID_VARIABLE, ProcessTrees, identify
from ninehole_server.runner.workspace import open_workspace

HOARD = [sys.executable, "-c", "input(); hoard = b'x' * 10**8; input()"]


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(command, tree_id="", **options):
            options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            options |= {"env": os.environ | {TREE_ID_VARIABLE: tree_id}, "start_new_session": True}
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def workspace():
    with open_workspace([], Limits(memory_limit=50), []) as workspace:
        yield workspace


def watchdog_of(workspace):
    return workspace.watchdog._child.process


def survives(cat):
    cat.stdin.write(b"still here\n")
    return cat.stdout.readline() == b"still here\n"


def start_with_orphans(start, workspace):
    """Returns a tree's id, its root, and a socket that ends when all of its processes have gone."""
    ours, theirs = socket.socketpair()
    script = "(env -i sleep 600 &); (setsid sleep 600 &); echo; exec cat"
    with theirs:
        tree_id = workspace.new_tree_id()
        root = start(["sh", "-c", script], tree_id, pass_fds=[theirs.fileno()])
    workspace.watchdog.watch(tree_id, root.pid, 0)
    root.stdout.readline()
    return tree_id, root, ours


@pytest.mark.parametrize("trouble", ["the watchdog dies", "the folder is removed"])
def test_the_memory_limit_still_applies_and_is_named(start, workspace, trouble):
    tree_id = workspace.new_tree_id()
    workspace.watchdog.watch(tree_id, (bot := start(HOARD)).pid, 0)
    if trouble == "the watchdog dies":
        watchdog_of(workspace).kill()
    else:
        shutil.rmtree(workspace.folder)
    bot.stdin.write(b"\n")
    assert bot.wait() == -9
    assert workspace.exceeded_limit(tree_id) == "the memory_limit of 50 MiB"
    assert workspace.folder.stat().st_mode & 0o777 == 0o700


def test_each_tree_has_its_own_limit_on_processes(start, workspace):
    script = "sleep 600 & sleep 600 & echo; exec cat"
    free_id, limited_id = workspace.new_tree_id(), workspace.new_tree_id()
    workspace.watchdog.watch(free_id, (free := start(["sh", "-c", script], free_id)).pid, 0)
    free.stdout.readline()
    workspace.watchdog.watch(
        limited_id, (limited := start(["sh", "-c", script], limited_id)).pid, 2
    )
    assert limited.wait() == -9
    assert workspace.exceeded_limit(limited_id) == "the limit of 2 processes"
    assert survives(free)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs the setsid command")
@pytest.mark.parametrize("order", ["watchdog first", "tree first"])
def test_a_new_watchdog_kills_the_orphans_of_a_tree(start, workspace, order):
    tree_id, _, line = start_with_orphans(start, workspace)
    first = watchdog_of(workspace)
    if order == "watchdog first":
        first.kill()
        first.wait()
        workspace.watchdog.kill(tree_id)
    else:
        psutil.Process(first.pid).suspend()
        workspace.watchdog.kill(tree_id)
        first.kill()
    with line:
        assert line.recv(1) == b""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs the setsid command")
def test_orphans_are_killed_after_their_root_has_gone(start):
    with open_workspace([], Limits(), []) as workspace:
        _, root, line = start_with_orphans(start, workspace)
        root.kill()
        root.wait()
        watchdog_of(workspace).kill()
    with line:
        assert line.recv(1) == b""


def test_a_stranger_that_has_taken_a_bots_id_is_left_alone(start):
    stranger = start(["cat"])
    now = identify(stranger.pid)
    dead_bot = now._replace(started=now.started - 1)
    trees = ProcessTrees("test-")
    trees.add("test-1", dead_bot)
    assert trees.members_by_tree() == {}
    trees.kill_all()
    process_trees.kill(dead_bot)
    assert survives(stranger)
    process_trees.kill(now)
    assert stranger.wait() == -9


@pytest.mark.parametrize("older", [True, False])
def test_a_parents_id_counts_only_if_the_parent_is_older(start, monkeypatch, older):
    """Linux gives an orphan a new parent, so the id that Windows would keep is put in its place."""
    first = start(["cat"])
    while identify((second := start(["cat"])).pid).started == identify(first.pid).started:
        second.kill()
    bot, other = (first, second) if older else (second, first)
    ppid = psutil.Process.ppid
    monkeypatch.setattr(
        psutil.Process, "ppid", lambda self: bot.pid if self.pid == other.pid else ppid(self)
    )
    trees = ProcessTrees("test-")
    trees.add("test-1", identify(bot.pid))
    trees.kill({"test-1"})
    assert bot.wait() == -9
    assert other.wait() == -9 if older else survives(other)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this score")
def test_children_that_were_started_before_the_tree_was_known_are_killed_first_too(start):
    root = start(["sh", "-c", "sleep 600 & echo $!; wait"])
    child = int(root.stdout.readline())
    trees = ProcessTrees("test-")
    trees.add("test-1", identify(root.pid))
    members = {process.pid for process in trees.members_by_tree()["test-1"]}
    score = Path(f"/proc/{child}/oom_score_adj").read_text()
    trees.kill_all()
    assert (members, score) == ({root.pid, child}, "1000\n")
