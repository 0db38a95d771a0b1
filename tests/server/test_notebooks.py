"""A notebook's bot has all that the notebook did to it, and none of its plots or duels."""

import json
import os
import shutil
import subprocess
import sys
import textwrap

import pytest

from ninehole_server.intake.notebooks import files_of_notebook, values
from ninehole_server.intake.notebooks.left_out import left_out_of
from ninehole_server.intake.searching import entry_of_notebook
from ninehole_server.model.bots import BotVersion, File
from ninehole_server.util.errors import InputError
from support import ROOT

SETUP = """
import ninehole_server as nh
import matplotlib.pyplot as plt
from ninehole import Bot
TABLE = {"k": 0}
def train(table, by=1):
    table["k"] += by
    return [3, 2]
"""
BOT = "class Mine(Bot):\n    def act(self, view):\n        return {}"


def notebook(here, *cells, name="mine.ipynb", **more):
    cells = [{"cell_type": "code", "source": cell, **more} for cell in cells]
    return here.write(name, json.dumps({"cells": cells}))


def left_out(files):
    files = {name: File(content) for name, content in files.items()}
    return left_out_of(BotVersion(name="mine", params={}, files=files, origin=""))


@pytest.fixture
def answer(here, monkeypatch):
    """What the bot's `act` returns after these cells, where no plot or duel can be made."""

    def run(*cells, returns="TABLE['k']"):
        files = files_of_notebook(notebook(here, SETUP, BOT.format(returns), *cells))
        code = files[entry_of_notebook(files)]
        with monkeypatch.context() as patch:
            for module in ("matplotlib", "matplotlib.pyplot", "ninehole_server", "IPython"):
                patch.setitem(sys.modules, module, None)
            exec(code, names := {"__name__": "from_notebook"})
            return names["Mine"]().act(None)

    return run


def cases(text):
    """Cases are separated by a blank line, and the cells of one by `---`."""
    found = textwrap.dedent(text).strip().split("\n\n")
    return pytest.mark.parametrize("cells", [case.split("\n---\n") for case in found], ids=found)


@cases(r"""
    ! echo ready
    train(TABLE)

    !{sys.executable} -m pip install x
    train(TABLE)

    !echo one \
        two (
    train(TABLE)

    files = !ls
    train(TABLE)

    train?
    %matplotlib inline
    %load_ext autoreload
    train(TABLE)

    pip install x
    ---
    ls
    ---
    time train(TABLE)

    %time train(TABLE)

    %time x = train(TABLE)

    %time x = 1
    TABLE["k"] = x

    x = %time len("a")
    TABLE["k"] = x

    %%time
    !ls
    train(TABLE)

    #@title Train
    %%capture --no-stderr output
    %time train(TABLE)
    ---
    output.show()

    %timeit -n 1 -r1 train(TABLE)

    %%timeit -n1 -r1 by = 1
    train(TABLE, by)
    TABLE2 = None

    %prun -s time train(TABLE)

    %%bash
    train(TABLE)
    ---
    train(TABLE)

    for _ in range(1):
        !echo step
        %time train(TABLE)

    >>> for _ in range(1):
    ...     train(TABLE)

    In [3]: train(TABLE)

    pass
    ---
        train(TABLE)
        print(TABLE)

    async def learn():
        train(TABLE)
        return 1
    ---
    done = await learn()
    TABLE["k"] *= done

    async def learn(): train(TABLE)
    later = learn()
    ---
    await later

    get_ipython().run_line_magic("time", "train(TABLE)")
    get_ipython().system("ls")

    if "google.colab" not in str(get_ipython()):
        train(TABLE)

    from google.colab import drive
    drive.mount("/content/drive")
    %cd /content/drive
    import os
    os.chdir("/content/drive/MyDrive")
    TABLE["k"] = len(os.sep)

    try:
        import google.colab
        TABLE["k"] = 5
    except ImportError:
        train(TABLE)

    if __name__ == "__main__":
        train(TABLE)

    text = '''
    !a'''
    %pwd
    TABLE["k"] = text.count("!")

    from tqdm.notebook import tqdm
    from tqdm import tnrange
    for _ in tqdm(tnrange(1)):
        train(TABLE)

    train(TABLE); plt.show(); 1 / 0
""")
def test_a_cell_is_read_as_ipython_reads_it(answer, cells):
    assert answer(*cells) == 1


@cases("""
    curve = train(TABLE)

    train(by=1, table=TABLE)

    train(*[TABLE])

    train(**{"table": TABLE})

    print(train(TABLE))

    assert train(TABLE)

    alias = TABLE
    ---
    alias["k"] = 1

    tables = {"a": [TABLE]}
    ---
    for each in tables["a"]:
        each.update(k=1)

    box = []
    box.append(TABLE)
    ---
    train(box[0])

    curves = [train(table) for table in [TABLE]]

    steps = (train(TABLE) for _ in range(1))
    ---
    list(steps)

    steps = map(train, [TABLE])
    ---
    list(steps)

    def steps():
        yield train(TABLE)
    running = steps()
    ---
    next(running)

    def inner(): TABLE["k"] = 1
    def outer(): return inner()
    ---
    result = outer()

    def replace():
        global TABLE
        TABLE = {"k": 1}
    def outer(): replace()
    outer()

    def better(): return {"k": TABLE["k"] + 1}
    TABLE = better()

    def get(): return TABLE
    get()["k"] = 1

    def learn(table=TABLE): train(table)
    learn()

    def maker(table):
        return lambda: train(table)
    step = maker(TABLE)
    ---
    step()

    import functools
    step = functools.partial(train, TABLE)
    ---
    curve = step()

    change = TABLE.update
    ---
    change(k=1)

    class Trainer:
        def __init__(self, table): self.table = table
        def drill(self): return self._step()
        def _step(self): self.table["k"] = 1
    trainer = Trainer(TABLE)
    ---
    curve = trainer.drill()

    class Base:
        def __call__(self): train(self.table)
    class Trainer(Base):
        table = TABLE
        def __call__(self): super().__call__()
    ---
    Trainer()()

    class Wrapper:
        def __setitem__(self, key, value): TABLE[key] = value
    ---
    Wrapper()["k"] = 1

    class Wrapper:
        @property
        def trained(self): return train(TABLE)
    ---
    Wrapper().trained

    import types
    holder = types.SimpleNamespace(table=TABLE)
    ---
    holder.table["k"] = 1

    def register(function):
        TABLE["k"] = function()
    ---
    @register
    def one(): return 1

    ONE = 1
    def register(function):
        TABLE["k"] = function()
    ---
    @register
    def one(): return ONE

    tables = [[TABLE]]
    copied = tables[:]
    ---
    for number, (table,) in enumerate(copied):
        train(table)

    groups = {}
    groups.setdefault("a", []).insert(0, TABLE)
    ---
    train(dict(all=groups)["all"].get("a")[0])

    from collections import namedtuple
    job = namedtuple("Job", "table")(TABLE)
    ---
    train(job.table)

    class Log: hist = []
    Log.hist.append(1)
    TABLE["k"] = len(Log.hist)

    numbers = iter([0, 1])
    next(numbers)
    TABLE["k"] = next(numbers)

    print("5\\n1", file=(out := open("k.txt", mode="w")), flush=True)
    out.close()
    lines = open("k.txt")
    lines.readline()
    TABLE["k"] = int(lines.read())
    lines.close()

    TABLE.update(k=1, other=2)
    del TABLE["other"]
    TABLE["k"] = len(TABLE)

    exec("train(TABLE)")

    globals()["TABLE"] = {"k": 1}

    import threading
    thread = threading.Thread(target=train, args=(TABLE,))
    thread.start()
    thread.join()

    from ninehole import play_match
    class _Learner(Bot):
        def act(self, view): return self.rng.choice(view.legal_actions)
        def on_match_end(self, result): TABLE["k"] = 1
    ---
    result = play_match([_Learner, _Learner])

    import numpy as np
    weights = np.zeros((2, 2))
    ---
    row = weights[0]
    row += 0.25
    flat = weights.reshape(-1)
    np.add(flat, 0.125, out=flat)
    ---
    TABLE["k"] = weights.sum()

    import json
    with open("table.json", "w") as file:
        json.dump({"k": 1}, file)
    ---
    with open("table.json") as file:
        TABLE = json.load(file)

    import pickle
    NAME = "table.pkl"
    out = open(NAME, "wb")
    pickle.dump({"k": 1}, out)
    out.close()
    ---
    with open(NAME, "rb") as file:
        TABLE = pickle.load(file)

    import os, numpy as np
    os.makedirs("out")
    for step in range(2):
        np.save(f"out/step_{step}", step)
    ---
    TABLE["k"] = np.load("out/step_1.npy")

    from pathlib import Path
    (Path(".") / "k.txt").write_text("1")
    ---
    TABLE["k"] = int(Path("k.txt").read_text())
""")
def test_whatever_may_change_the_bot_is_kept(answer, cells):
    assert answer(*cells) == 1


@cases("""
    plt.plot(train(TABLE))
    plt.show()

    fig, ax = plt.subplots()
    ax.plot(train(TABLE), label=f"{len(TABLE)}")

    curve = train(TABLE)
    ---
    plt.plot(curve)
    print(sorted(TABLE.items()), sum(curve) / 0)
    assert TABLE["k"] == 5

    for i in range(3):
        plt.plot([i, 1 / 0])
    ---
    for i in range(1):
        TABLE["k"] = i + 1
    ---
    for i in range(3):
        print(1 / 0)

    from IPython.display import clear_output
    for step in range(1):
        curve = train(TABLE)
        clear_output()
        fig, ax = plt.subplots()
        ax.plot(curve)
        display(fig)
        print(nh.duel(Mine, "greedy"))

    def learn():
        import matplotlib.pyplot as pyplot
        curve = train(TABLE)
        fig, axes = pyplot.subplots(2)
        axes[0].plot(curve)
        nh.duel(Mine, "greedy")
    learn()

    margins = []
    for k in (0, 1):
        TABLE["k"] = k
        duel = nh.duel(Mine, "greedy")
        margins.append(duel.margin)
    ---
    plt.plot(margins)

    result = train(TABLE)
    TABLE["k"] = len(result) - 1
    ---
    result = nh.duel(Mine, "greedy")
    nh.review(Mine)
    nh.check(Mine)
    result.to_frame("moves").to_csv("moves.csv")

    def judge(bot, table):
        scores = dict(table)
        scores["margin"] = nh.duel(bot, "greedy").margin
        return scores
    train(TABLE)
    scores = judge(Mine, TABLE)

    import pandas as pd, matplotlib
    train(TABLE)
    frame = pd.DataFrame([TABLE])
    frame["twice"] = frame.k / 0 * missing
    frame.sort_values("k").plot()

    train(TABLE)
    scratch = {"k": 0}
    train(scratch, 1 / 0)

    import copy
    train(TABLE)
    train(copy.deepcopy(TABLE), 1 / 0)

    class Mine(Bot):
        def act(self, view):
            TABLE["asked"] = True
            return TABLE["k"]
    train(TABLE)
    ---
    view = nh.match(Mine).view(0, 0)
    print(Mine().act(view))

    TABLE = dict((name, 1) for name in map(str.lower, "K"))
    ---
    duel = nh.duel(Mine, "greedy")
    best = max(TABLE, key=TABLE.get) / 0

    train(TABLE)
    ---
    costs = {}
    for move in nh.duel(Mine, "greedy").to_frame("moves").itertuples():
        costs[move.drawn] = TABLE[move.drawn]
        costs[move.drawn] += TABLE["k"]

    class Table:
        def __getitem__(self, key): return 1
        def __setitem__(self, key, value): self.value = value
    TABLE = Table()
    ---
    print(TABLE["k"] / 0)

    import csv, pickle
    train(TABLE)
    with open("no-such-folder/table.csv", "w") as file:
        csv.writer(file).writerow(TABLE)
        file.write(str(TABLE))
    pickle.dump(TABLE, open("no-such-folder/table.pkl", "wb"))

    import subprocess, time
    subprocess.check_call(["no-such-program"])
    time.sleep(-1)
    TABLE["k"] = int(time.time() > 0)
""")
def test_plots_duels_and_experiments_are_not_run(answer, cells):
    assert answer(*cells) == 1


@cases("""
    Mine.level = 1

    def teach(kind): kind.level = 1
    done = teach(Mine)

    setattr(Mine, "level", 1)

    def learn(self): type(self).level = 1
    Mine.learn = learn
    ---
    Mine().learn()
""")
def test_a_class_attribute_that_training_sets_is_kept(answer, cells):
    assert answer(*cells, returns="self.level") == 1


def test_a_seed_is_kept_with_the_draws_that_follow_it(answer):
    cells = "import random\nrandom.seed(4)", "random.random()", "TABLE['k'] = random.random()"
    exec("\n".join(cells), names := {"TABLE": {}})
    assert answer(*cells) == names["TABLE"]["k"]


LIBRARY = """
class Model:
    def __init__(self): self.weights = [0]
    def fit(self, data): self.weights[0] += data; return self
    def parameters(self): return self.weights
class Optimizer:
    def __init__(self, weights): self.weights = weights
    def step(self): self.weights[0] += 1
KEPT = []
def keep(model): KEPT.append(model)
def fit_all(): return [model.fit(1) for model in KEPT]
def export(path): open(path, "w").close()
"""


@cases("""
    import learning
    learning.keep(model := Model())
    ---
    history = learning.fit_all()

    import learning
    learning.LEVEL = 1
    ---
    class Lazy:
        @property
        def weights(self):
            from learning import LEVEL
            return [LEVEL]
    model = Lazy()

    import learning, os
    done = learning.export("model.bin")
    ---
    class model: weights = [os.path.exists("model.bin")]

    model = Model()
    history = model.fit(1)

    model = Model()
    optimizer = Optimizer(model.parameters())
    ---
    for _ in range(1):
        optimizer.step()

    class Net(Model): pass
    model = Net()
    optimizer = Optimizer(model.parameters())
    ---
    def epoch(): optimizer.step()
    losses = [epoch()]

    model = Model()
    for weights in [model.parameters()]:
        weights[0] += 1
""")
def test_a_library_may_change_whatever_it_is_given(answer, cells, here, monkeypatch):
    monkeypatch.syspath_prepend(here.write("learning.py", LIBRARY).parent)
    imports = "from learning import Model, Optimizer"
    assert answer(imports, *cells, returns="model.weights[0]") == 1


def test_a_shell_line_whose_result_the_bot_needs_is_named(answer):
    with pytest.raises(SystemExit, match="needs the result of !ls, which only a notebook can run"):
        answer("TABLE = !ls")


def test_a_duel_whose_result_the_bot_needs_is_not_dropped(here):
    sweep = "scores = {}\nfor k in (1, 2):\n    TABLE['k'] = k\n    scores[k] = nh.duel(Mine)"
    cells = SETUP, BOT.format("TABLE"), sweep, "TABLE['k'] = max(scores, key=scores.get)"
    (code,) = files_of_notebook(notebook(here, *cells)).values()
    assert sweep.encode() in code


def test_a_file_that_comes_with_the_notebook_is_not_made_again(here):
    cells = SETUP, "import json\njson.dump(train(TABLE), open('curve.json', 'w'))"
    path = notebook(here, *cells, BOT.format("json.load(open('curve.json'))"))
    here.write("curve.json", "[3, 2]")
    assert b"\njson.dump" in files_of_notebook(path)["from_notebook.py"]
    assert b"\njson.dump" not in files_of_notebook(path, with_folder=True)["from_notebook.py"]


def test_the_class_of_a_pickled_object_is_kept(answer):
    load = r"import pickle; TABLE['k'] = pickle.loads(b'I1\n.') + ('Agent' in dir())"
    assert answer("class Agent: pass", load) == 2


def test_cells_write_files_only_in_the_folder_of_the_bot(here):
    names = ["./a.py", "-a a.py", "team/b.py", '"my data/c d.txt"', r"--append team\e.py"]
    outside = ["../x.py", "/content/x.py", "team/../../x.py", "~/x.py", r"C:\x.py"]
    unusable = ["$name.py", "two names", "a.py/x", "team", "from_notebook.py", "'"]
    cells = [f"%%writefile {name}\n!text" for name in names + outside + unusable]
    files = files_of_notebook(notebook(here, *cells))
    reasons = [line.rpartition("(")[2] for line in left_out(files)]
    assert reasons[:5] == ["the file is outside the bot's folder)"] * 5 and len(reasons) == 11
    del files["from_notebook.py"]
    once = dict.fromkeys(["team/b.py", "my data/c d.txt", "team/e.py"], b"!text\n")
    assert files == {"a.py": b"!text\n!text\n"} | once


def test_what_is_left_out_is_listed_by_cell(here):
    cells = [
        SETUP,
        "!pip install x\n%matplotlib inline",
        BOT.format("TABLE"),
        "for _ in range(2):\n    plt.plot(train(TABLE))",
        "train(TABLE",
        f"print('\x1b[2J coding: none {'long ' * 20}')",
    ]
    assert left_out(files_of_notebook(notebook(here, *cells))) == [
        "cell 1: import ninehole_server as nh (and 1 more statement)",
        "cell 2: !pip install x (and 1 more statement)",
        "cell 4: plt.plot(train(TABLE))",
        "cell 5: train(TABLE (the cell has a syntax error)",
        rf"cell 6: print('\x1b[2J coding: none {'long ' * 7}...",
    ]
    assert left_out({"bot.py": b"# Left out: cell 1: x"}) == []


def test_outputs_counts_and_the_name_of_the_file_make_no_new_version(here):
    cells = SETUP, BOT.format("TABLE"), "print(TABLE)"
    ran = notebook(here, *cells, name="Copy (2).ipynb", outputs=[{"text": "a"}], execution_count=7)
    assert files_of_notebook(ran) == files_of_notebook(notebook(here, *cells))


def test_code_that_is_too_tangled_to_follow_is_kept(answer):
    chain = "\n".join(f"def step{n}(table): step{n + 1}(table)" for n in range(300))
    assert answer(chain, "step300 = train", "step0(TABLE)") == 1


def test_a_notebook_with_too_much_code_is_refused(here, monkeypatch):
    monkeypatch.setattr(values, "_MOST_STEPS", 1000)
    with pytest.raises(InputError, match=r"too much code.*Put the bot in a \.py file"):
        files_of_notebook(notebook(here, SETUP, BOT.format("TABLE"), "train(TABLE)\n" * 100))


def test_check_lists_what_the_example_plays_without(here):
    report = here.json("check", ROOT / "docs/example.ipynb", "--holes", 1)
    (warning,) = report["warnings"]
    cells = [line.split(":")[0].strip() for line in warning.splitlines()[1:]]
    assert report["passed"] and cells == [f"cell {n}" for n in (2, 4, 6, 7, 9, 11)]
    assert 'cell 4: duel = nh.duel(Mine, "greedy", seed=1) (and 1 more statement)' in warning


def test_a_notebook_plays_with_the_modules_that_it_writes_and_runs(here):
    cells = [
        "%%writefile team/limits.py\nLIMIT = 4",
        "%%writefile helpers.py\ndef first(view): return view.legal_actions[0]",
        "%env COLOUR=red\n%run helpers.py\nimport os\nfrom team.limits import LIMIT",
        "import asyncio\nfrom ninehole import Bot\nWAITED = await asyncio.sleep(0, 'waited')",
        BOT.format("print(LIMIT, os.environ['COLOUR'], WAITED) or first(view)"),
    ]
    here.run("match", notebook(here, *cells), "--holes", 1)
    assert "4 red waited" in here.read("logs", "mine")


@pytest.mark.skipif(not (shutil.which("bwrap") or os.environ.get("CI")), reason="it needs bwrap")
def test_a_notebook_saves_a_file_and_reads_it_back_in_the_sandbox(here):
    save = "from ninehole import Bot\nwith open('word.txt', 'w') as file: file.write('saved')"
    bot = BOT.format("print(open('word.txt').read()) or view.legal_actions[0]")
    here.run("match", notebook(here, save, bot), "--holes", 1, "--sandbox")
    assert "saved" in here.read("logs", "mine")


def test_check_lists_what_was_left_out_of_a_bot_that_does_not_load(here):
    path = notebook(here, "%run other.ipynb", "from ninehole import Bot\nN = n", BOT.format("N"))
    error = here.run("check", path, code=2).stderr
    assert "name 'n' is not defined" in error and "cell 1: %run other.ipynb" in error


def test_check_names_the_loops_that_may_have_made_a_start_late(here):
    cells = SETUP, BOT.format("TABLE"), "while TABLE:\n    train(TABLE)"
    printed = here.run("check", notebook(here, *cells), "--start-time", 1, code=1).stdout
    assert "cell 3: while TABLE:" in printed


def test_feedback_lists_what_was_left_out_as_text(here):
    cells = "from ninehole import Bot", BOT.format("view.legal_actions[0]"), "!echo '<b>'"
    here.run("run", notebook(here, *cells), "random", "--rounds", 1, "--holes", 1)
    here.run("feedback", "--output", "pages")
    (page,) = (file.read_text() for file in here.path.glob("pages/*mine*"))
    assert "cell 3: !echo &#39;&lt;b&gt;&#39;" in page


def test_a_syntax_error_in_the_cell_of_the_bot_is_shown(here):
    path = notebook(here, "from ninehole import Bot", "!ls\n" + BOT.format("1 +"))
    assert "syntax error: invalid syntax\n    return 1 +" in here.run("match", path, code=2).stderr


def test_ipython_is_not_loaded_until_a_notebook_is_read():
    code = "import sys, ninehole_server as nh, ninehole_server.cli; nh.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "ninehole_server.intake.notebooks" in loaded and "IPython" not in loaded
