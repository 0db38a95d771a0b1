"""The limits of a container, read from a copy of the files that Linux would show."""

import os

import pytest

from ninehole_server.runner import machine
from ninehole_server.workers.jobs import usual_jobs

V2 = {
    "cpu.max": "250000 100000",
    "memory.max": "1000",
    "memory.current": "700",
    "memory.stat": "anon 500\nactive_file 50\ninactive_file 150",
}
V1 = {
    "cpu/cpu.cfs_quota_us": "250000",
    "cpu/cpu.cfs_period_us": "100000",
    "memory/memory.limit_in_bytes": "1000",
    "memory/memory.usage_in_bytes": "700",
    "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 150",
}
NO_LIMITS = {"cpu.max": "max 100000", "memory.max": "max"}
NO_LIMITS |= {"cpu/cpu.cfs_quota_us": "-1", "memory/memory.limit_in_bytes": str(2**63 - 4096)}


@pytest.fixture
def inside(here, monkeypatch):
    def inside(own, files):
        for name, text in files.items():
            here.write(f"groups/{name}", f"{text}\n")
        monkeypatch.setattr(machine, "_OWN_CGROUPS", here.write("own", own))
        monkeypatch.setattr(machine, "_CGROUPS", here.path / "groups")
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)

    return inside


@pytest.mark.parametrize(
    "own, files",
    [
        ("0::/", V2),
        ("0::/slice/job", {f"slice/{k}": v for k, v in V2.items()} | {"slice/job/cpu.max": "max"}),
        ("4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/", V1),
        ("4:memory:/job\n2:cpu:/job", {k.replace("/", "/job/"): v for k, v in V1.items()}),
    ],
    ids=["v2 container", "v2 parent", "v1 container", "v1 job"],
)
def test_a_containers_limits_apply(inside, own, files):
    inside(own, files)
    assert (machine.cores(), machine.free_memory()) == (3, 450)


def test_a_group_with_no_limits_has_the_whole_machine(inside):
    inside("4:memory:/\n2:cpu:/\n0::/", V1 | V2 | NO_LIMITS)
    assert machine.cores() == 16
    assert 1000 < machine.free_memory() < 2**62


def test_a_container_with_no_memory_to_spare_gets_no_workers(inside):
    inside("0::/", V2 | {"cpu.max": "max 100000", "memory.current": "2000"})
    assert usual_jobs(matches=1000, seats=2) <= 1
