"""Runs a bot under bubblewrap. The bot can see only the paths that this module names."""

import csv
import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ninehole_server.util.errors import InputError

MAX_PROCESSES = 64
ENVIRONMENT = {"HOME": "/tmp", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1"}

_MAX_THREADS = 512
_SCRATCH_BYTES = 64 << 20
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_JAVA_SETTINGS = list(Path("/etc").glob("java*"))
_SYSTEM = [
    *(f"{root}/{part}" for root in ("", "/usr", "/usr/local") for part in ("bin", "lib", "lib64")),
    *("/usr/include", "/usr/local/include", "/usr/libexec", "/usr/share"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
    *map(str, [*_JAVA_SETTINGS, "/etc/crypto-policies"]),
]
# The sandbox's own /etc, which names its one user and its loopback address.
_ETC = {Path("/etc", file.name): file for file in Path(__file__).with_name("etc").iterdir()}
_ISOLATION = [
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", "sandbox"),
    *("--uid", "1000", "--gid", "1000"),  # As in etc/passwd.
    *("--proc", "/proc", "--dev", "/dev"),
    *("--size", str(_SCRATCH_BYTES), "--tmpfs", "/dev/shm"),
]
_RESOURCE_LIMITS = ["prlimit", f"--nproc={_MAX_THREADS}", "--nofile=256", "--core=0"]


def wrap(
    command: Sequence[str],
    bot_folder: Path,
    visible: Iterable[Path],
    private: Iterable[Path],
    room: int = _SCRATCH_BYTES,
) -> list[str]:
    """The command that runs this one in the sandbox. `private` paths are hidden everywhere.

    It may write `room` bytes in its own /tmp.
    """
    mounts = {place: place.resolve() for place in (*map(Path, _SYSTEM), *visible, bot_folder)}
    mounts = {place: real for place, real in mounts.items() if real.exists()} | _ETC
    private = [*private, *(java / "management" for java in _JAVA_SETTINGS)]  # It has passwords.
    words = [shutil.which("bwrap") or "bwrap", *_ISOLATION, "--size", str(room), "--tmpfs", "/tmp"]
    for place, real in sorted(mounts.items()):
        words += ["--ro-bind", str(real), str(place)]
    for secret in sorted({Path(os.path.realpath(path)) for path in private}, reverse=True):
        if secret.exists() and secret not in mounts.values():
            words += _hide(secret, mounts)
    words += ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", str(bot_folder)]
    return [*words, "--", *_RESOURCE_LIMITS, f"--fsize={room}", "--", *command]


@functools.cache
def installed_packages() -> list[Path]:
    """The packages on this interpreter's path, wherever they were installed.

    A folder that PYTHONPATH or `pip install --target` names may hold the user's own files too. So
    from those, only what an installer has recorded is taken.
    """
    found = []
    for folder in (Path(os.path.abspath(folder)) for folder in sys.path):
        if folder.name in _PACKAGE_FOLDERS:
            found.append(folder)
            continue
        for record in folder.glob("*.dist-info/RECORD"):
            rows = csv.reader(record.read_text("utf-8", "replace").splitlines())
            names = {row[0].partition("/")[0] for row in rows if row}
            found += [folder / name for name in names - {"", ".", "..", "__pycache__"}]
    return found


def require(why: str = "") -> None:
    """Give the reason `why` it is needed, unless the user has asked for it."""
    try:
        _require_working()
    except InputError as error:
        if not why:
            raise
        raise InputError(
            f"{why}, and {error}\nOr, to let such bots do whatever you can on this machine, add "
            "--trust, or put trusted = true in the file"
        ) from None


@functools.cache
def _require_working() -> None:
    """Check by launching bubblewrap, since some systems have it but forbid what it does."""
    if sys.platform != "linux":
        raise InputError("the sandbox needs Linux. Host in a Linux virtual machine")
    if not shutil.which("bwrap"):
        raise InputError(
            "the sandbox needs bubblewrap 0.8 or later, and bwrap is not on the PATH. "
            "Install it, as with: sudo apt install bubblewrap"
        )
    trial = subprocess.run(wrap(["true"], Path("/usr/bin"), [], []), capture_output=True, env={})
    if trial.returncode:
        raise InputError(
            f"the sandbox cannot start: {trial.stderr.decode(errors='replace').strip()}\n"
            "It needs bubblewrap 0.8 or later, prlimit, and user namespaces. Most containers "
            "forbid those. On Ubuntu 24.04 or later, allow them, now and after each reboot, with:\n"
            "  echo kernel.apparmor_restrict_unprivileged_userns=0 | "
            "sudo tee /etc/sysctl.d/60-ninehole.conf\n"
            "  sudo sysctl --system"
        )


def _hide(secret: Path, mounts: dict[Path, Path]) -> Iterator[str]:
    for place, real in mounts.items():
        if secret.is_relative_to(real):
            inside = str(place / secret.relative_to(real))
            if not secret.is_dir():
                yield from ("--ro-bind", os.devnull, inside)
                continue
            yield from ("--tmpfs", inside)
            for needed in (p for p in mounts if p.is_relative_to(inside)):
                yield from ("--ro-bind", str(mounts[needed]), str(needed))
            yield from ("--remount-ro", inside)
