"""How close does `--goal error` come to the truth, beside the four ways that the flags allow?

usage: goal_bench.py BUILD_DIR EVENTS_DIR     (perf's tables, for -M TopdownL2)
"""
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORKLOADS = 20
FLAGS = ["", "--metric-no-group", "--plan", "--plan --metric-no-group"]
GOAL = "--plan --goal error"


def rows(command):
    return [json.loads(line) for line in subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
            if line.startswith("{")]


def workload(usual, seed):
    """Unlike the planner's own: 2 to 12 phases of 1 to 200 ms, in which any event has 0.2 to 2 times its usual rate."""
    choose = random.Random(seed)
    return {"phases": [{"for": f"{choose.randint(1000, 200000)}us",
                        "rates": {event: int(rate * choose.uniform(0.2, 2)) for event, rate in usual.items()}}
                       for _ in range(choose.randint(2, 12))]}


def error(command):
    return statistics.mean(abs(float(row["metric-value"]) - float(row["metric-true-value"]))
                           for row in rows(command) if "tma_" in row.get("metric-unit", ""))


def measure(pmusim, options, path):
    stat = [pmusim, "stat", "-j", "--accuracy", *options]
    usual = {row["event"]: float(row["true-value"]) / 2 for row in rows(stat) if "event" in row}
    errors, ratios, seconds = {flags: [] for flags in [*FLAGS, GOAL]}, [], []
    for seed in range(WORKLOADS):
        path.write_text(json.dumps(workload(usual, seed)))
        for flags, found in errors.items():
            found.append(error([*stat, "--workload", path, *flags.split()]))
        best = min(errors[flags][-1] for flags in FLAGS)
        ratios.append(errors[GOAL][-1] / best)
        start = time.perf_counter()
        subprocess.run([pmusim, "plan", "--goal", "error", "--workload", path, *options], check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return [*(f"{statistics.mean(found):.2f}" for found in errors.values()),
            f"{statistics.mean(ratios):.2f}", f"{max(ratios):.2f}", f"{max(seconds):.2f} s"]


def main(build, events=None):
    if not events:
        print("skipped: it needs perf's tables; run tests/bench/goal_bench.py BUILD_DIR EVENTS_DIR")
        return
    print("| Machine | " + " | ".join(f"`{flags}`" if flags else "No flag" for flags in [*FLAGS, GOAL])
          + " | Mean ratio | Worst ratio | Slowest plan |\n|---" + "|--:" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for machine in "intel-skylake", "intel-icelake":
            options = ["--machine", machine, "--events-dir", events, "-M", "TopdownL2", "--duration", "2s"]
            print(f"| `{machine}` | " + " | ".join(measure(Path(build) / "pmusim", options, Path(folder) / "w.yaml")) + " |", flush=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else __doc__)
