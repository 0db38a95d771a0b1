"""Print how time and memory grow with the cores, the matches and the bots.

python -m benchmarks.speed [PART...]
"""

import sys

from benchmarks.speed import parts

PARTS = {
    "jobs": parts.jobs,
    "start-up": parts.start_up,
    "growth": parts.growth,
    "field": parts.field,
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    print("| Figure | Measured |\n|---|---|", flush=True)
    for part in sys.argv[1:] or PARTS:
        for figure in PARTS[part]():
            print(f"| {figure.name} | {figure.value} |", flush=True)


if __name__ == "__main__":
    main()
