"""Time a trivial C++ text bot against a trivial SDK bot, and count its builds."""

import json
import os
import sys
from pathlib import Path
from statistics import median

from benchmarks.speed.runs import run, scratch

_ROUNDS, _REPEATS = 1500, 3
# Like the sample `random`, it plays any legal action.
_SOURCE = r"""
#include <algorithm>
#include <iostream>
#include <random>
#include <string>

int main() {
    std::ios::sync_with_stdio(false);
    std::minstd_rand rng;
    for (std::string line; std::getline(std::cin, line);) {
        if (line.rfind("legal ", 0) != 0) continue;
        size_t start = 6, commas = std::count(line.begin(), line.end(), ',');
        for (size_t n = rng() % (commas + 1); n > 0; n--) start = line.find(',', start) + 2;
        std::cout << line.substr(start, line.find(',', start) - start) << std::endl;
    }
}
"""


def main() -> None:
    with scratch() as folder:
        os.environ["NINEHOLE_CACHE"] = str(folder / "cache")
        _write_bot(folder / "text", builds := folder / "builds")
        run("text", "text", "--rounds", 1)
        rates: dict[str, list[float]] = {"random": [], "text": []}
        for _ in range(_REPEATS):
            for bot, found in rates.items():
                found.append(run(bot, bot, "--rounds", _ROUNDS).rate)
        times_built = len(builds.read_text())
    sdk, text = map(median, rates.values())
    print(f"Two trivial SDK bots: {sdk:,.0f} decisions a second")
    print(f"Two trivial C++ text bots: {text:,.0f}, which is {text / sdk:.2f} times as many")
    print(f"Builds of that version, in {1 + _REPEATS} tournaments: {times_built}")
    sys.exit(times_built != 1)


def _write_bot(folder: Path, builds: Path) -> None:
    """Each build adds a line to the file `builds`."""
    build = ["sh", "-c", 'echo >>"$0" && c++ -O2 -o bot bot.cpp', str(builds)]
    folder.mkdir()
    (folder / "bot.cpp").write_text(_SOURCE)
    keys = f'protocol = "text"\nbuild = {json.dumps(build)}\ncommand = ["./bot"]\n'
    (folder / "bot.toml").write_text(keys)


if __name__ == "__main__":
    main()
