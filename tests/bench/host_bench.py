"""What counting on the real machine costs, beside perf and beside a bare read().

usage: host_bench.py BUILD_DIR
"""
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 50


def milliseconds(command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - start)


def main(build):
    reads = subprocess.run([build / "tests/read_bench"], stdout=subprocess.PIPE, text=True)
    if reads.returncode == 77:
        return
    library, bare = map(float, reads.stdout.split())
    print("| Case | Beside | Its time | pmusim's | Ratio |\n|---|---|--:|--:|--:|")
    print(f"| The library reads a group of 4 | `read()` | {bare:,.0f} ns | {library:,.0f} ns | {library / bare:.2f} |")
    if not shutil.which("perf"):
        print("skipped the comparison with perf, which is not installed", file=sys.stderr)
        return
    words = ["stat", "-e", "task-clock", "true"]
    rounds = [(milliseconds(["perf", *words]), milliseconds([build / "pmusim", *words])) for _ in range(ROUNDS)]
    perf, ours = (min(column) for column in zip(*rounds))
    version = subprocess.check_output(["perf", "--version"], text=True).split()[-1]
    print(f"| `{' '.join(words)}` | perf {version} | {perf:.1f} ms | {ours:.1f} ms | {ours / perf:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
