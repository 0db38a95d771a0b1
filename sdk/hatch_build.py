"""The build hook of both wheels. It adds the compiled core, where that can be compiled."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileCore(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        script = Path(__file__).with_name("compile_core.py")
        command = [sys.executable, str(script), *self.build_config.packages]
        if version != "editable":
            command += ["--wheel", self._scratch.name]
        # A compiler that fails must not stop an install, since the source plays the same matches.
        subprocess.run(command, cwd=self.root)
        for index in Path(self._scratch.name).rglob("index.tsv"):
            folder = index.parent.relative_to(self._scratch.name).as_posix()
            build_data["force_include"][str(index.parent)] = f"ninehole/{folder}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
