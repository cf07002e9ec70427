"""Times whole pmusim processes, best of several runs, and prints the ratios that matter.

usage: bench.py BUILD_DIR
"""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNS = 9


def once(command):
    start = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if status:
        sys.exit(f"{' '.join(map(str, command))[:120]} ended with status {status}")
    return 1000 * (time.perf_counter() - start)


def peak_megabytes(command):
    """Through time(1): a child of this script would inherit the interpreter's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        once(["/usr/bin/time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) / 1024


def compare(title, first, second, runs=RUNS):
    """The two alternate, so that both meet the same load."""
    times = [(once(first), once(second)) for _ in range(runs)]
    a, b = (min(column) for column in zip(*times))
    x, y = peak_megabytes(first), peak_megabytes(second)
    print(f"{title:44} {a:8.1f} ms {b:8.1f} ms {b / a:6.2f}x {x:7.1f} MB {y:7.1f} MB {y / x:6.2f}x", flush=True)


def main(build):
    pmusim = os.path.join(build, "pmusim")

    def stat(cpus, events, duration):
        names = ",".join(f"r{(i // 100 + 1) << 8 | i % 100 + 4:x}" for i in range(events))
        return [pmusim, "stat", "--machine", "amd-zen2", "--set", f"cores={cpus // 2}", "-a", "-e", names, "--duration", duration]

    recordings = str(ROOT / "tests" / "recordings")
    print(f"{'':44} {'first':>11} {'second':>11} {'ratio':>7} {'first':>10} {'second':>10} {'ratio':>7}")
    compare("100 events, 256 CPUs: 10 s, 24 h", stat(256, 100, "10s"), stat(256, 100, "24h"))
    compare("100 events, 24 h: 256 CPUs, 2560", stat(256, 100, "24h"), stat(2560, 100, "24h"), 3)
    compare("256 CPUs, 24 h: 100 events, 1000", stat(256, 100, "24h"), stat(256, 1000, "24h"), 3)
    compare("the recordings: once, ten times", [pmusim, "run", recordings], [pmusim, "run", *[recordings] * 10], 3)
    real = ["stat", "-e", "task-clock", "true"]
    if shutil.which("perf"):
        compare("stat -e task-clock true: perf, pmusim", ["perf", *real], [pmusim, *real], 50)
    else:
        print("skipped the comparison with perf, which is not installed")
    done = subprocess.run([os.path.join(build, "tests", "read_bench")], stdout=subprocess.PIPE, text=True)
    if done.returncode == 0:
        library, bare = map(float, done.stdout.split())
        print(f"{'reading a group of 4: read(), the library':44} {bare:8.1f} ns {library:8.1f} ns {library / bare:6.2f}x")


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
