"""Runs a bot's build: `python build_script.py FOLDER COMMAND...`. It may be in the sandbox.

The build runs in a temporary copy of the folder, and all that it prints goes to standard error.
If it succeeds, standard output gets each file that it made or changed: a line of JSON with the
file's name, its size and whether it is executable, and then its bytes. That can be read with
strict limits, which a zip or a tar from somebody else cannot.
"""

import filecmp
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

NO_SUCH_PROGRAM = 127  # As a shell exits.


def main(source: Path, command: list[str]) -> int:
    folder = Path(tempfile.mkdtemp(), source.name)
    shutil.copytree(source, folder)
    os.chdir(folder)
    try:
        program = shutil.which(command[0]) or command[0]  # Windows would look only for an .exe.
        code = subprocess.run([program, *command[1:]], stdout=sys.stderr).returncode
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return NO_SUCH_PROGRAM
    if code:
        return code if code > 0 else 128 - code
    for path in filter(Path.is_file, sorted(folder.rglob("*"))):
        name, status = path.relative_to(folder), path.stat()
        if not _is_same(path, source / name):
            heading = [name.as_posix(), status.st_size, bool(status.st_mode & 0o100)]
            sys.stdout.buffer.write(json.dumps(heading).encode() + b"\n")
            with path.open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.flush()
    return 0


def _is_same(built: Path, original: Path) -> bool:
    if not original.is_file() or built.stat().st_mode != original.stat().st_mode:
        return False
    return filecmp.cmp(built, original, shallow=False)


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
    except OSError as error:
        sys.exit(f"its files could not be collected: {error.strerror}")
