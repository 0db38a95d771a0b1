import json
import subprocess
import sys

from support import ROOT


def check_deals(here, matches):
    export = here.write("matches.jsonl", "\n".join(map(json.dumps, matches)))
    command = [sys.executable, ROOT / "scripts/check_deals.py", export]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_manuals_method_gives_the_real_deals_and_no_others(here):
    here.run("run", "greedy", "counter", "random", "--seats", 3, "--rounds", 2, "--holes", 3)
    matches = here.export()
    assert check_deals(here, matches).stdout == "Checked 6 matches.\n"

    matches[0]["holes"][0]["grids"].reverse()
    assert check_deals(here, matches).stderr == f"Match {matches[0]['id']} has the wrong cards.\n"
