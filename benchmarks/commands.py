"""The real command, for benchmarks to run."""

import subprocess
import sys
from pathlib import Path

NINEHOLE = [sys.executable, "-m", "ninehole_server"]


def ninehole(folder: Path | str, *words: object, with_database: bool = True) -> str:
    """What it prints, with a database in this folder. If it fails, so does the benchmark."""
    command = [*NINEHOLE, *map(str, words), *["--db", "benchmark.db"] * with_database]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
