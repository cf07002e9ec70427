#!/usr/bin/env python3
"""Times programs under each mode of `pmusim exec`, as ratios to their native time.

usage: exec_bench.py [--rounds N] [--only TEXT] [--old PMUSIM] BUILD-FOLDER

The modes take turns within each round, and the best time of each counts. pmusim's start is included.
Single calls and a profiled program follow; those time themselves.
"""
import argparse
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

FOLDERS, FILES_EACH, BLOCKS, OPENS = 100, 100, 50_000, 10_000


def modes(build):
    run = [build / "pmusim", "exec", "--machine", "amd-zen2"]
    found = {
        "native": [],
        "default": [*run, "--"],
        "--clock virtual": [*run, "--clock", "virtual", "--"],
        "--no-escort": [*run, "--no-escort", "--"],
        "--entrance preload": [*run, "--entrance", "preload", "--"],
        "--entrance ptrace": [*run, "--entrance", "ptrace", "--"],
        "--first-fd 0": [*run, "--first-fd", "0", "--"],
    }
    confine = build / "exec" / "exec_confine"
    if confine.exists():
        found["default, perf_event_open refused"] = [confine, *run, "--"]
    return found


def programs(folder):
    for i in range(FOLDERS):
        (folder / "tree" / str(i)).mkdir(parents=True)
        for j in range(FILES_EACH):
            (folder / "tree" / str(i) / str(j)).write_bytes(b"x" * 1000)
    return {
        "dd": ["dd", "if=/dev/zero", "of=/dev/null", "bs=512", f"count={BLOCKS}", "status=none"],
        # tar reads no file if the archive is /dev/null.
        "tar": ["tar", "-cf", "/dev/zero", "-C", folder, "tree"],
        "opens": ["sh", "-c", f"i=0; while [ $i -lt {OPENS} ]; do : </etc/passwd; i=$((i+1)); done"],
        "start": ["true"],
    }


def seconds(words):
    start = time.perf_counter()
    subprocess.run(words, check=True)
    return time.perf_counter() - start


def least(rounds, commands):
    """The smallest number that each command prints."""
    runs = [{name: float(subprocess.run(words, check=True, capture_output=True).stdout)
             for name, words in commands.items()} for _ in range(rounds)]
    return {name: min(run[name] for run in runs) for name in commands}


def print_calls(rounds, run, work):
    bare, alone, zero = "a bare seccomp round trip", "a counter read", "a native read of /dev/zero"
    cases = {
        bare: ([work, "bare"], bare),
        alone: ([*run, work, "reads", "0"], bare),
        "beside 200 idle threads": ([*run, work, "reads", "200"], alone),
        "beside 200 that inherit the event": ([*run, work, "reads", "200", "all"], alone),
        "below the reserved range": ([*run, work, "low"], alone),
        zero: ([work, "beside", "none"], zero),
        "with no event": ([*run, work, "beside", "none"], zero),
        "with an event": ([*run, work, "beside", "high"], zero),
        "with one below the range": ([*run, work, "beside", "low"], zero),
    }
    best = least(rounds, {name: words for name, (words, _) in cases.items()})
    for name, (_, base) in cases.items():
        print(f"{name:34}{best[name] / 1000:7.2f} us" + (name != base) * f"{best[name] / best[base]:7.2f}x {base}")


def print_profile(rounds, run, work):
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/perf.data"
        record = ["perf", "record", "-q", "-N", "-e", "cycles", "-g", "-o", data]
        best = least(rounds, {"native": [work, "profiled"], "sampled": [*run, *record, work, "profiled"]})
        report = subprocess.run(["perf", "report", "-i", data, "--stdio", "--no-children", "-g", "none"],
                                check=True, capture_output=True, text=True).stdout
    share = re.search(r"([\d.]+%).*most_of_the_time", report)[1]
    print(f"{'perf record -e cycles -g':34}{best['sampled'] / best['native']:7.2f}x native, {share} in the 90% function")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the modes with this in their names")
    parser.add_argument("--old", type=Path, help="another release's pmusim, to compare with")
    parser.add_argument("build", type=Path)
    args = parser.parse_args()
    prefixes = {mode: prefix for mode, prefix in modes(args.build.resolve()).items()
                if mode == "native" or args.only in mode}
    if args.old:
        prefixes["the other release"] = [args.old, "exec", "--machine", "amd-zen2", "--"]
    best = {}
    with tempfile.TemporaryDirectory() as folder:
        commands = programs(Path(folder))
        for _ in range(max(args.rounds, 1)):
            for name, words in commands.items():
                for mode, prefix in prefixes.items():
                    taken = seconds(prefix + words)
                    best[mode, name] = min(taken, best.get((mode, name), taken))
    print(f"{'':34}" + "".join(f"{name:>10}" for name in commands))
    for mode in prefixes:
        cells = [f"{best[mode, name] * 1000:.0f} ms" if mode == "native" or name == "start"
                 else f"{best[mode, name] / best['native', name]:.2f}x" for name in commands]
        print(f"{mode:34}" + "".join(f"{cell:>10}" for cell in cells))
    run, work = modes(args.build.resolve())["default"], args.build.resolve() / "tests" / "exec_work"
    print()
    print_calls(max(args.rounds, 1), run, work)
    if shutil.which("perf"):
        print_profile(max(args.rounds, 1), run, work)


if __name__ == "__main__":
    main()
