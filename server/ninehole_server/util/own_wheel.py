"""Packs the Ninehole that is running as a wheel of plain Python, which installs on any system."""

import email
import tempfile
import tomllib
from collections.abc import Iterator
from email.message import Message
from importlib import metadata, resources
from pathlib import Path
from typing import NamedTuple

from wheel.wheelfile import WheelFile

_TAG = "py3-none-any"
_WHEEL = f"Wheel-Version: 1.0\nGenerator: ninehole\nRoot-Is-Purelib: true\nTag: {_TAG}\n"
# A checkout has no list of its files, and may hold others, such as a teacher's own bot beside the
# samples. A test compares these patterns with the repository.
_FILES = {
    "ninehole": "py.typed **/*.py **/*.pxd v1/*.pyi",
    "ninehole_server": "py.typed **/*.py */*.pxd runner/etc/* "
    "web/templates/**/*.html web/templates/**/*.css web/templates/**/*.js web/templates/kit/*.json",
    "sample_bots": "py.typed __init__.py random.py greedy.py counter.py montecarlo.py tactician.py "
    "champion/_*.py champion/_*.pxd champion/bot.py champion/train.py champion/weights/*.npz "
    "starters/[Bb]ot.* javascript/bot.* javascript/package.json javascript/referee.proto",
}


class Wheel(NamedTuple):
    name: str
    content: bytes


def own_wheel() -> Wheel:
    installed = metadata.distribution("ninehole")
    about = email.message_from_string(installed.read_text("METADATA") or "")
    if (sdk := _folder_of("ninehole").parent).name == "sdk":
        _update_from_checkout(about, sdk.with_name("pyproject.toml"))
    stem = f"ninehole-{about['Version']}"
    info = {"METADATA": about.as_string(), "WHEEL": _WHEEL}
    for name in ("entry_points.txt", "licenses/LICENSE"):
        info[name] = installed.read_text(name) or ""
    with tempfile.TemporaryDirectory(prefix="ninehole-") as folder:
        with WheelFile(file := Path(folder, f"{stem}-{_TAG}.whl"), "w") as wheel:
            for name, path in sorted(_own_files()):
                wheel.writestr(name, path.read_bytes())
            for name, text in info.items():
                wheel.writestr(f"{stem}.dist-info/{name}", text)
        return Wheel(file.name, file.read_bytes())


def _folder_of(package: str) -> Path:
    return Path(str(resources.files(package)))


def _own_files() -> Iterator[tuple[str, Path]]:
    for package, patterns in _FILES.items():
        folder = _folder_of(package)
        for path in {path for pattern in patterns.split() for path in folder.glob(pattern)}:
            name = path.relative_to(folder.parent).as_posix()
            if "/." not in name:
                yield name, path


def _update_from_checkout(about: Message, pyproject: Path) -> None:
    """An editable install keeps the version and the requirements of the day that it was made."""
    project = tomllib.loads(pyproject.read_text(encoding="utf-8"))["project"]
    about.replace_header("Version", project["version"])
    del about["Requires-Dist"], about["Provides-Extra"]
    for requirement in project["dependencies"]:
        about["Requires-Dist"] = requirement  # This adds a header, and replaces none.
    for extra, requirements in project["optional-dependencies"].items():
        about["Provides-Extra"] = extra
        for requirement in requirements:
            about["Requires-Dist"] = f"{requirement}; extra == '{extra}'"
