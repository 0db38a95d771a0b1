"""A requirements.txt is compared with the host's packages, and never refuses a bot by itself."""

from importlib.metadata import version

import pytest

from ninehole_server.model.bots import BotVersion, File
from ninehole_server.runner.requirements import differences_in, requirement_warnings
from support import HASTY, bot_source

OLD_NUMPY = f"numpy==1.0 (the host has {version('numpy')})"
BOTH = (
    f"Its requirements.txt asks for {OLD_NUMPY} and absent (not on the host), which the bot imports"
)
PLAIN = "numpy==1.0\nabsent\n"
FREEZE = "".join(f"absent{n}==1.0\n" for n in range(200)) + "numpy==1.0\npytest==1\ntorch==0.1\n"


def bot_with(requirements, more=None, **keys):
    files = {"bot.py": "import numpy, absent", "requirements.txt": requirements} | (more or {})
    files = {name: File(c if isinstance(c, bytes) else c.encode()) for name, c in files.items()}
    return BotVersion(name="b", params={}, files=files, origin="b", entry="bot.py", **keys)


def found_in(requirements, more=None):
    return list(differences_in(bot_with(requirements, more), False, with_advice=False))


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        PLAIN.strip(),
        PLAIN + PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        PLAIN.replace("\n", "\r").encode("utf-8-sig"),
        f"# Zoë's packages\n{PLAIN}".encode("cp1252"),
        "\n  numpy == 1.0  # Fast. \\\n\n\tabsent\t\n# torch",
        "numpy[a,b]==1.0 ; python_version >= '3'\nabsent\ntorch; sys_platform == 'none'",
        "numpy==1.0 \\\n    --hash=sha256:ab \\\n    --hash=sha256:cd\n    # via x\nabsent \\",
        f"--index-url https://example.org/simple\n-f wheels\n--pre\n-c limits.txt\n{PLAIN}",
        f"-e .\n../mine\nC:\\code\\mine\nhttps://example.org/a.zip\nmine.tar.gz\n{PLAIN}",
        "numpy==1.0\n-e git+https://me:secret@example.org/a.git@v1#egg=absent",
        "numpy==1.0\nabsent @ file:///C:/build/absent_1700/work",
        "numpy==1.0\nwheels/absent-1.0-py3-none-any.whl",
        "numpy==1.0\nhttps://example.org/absent-1.0-py3-none-any.whl#sha256=ab",
        f"random\nninehole==0.0.1\nninehole_sdk\nTyping_Extensions>=1\n{PLAIN}",
        "-r more/base.txt",
        "--requirement=.\\more\\base.txt",
    ],
)
def test_a_file_as_people_save_it(saved):
    more = {"more/base.txt": "numpy==1.0\n-r last.txt", "more/last.txt": "absent\n-r base.txt"}
    assert found_in(saved, more) == [BOTH]


@pytest.mark.parametrize(
    "saved, cause",
    [
        ("# Mine\npip install numpy", "line 2 of requirements.txt is not understood"),
        ("numpy=1.26=py311", "line 1 of requirements.txt is not understood"),
        ("a; " + "(" * 5000, "line 1 of requirements.txt is not understood"),
        ("-r /etc/passwd", "/etc/passwd is not among the bot's files"),
        (bytes(range(256)), "requirements.txt is not text"),
        ("numpy\n" * 2001, "requirements.txt is over the limit of 2,000 lines"),
        ("#" * (2 << 20), "requirements.txt is over the limit of 1 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_named(saved, cause):
    assert found_in(saved) == [f"Not all of its requirements were checked: {cause}"]


def test_what_the_bot_imports_comes_first_and_the_rest_is_cut_short():
    imported, others = found_in(FREEZE)
    assert imported == f"Its requirements.txt asks for {OLD_NUMPY}, which the bot imports"
    assert "absent4==1.0 (not on the host) and 197 more, which the bot may not need" in others


def test_a_bot_that_starts_is_warned_only_of_what_its_own_code_imports():
    files = {
        "bot.py": "from brain import think",
        "brain/__init__.py": "from . import model",
        "brain/model.py": "import numpy, sklearn.tree",
        "train.py": "import torch, bot",
    }
    (warning,) = requirement_warnings(bot_with(FREEZE + "scikit_learn==0.0.1", files), False)
    assert f"asks for {OLD_NUMPY} and scikit_learn==0.0.1 (" in warning and "torch" not in warning
    assert not list(requirement_warnings(bot_with(FREEZE, {"bot.py": HASTY}), False))


def test_a_bot_with_its_own_python_is_not_compared_with_the_hosts():
    assert not list(requirement_warnings(bot_with(PLAIN, python="/venv/bin/python"), False))


@pytest.mark.slow
def test_a_class_plays_with_a_whole_freeze_and_those_left_out_are_told_why(here):
    tops = {"ann": "import numpy", "bob": "import absent7", "cy": "import numpy; numpy.gone"}
    for name, top in tops.items():
        here.write(f"{name}/bot.py", bot_source(top=top))
        here.write(f"{name}/requirements.txt", FREEZE.encode("utf-16"))
    terms = "--holes", 1, "--move-time", 60
    warnings = here.json("check", "ann", *terms)["warnings"]
    assert warnings == [f"It starts, but its requirements.txt asks for {OLD_NUMPY}."]
    here.run("run", *tops, "greedy", "--skip-broken", "--rounds", 1, *terms)
    bob, cy = (each["cause"] for each in here.json("standings")["left_out"])
    assert "asks for absent7==1.0 (not on the host), which the bot imports" in bob
    assert f"asks for {OLD_NUMPY}, which the bot imports" in cy
    assert all("he author can" in cause and "he host can" in cause for cause in (bob, cy))
