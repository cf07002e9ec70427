"""Runs `pmusim stat -j` and reads its rows."""
import json
import shlex

from common import Case


def raw(count, first=0x11):
    """Events with no constraint on any built-in machine, as a list for -e."""
    return ",".join(f"r{code:x}" for code in range(first, first + count))


def json_rows(text):
    """Gives each row a `count`, which is exact if it is whole, or the text that says why there is none."""
    rows = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
    for row in rows:
        value = row.get("counter-value")
        if value is not None:
            whole = value.endswith(".000000")
            row["count"] = value if value.startswith("<") else int(value[:-7]) if whole else float(value)
    return rows


class SimulatedCase(Case):
    """Calls cost no time and the watchdog is off, so that counts can be worked out exactly."""

    machine = "amd-zen2"

    def stat(self, args, workload=None, machine=None, status=0):
        words = ["stat", "--set", "call_cost=0", "--set", "nmi_watchdog=0", "--machine", machine or self.machine]
        if workload is not None:
            words += ["--workload", self.write("workload.yaml", json.dumps(workload))]
        return self.run_pmusim(words + shlex.split(args), status).stderr

    def rows(self, args, workload=None, machine=None):
        return json_rows(self.stat("-j " + args, workload, machine))

    def column(self, rows, *keys, event=None):
        chosen = [row for row in rows if "event" in row and event in (None, row["event"])]
        return [row[keys[0]] if len(keys) == 1 else tuple(row[key] for key in keys) for row in chosen]
