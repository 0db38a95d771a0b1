"""Print every figure of speed and size, and exit with 1 if one misses its target.

python -m benchmarks.speed [PART...]
"""

import sys

from benchmarks.speed import parts, stages

PARTS = {
    "throughput": parts.throughput,
    "stages": stages.stages,
    "jobs": parts.jobs,
    "start-up": parts.start_up,
    "growth": parts.growth,
    "memory": parts.memory,
    "field": parts.field,
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"There is no part {unknown.pop()}. The parts are {', '.join(PARTS)}.")
    print("| Figure | Measured | Target |\n|---|---|---|", flush=True)
    missed = False
    for part in sys.argv[1:] or PARTS:
        for figure in PARTS[part]():
            target = figure.target + ": MISSED" * (not figure.met)
            print(f"| {figure.name} | {figure.value} | {target} |", flush=True)
            missed |= not figure.met
    sys.exit(missed)


if __name__ == "__main__":
    main()
