"""A student's machine: an unzipped kit, with its wheel in an environment that has no compiler."""

import os
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

from support import Folder


class Student(Folder):
    """`run`, `read` and `json` use the `ninehole` of the kit, in the kit's folder."""

    def __init__(self, kit, path, installed_by=None):
        """To save an install, give another student as `installed_by`, and share their Python."""
        super().__init__(path)
        with zipfile.ZipFile(kit) as archive:
            archive.extractall(path)
        self.venv = installed_by.venv if installed_by else path / ".venv"
        own = {"PATH": str(self.venv / "bin"), "CC": str(path / "no-compiler")}
        own["XDG_CONFIG_HOME"] = str(path / ".config")  # Each student keeps their own token.
        self.environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | own
        if not installed_by:
            self._install(*path.glob("*.whl"))

    def _install(self, wheel):
        """The dependencies are links to the tests' own, so pip needs no network."""
        venv.create(self.venv, symlinks=True)
        (packages,) = self.venv.glob("lib/*/site-packages")
        for each in Path(sysconfig.get_path("purelib")).iterdir():
            is_ours = each.name.startswith(("ninehole", "sample_bots")) or each.suffix == ".pth"
            if not is_ours:
                (packages / each.name).symlink_to(each)
        pip = [self.venv / "bin/python", "-m", "pip"]
        self._call([*pip, "install", "--no-index", "--no-compile", wheel])
        places = self.python(
            "import importlib.util as u\n"
            "for n in 'ninehole', 'ninehole_server', 'sample_bots': print(u.find_spec(n).origin)"
        )
        assert [Path(line).parents[1] for line in places.splitlines()] == [packages] * 3

    def run(self, *arguments, code=0, env=None):
        return self._call([self.venv / "bin/ninehole", *arguments], code, env)

    def python(self, code):
        """What the code prints."""
        return self._call([self.venv / "bin/python", "-c", code]).stdout

    def _call(self, command, code=0, env=None):
        options = {"cwd": self.path, "env": self.environment | (env or {}), "encoding": "utf-8"}
        done = subprocess.run(list(map(str, command)), capture_output=True, **options)
        assert done.returncode == code, done.stdout[-2000:] + done.stderr
        return done
