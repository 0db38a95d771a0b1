"""The checkout and the release, on the same Python and with the very same dependencies."""

import compileall
import functools
import os
import site
import subprocess
import sys
import sysconfig
import venv
import zlib
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.runs import scratch

_RELEASE_COMMIT = "227d17f33c1bc546b7f45821f748c9c868b04933"
RELEASE = _RELEASE_COMMIT[:7]
ROOT = Path(__file__).resolve().parents[2]
_UNWANTED_VARIABLES = ("NINEHOLE_", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "OPENBLAS_")


def environment() -> dict[str, str]:
    """That of a user who has set nothing."""
    return {k: v for k, v in os.environ.items() if not k.startswith(_UNWANTED_VARIABLES)}


class Install(NamedTuple):
    folder: Path
    """Of a virtual environment."""

    def command(self, program: str, *words: object) -> list[str]:
        return [str(self.folder / "bin" / program), *map(str, words)]

    def run(self, program: str, *words: object, **variables: str) -> str:
        """What it prints. If it fails, so does the benchmark."""
        command, env = self.command(program, *words), environment() | variables
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout

    def core(self) -> str:
        """Whether it is compiled."""
        return self.run("ninehole", "--version").splitlines()[-1]


def checkout() -> Install:
    packages = [ROOT / "sdk/ninehole", ROOT / "server/ninehole_server", ROOT / "sample_bots"]
    build = [sys.executable, ROOT / "sdk/compile_core.py", *packages]
    subprocess.run(list(map(str, build)), stdout=sys.stderr, check=True)
    for package in packages:
        compileall.compile_dir(package, quiet=1)
    return _warmed_up(Install(Path(sys.prefix)))


@functools.cache
def release() -> Install:
    python = zlib.crc32(f"{os.path.realpath(sys.executable)} {sys.version}".encode())
    folder = ROOT / ".tools" / f"ninehole-{RELEASE}-{python:08x}"
    link = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}), "dependencies.pth")
    if not link.exists():
        print(f"Installing release {RELEASE} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin/python"), "install"]
        source = f"git+{ROOT.as_uri()}@{_RELEASE_COMMIT}"
        subprocess.run([*pip, "--quiet", "--no-deps", "--compile", source], check=True)
    # The release's own packages come first on its path, and the checkout's are not on it.
    link.write_text("\n".join(site.getsitepackages()))
    return _warmed_up(Install(folder))


def _warmed_up(install: Install) -> Install:
    """An untimed run compiles the bytecode of the dependencies, and fills the file cache."""
    with scratch():
        install.run("ninehole", "match", "champion", "--holes", 1)
    return install
