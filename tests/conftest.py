import gc
import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from forking.servers import SERVERS
from support import ROOT, Folder, shared_folder

# The tests here start many processes, play many matches, or need other programs.
SLOW = [
    "api",
    "arena/test_browsing.py",
    "arena/test_proxies.py",
    "arena/test_running.py",
    "commands",
    "people",
    "promises",
    "reports/test_browser.py",
    "sdk/test_build.py",
    "sdk/test_champion.py",
    "sdk/test_champion_training.py",
    "sdk/test_montecarlo.py",
    "sdk/test_sample_bots.py",
    "server/test_building.py",
    "test_docs.py",
]

# The tests start thousands of Python processes, which should not each compile the package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # Or hosts would inherit that from nohup.
    signal.signal(signal.SIGHUP, lambda *_: None)
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "forked_bots: its own bots are forked, as the samples are; see tests/forking/"
    )


def pytest_collection_modifyitems(items):
    for item in items:
        if any(item.path.is_relative_to(ROOT / "tests" / place) for place in SLOW):
            item.add_marker(pytest.mark.slow)
    # The longest go first, so that no core is left alone with them at the end.
    items.sort(key=lambda item: "test_the_examples_run" not in item.name)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk every library that any test imports.


def pytest_runtest_setup(item):
    SERVERS.bots.samples_only = not item.get_closest_marker("forked_bots")


@pytest.fixture(scope="session", autouse=True)
def fork_servers():
    with SERVERS.running():
        yield


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("NINEHOLE_CACHE", str(shared_folder(tmp_path_factory) / "cache"))
    for name in ("NINEHOLE_DB", "FORCE_COLOR", "TTY_COMPATIBLE", "NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, which is also the working one."""
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)


@pytest.fixture
def anyio_backend():
    return "asyncio"
