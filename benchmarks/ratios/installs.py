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

RELEASE_COMMIT = "c301b57a8b9adc62573d229ec4da17c86072f9bb"
ROOT = Path(__file__).resolve().parents[2]


class Install(NamedTuple):
    folder: Path
    """Of a virtual environment."""

    def run(self, program: str, *words: object, **variables: str) -> str:
        """What it prints. If it fails, so does the benchmark."""
        unwanted = ("NINEHOLE_", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        command = [str(self.folder / "bin" / program), *map(str, words)]
        done = subprocess.run(command, env=inherited | variables, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
        return done.stdout


def checkout() -> Install:
    packages = [ROOT / "sdk/ninehole", ROOT / "server/ninehole_server"]
    build = [sys.executable, ROOT / "sdk/compile_core.py", *packages]
    subprocess.run(list(map(str, build)), stdout=sys.stderr, check=True)
    for package in (*packages, ROOT / "sample_bots"):
        compileall.compile_dir(package, quiet=1)
    return _warmed_up(Install(Path(sys.prefix)))


@functools.cache
def release() -> Install:
    python = zlib.crc32(f"{os.path.realpath(sys.executable)} {sys.version}".encode())
    folder = ROOT / ".tools" / f"ninehole-0.1.0-{python:08x}"
    link = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}), "dependencies.pth")
    if not link.exists():
        print(f"Installing release 0.1.0 in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin/python"), "install"]
        source = f"git+{ROOT.as_uri()}@{RELEASE_COMMIT}"
        subprocess.run([*pip, "--quiet", "--no-deps", "--compile", source], check=True)
    # The release's own packages come first on its path, and the checkout's are not on it.
    link.write_text("\n".join(site.getsitepackages()))
    return _warmed_up(Install(folder))


def _warmed_up(install: Install) -> Install:
    """An untimed run compiles the bytecode of the dependencies, and fills the file cache."""
    with scratch():
        install.run("ninehole", "match", "champion", "--holes", 1)
    return install
