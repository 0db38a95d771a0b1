"""Compiles, with Cython, every module that has a `.pxd` file and has changed.

    python sdk/compile_core.py sdk/ninehole server/ninehole_server sample_bots

The output goes in the SDK's package. `ninehole/_build.py` describes it, and loads it.
"""

import argparse
import hashlib
import os
import re
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "binding": False,  # Quicker to compile. Modules with public classes turn it on.
    "boundscheck": True,
    "nonecheck": True,
    "auto_pickle": True,
    "overflowcheck": False,
    "emit_code_comments": False,
}
# -O2 takes a third longer to compile, and runs no faster.
# A fused multiply-add rounds differently from Python, and would change the moves of seeded bots.
C_FLAGS = ["/O2", "/fp:precise"] if sys.platform == "win32" else ["-O1", "-g0", "-ffp-contract=off"]
C_FLAGS += ["-DCYTHON_USE_TYPE_SPECS=1"]  # So that a bot's tests can patch `View`.

# Importing it would import the whole SDK, whose dependencies are missing while a wheel is built.
_BUILD = runpy.run_path(str(Path(__file__).parent / "ninehole" / "_build.py"))
_COMPILE_C = """
import sys, setuptools
name, *flags = sys.argv[1:]
setuptools.setup(
    name=name,
    ext_modules=[setuptools.Extension(name, [name + ".c"], extra_compile_args=flags)],
    script_args=["--quiet", "build_ext", "--build-lib", "out"],
)
"""


@dataclass(frozen=True)
class Module:
    source: Path
    package: Path
    extension: str
    """The compiled file's name. It holds a digest of all that goes into the file."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="+", type=lambda folder: Path(folder).resolve())
    parser.add_argument("--wheel", type=Path, help="write here, for packages that lie side by side")
    options = parser.parse_args()
    packages: list[Path] = options.packages
    sdk = next(package for package in packages if package.name == "ninehole")
    output = (options.wheel or sdk) / _BUILD["FOLDER"]
    index = output / _BUILD["INDEX"]
    # Taken first, so that a file which is edited during the build counts as changed.
    digests = {file: _BUILD["digest"](file) for package in packages for file in sources_in(package)}
    modules = list(modules_in(packages, digests))
    missing = [module for module in modules if not (output / module.extension).exists()]
    if missing and not has_compiler():
        print("Ninehole will run as pure Python. A C compiler and Python's headers make it faster.")
        return
    output.mkdir(parents=True, exist_ok=True)
    if missing:
        print(f"Compiling {len(missing)} of the core's {len(modules)} modules...", flush=True)
        compile_all(missing, packages, output)
    extensions = {module.source: module.extension for module in modules}
    lines = []
    for file, digest in digests.items():
        package = next(package for package in packages if file.is_relative_to(package))
        parent = ".." if options.wheel else os.path.relpath(package.parent, sdk)
        folder, path = Path(parent, package.name), file.relative_to(package)
        lines.append(
            f"{digest}\t{folder.as_posix()}\t{path.as_posix()}\t{extensions.get(file, '')}\n"
        )
    index.with_suffix(".new").write_text("".join(lines), "utf-8")
    index.with_suffix(".new").replace(index)
    for file in output.iterdir():
        if file != index and file.name not in extensions.values():
            file.unlink()


def sources_in(package: Path) -> Iterator[Path]:
    for declarations in sorted(package.rglob("*.pxd")):
        yield declarations
        if declarations.with_suffix(".py").exists():
            yield declarations.with_suffix(".py")


def modules_in(packages: Sequence[Path], digests: dict[Path, str]) -> Iterator[Module]:
    settings = (metadata.version("cython"), DIRECTIVES, C_FLAGS)
    for package in packages:
        for source in (file for file in sources_in(package) if file.suffix == ".py"):
            needed = {source, *declarations_for(source, list(digests))}
            inputs = [digest for file, digest in digests.items() if file in needed]
            path = source.relative_to(package).as_posix()
            key = hashlib.sha256(repr((path, inputs, settings)).encode()).hexdigest()[:12]
            yield Module(source, package, f"{source.stem}-{key}{EXTENSION_SUFFIXES[0]}")


def declarations_for(source: Path, files: Sequence[Path]) -> list[Path]:
    """The module's `.pxd` file and all that it cimports, directly or not.

    Cython's own search for these misses `from package cimport module`.
    """
    found = [source.with_suffix(".pxd")]
    for file in found:
        statements = re.findall(
            r".*\bcimport\b(?:\s*\([^)]*|(?:.*\\\n)*.*)", file.read_text("utf-8")
        )
        names = {f"{word}.pxd" for word in re.findall(r"\w+", " ".join(statements))}
        found += [other for other in files if other.name in names and other not in found]
    return found


def has_compiler() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "trial.c").write_text(
            "#include <Python.h>\nPyMODINIT_FUNC PyInit_trial(void) { return NULL; }\n"
        )
        try:
            compile_c("trial", Path(scratch))
        except subprocess.CalledProcessError:
            return False
    return True


def compile_all(modules: Sequence[Module], packages: Sequence[Path], output: Path) -> None:
    largest_first = sorted(modules, key=lambda module: -module.source.stat().st_size)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(compile_module, module, packages, output) for module in largest_first]
    failures = [error for job in jobs if (error := job.exception())]
    for error in failures:
        if not isinstance(error, subprocess.CalledProcessError):
            raise error
        print(error.output, file=sys.stderr)
    if failures:
        sys.exit(f"{len(failures)} of the core's modules did not compile.")


def compile_module(module: Module, packages: Sequence[Path], output: Path) -> None:
    name, root = module.source.stem, module.package.parent
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        command = [sys.executable, "-P", "-m", "cython", "-o", str(Path(scratch, f"{name}.c"))]
        command += [f"-X{directive}={value}" for directive, value in DIRECTIVES.items()]
        command += [f"-I{package.parent}" for package in packages]
        print(run([*command, str(module.source.relative_to(root))], root), end="")
        compile_c(name, Path(scratch)).replace(output / module.extension)


def compile_c(name: str, folder: Path) -> Path:
    run([sys.executable, "-c", _COMPILE_C, name, *C_FLAGS], folder)
    return next((folder / "out").iterdir())


def run(command: Sequence[str], folder: Path) -> str:
    return subprocess.check_output(
        command, cwd=folder, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


if __name__ == "__main__":
    main()
