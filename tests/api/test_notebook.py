"""The API in a real Jupyter kernel."""

import os
import shutil

import nbformat
import pytest
from jupyter_client.manager import run_kernel
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

from support import ROOT, bot_source


@pytest.fixture(autouse=True)
def private_jupyter(tmp_path_factory, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("jupyter")))


def test_the_example_notebook_goes_from_a_class_to_a_duel_a_plot_and_a_replay(here):
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    NotebookClient(notebook, timeout=100).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    duel, standings, plot, match = (output.data for output in outputs if "data" in output)
    assert "greedy is better, after" in duel["text/html"] and "<table>" in duel["text/html"]
    assert "Mine:keep=4" in standings["text/html"] and "image/png" in plot
    bars = "".join(output.text for output in outputs if output.get("name") == "stderr")
    assert "Duel: 100%" in bars and "Warning" not in bars
    versions = here.json("versions", "Mine")["versions"]
    assert [version["params"].get("keep") for version in versions] == [None, 0, 2, 4, 6]

    if not (shutil.which("chromium") or os.environ.get("CI")):
        pytest.skip("the replay needs chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(match["text/html"])
        replay = page.frame_locator("iframe")
        replay.get_by_role("button", name="Next", exact=True).click()
        assert " flips " in replay.locator(".words").inner_text()


def test_interrupting_the_kernel_keeps_what_was_played_and_a_cell_run_again_is_no_new_version(here):
    bot = bot_source(methods="def __init__(self): pass")
    with run_kernel() as kernel:

        def execute(code, **options):
            return kernel.execute_interactive(code, timeout=100, **options)["content"]

        interrupted = []

        def interrupt_once_some_are_saved(message):
            bar = message["content"].get("text", "")
            if "/2000000" in bar and " 0/" not in bar and not interrupted:
                interrupted.append(kernel.parent.interrupt_kernel())

        execute(f"import ninehole_server as nh\n{bot}")
        play = "nh.run([Tested, 'greedy'], rounds=10**6, holes=1)"
        reply = execute(play, output_hook=interrupt_once_some_are_saved)
        assert reply["ename"] == "KeyboardInterrupt" and "tournament=1" in reply["evalue"]
        execute(f"# The cell has been edited.\n{bot}")
        assert execute("nh.match(Tested, holes=1, progress=False);")["status"] == "ok"
    stopped = here.json("standings")
    assert reply["evalue"].startswith(f"{stopped['matches']:,} match") and stopped["matches"] > 0
    assert len(here.json("versions", "Tested")["versions"]) == 1
