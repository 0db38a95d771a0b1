"""What a bot finds in the sandbox: the host's packages wherever they are, and a small /etc."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import pytest

from support import ROOT, bot_source

pytestmark = pytest.mark.skipif(
    not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bubblewrap"
)
QUICK = ["--rounds", "1", "--holes", "1", "--sandbox"]


def first_line_of(here, bot):
    (log,) = here.json("logs", bot)["bots"]
    assert log["faults"] == []
    return json.loads(log["output"].splitlines()[0])


def test_a_bot_has_a_user_a_localhost_and_a_pool_and_is_killed_first(here):
    top = """
    import getpass, json, multiprocessing, socket
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        in_pool = pool.apply(eval, ["__import__('ninehole').Bot.__name__"])
    with socket.create_server(("localhost", 0)) as server:
        socket.create_connection(("localhost", server.getsockname()[1])).close()
    while Path("/proc/self/oom_score_adj").read_text() != "1000\\n":
        time.sleep(0.01)
    print(json.dumps([in_pool, getpass.getuser(), Path("/etc/passwd").read_text().count("\\n")]))
    """
    here.write("mine.py", bot_source(top=top))
    here.run("run", "mine.py", "greedy", *QUICK)
    assert first_line_of(here, "mine") == ["Bot", "bot", 1]


@pytest.mark.skipif(not shutil.which("java"), reason="it needs Java")
def test_java_finds_its_security_file(here):
    source = """class Main { public static void main(String[] words) {
        System.out.println(java.security.Security.getProperty("keystore.type"));
    } }"""
    here.write("mine/Main.java", source)
    here.write("mine/bot.toml", 'command = ["java", "Main.java"]\nfiles = ["Main.java"]')
    here.run("run", "mine", "greedy", *QUICK, code=1)  # It prints, and never connects.
    assert here.json("logs", "mine")["bots"][0]["output"].splitlines()[0] == "pkcs12"


@pytest.mark.parametrize("layout", ["--user", "--target"])
def test_packages_outside_the_interpreter_are_seen_and_nothing_beside_them(here, layout):
    """The host is the bare interpreter, with links to this environment's packages in a home."""
    home = here.path / "home"
    variables = {"PATH": os.environ["PATH"], "HOME": str(home)}
    sources = [str(ROOT / folder) for folder in ("sdk", "server", "")]
    if layout == "--user":
        packages = Path(sysconfig.get_path("purelib", "posix_user", {"userbase": home / ".local"}))
        private = ["home/notes.txt", "home/.local/share/notes.txt", "home/.local/lib/notes.txt"]
        packages.parent.mkdir(parents=True)
        packages.symlink_to(sysconfig.get_path("purelib"))
    else:
        packages = home / "project"
        private = ["home/notes.txt", "home/project/mine.py", "home/project/__pycache__/mine.pyc"]
        packages.mkdir(parents=True)
        for package in Path(sysconfig.get_path("purelib")).iterdir():
            if package.name != "__pycache__":
                (packages / package.name).symlink_to(package)
        sources.append(str(packages))
    variables["PYTHONPATH"] = os.pathsep.join(sources)
    private = [str(here.write(name, "")) for name in private]
    top = f"""
    import json, subprocess
    from importlib import metadata
    subprocess.run([sys.executable, "-c", "import ninehole._client"], check=True)
    print(json.dumps([metadata.version("numpy"), list(filter(os.path.exists, {private}))]))
    """
    here.write("mine.py", bot_source(top=top))
    host = [sys._base_executable, "-P", "-m", "ninehole_server", "run", "mine.py", "champion"]
    subprocess.run([*host, *QUICK], env=variables, check=True)
    assert first_line_of(here, "mine") == [metadata.version("numpy"), []]
