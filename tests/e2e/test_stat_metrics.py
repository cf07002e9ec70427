"""-M and its options, with the small tables of tests/unit/tables."""
import shlex

from common import ROOT, main
from stat_case import SimulatedCase

TABLES = "--events-dir " + shlex.quote(str(ROOT / "tests/unit/tables"))
RATES = {"rates": {"r2211": 300, "r3a40012": 1200, "r13": 7, "r14": 10, "cbox/event=0x34/": 500}}


class Metrics(SimulatedCase):
    machine = "intel-skylake"

    def run_metrics(self, args):
        return self.rows(f"{TABLES} {args} --duration 2s", RATES)

    def values(self, args):
        return {row["metric-unit"]: row["metric-value"] for row in self.run_metrics(args) if row["metric-unit"]}

    def events(self, args):
        return sorted(self.column(self.run_metrics(args), "event"))

    def test_values_units_and_nesting(self):
        self.assertEqual(self.values("-M both"), {"%  ratio": "25.000000", "larger": "14.250000"})

    def test_literals(self):
        self.assertEqual(self.values("-M constant"), {"constant": "1124.000000"})

    def test_boxes_scale_and_duration(self):
        self.assertEqual(self.values("-a -M per_box"), {"kB/s  per_box": f"{500 * 64 / 1000:f}"})

    def test_core_wide_needs_every_thread_of_each_core(self):
        machine = self.write("m.yaml", "extends: intel-skylake\nmetrics: {wide: 'cycles * 0 + #core_wide'}")
        for cpus, wide in ("0,1", 1), ("1,2", 0):
            self.assertEqual(float(self.rows(f"-a -C {cpus} -M wide", None, machine)[0]["metric-value"]), wide)

    def test_a_dead_branch_opens_nothing(self):
        self.assertEqual(self.events("-M by_smt"), ["r13"])
        self.assertEqual(self.events("--set threads=1 -M by_smt"), ["r14"])

    def test_modifiers_go_to_every_event(self):
        self.assertEqual(self.events("-M loose:u"), ["r13:u", "r14:u"])

    def test_a_subset_reuses_a_group_unless_asked_not_to(self):
        self.assertEqual(len(self.events("-M ratio,larger")), 3)
        self.assertEqual(len(self.events("-M ratio,larger --metric-no-merge")), 5)

    def test_a_threshold_adds_its_events_unless_asked_not_to(self):
        self.assertEqual(len(self.events("-M judged")), 4)
        self.assertEqual(self.events("-M judged --metric-no-threshold"), ["r13", "r14"])

    def test_constraints_decide_grouping(self):
        # One counter is left, so a group of two opens and never runs, and loose events take turns.
        for args, grouped in (("-M judged --metric-no-threshold", True),
                              ("-M judged --metric-no-threshold --metric-no-group", False),
                              ("-M loose", False), ("-M loose_nmi", True), ("-M loose_nmi --set nmi_watchdog=1", False),
                              ("-M loose_old --set nmi_watchdog=1", False), ("-M loose_smt", False),
                              ("-M loose_smt --set threads=1", True), ("-M loose_in", True), ("-M Apart", False)):
            rows = self.run_metrics(f"--set cpu.counters=2 --rival r21:D {args}")
            self.assertEqual(self.column(rows, "pcnt-running"), [0 if grouped else 50] * 2, args)
            self.assertEqual(rows[0]["metric-value"] == "nan", grouped, args)

    def test_a_missing_pmu_fails_a_metric_and_only_shortens_a_group(self):
        self.assertIn("uncore_pcu", self.stat(f"{TABLES} -M absent", status=2))
        self.assertEqual(self.values("-M Tiny"), {"%  ratio": "25.000000"})

    def test_a_near_miss_is_named(self):
        self.assertIn("-M:1:7: unknown metric 'largr'; did you mean 'larger'", self.stat(f"{TABLES} -M ratio,largr", status=2))

    def test_metric_only(self):
        args = f"{TABLES} -M ratio --metric-only -C0,1 -A --duration 1s"
        self.assertEqual(self.rows(args, RATES), [{"cpu": cpu, "%  ratio": "25.0"} for cpu in "01"])
        self.assertEqual(self.stat("-x, " + args, RATES), "cpu,%  ratio,\nCPU0,25.0,\nCPU1,25.0,\n")
        self.assertRegex(self.stat(args, RATES), r"CPU +%  ratio\nCPU0 +25.0\nCPU1 +25.0\n")

    def test_accuracy_of_a_metric(self):
        phases = [{"for": "4ms", "rates": {"instructions": 4000 * n, "cycles": 1000}} for n in (3, 1)]
        args = "--set cpu.counters=1 -M ipc --metric-no-group --metric-only --accuracy --duration 8s"
        row, = self.rows(args, {"phases": phases}, "amd-zen2")
        self.assertEqual(row["ipc (true)"], "8.00")
        self.assertIn(row["ipc"], ("4.00", "12.00"))
        self.assertEqual(self.stat("-x, " + args, {"phases": phases}, "amd-zen2"), f"ipc,ipc (true),\n{row['ipc']},8.00,\n")

    def test_a_standard_metric_takes_the_models_own_fields(self):
        rows = self.rows(f"{TABLES} -M standard_metric --metric-only --duration 1s",
                         {"rates": {"r41": 50, "cycles": 100}}, "arm-neoverse-n1")
        self.assertEqual(rows, [{"per cycle  standard_metric": "0.5"}])

    def test_built_in_topdown_adds_up(self):
        for machine in ("intel-icelake", "intel-sapphirerapids", "intel-skylake-noht", "intel-sierraforest"):
            row, = self.rows("--topdown --duration 1s", None, machine)
            self.assertEqual(len(row), 4, machine)
            self.assertAlmostEqual(sum(map(float, row.values())), 100, delta=0.2, msg=machine)

    def test_eight_channels_on_four_counters(self):
        rates = {"rates": {f"dram_channel_data_controller_{n}": 1_000_000 for n in range(8)}}
        rows = self.rows("-a -M nps1_die_to_dram sleep 0.96", rates, "amd-zen2")
        self.assertEqual(self.column(rows, "pcnt-running"), [50] * 8)
        self.assertAlmostEqual(float(rows[0]["metric-value"]), 2 * 8 * 960_000 * 6.1e-5, places=5)

    def test_bad_tables_are_refused_with_the_file(self):
        for text, message in (('[{"EventName": "a",}]', "t.json:1:"), ("[1]", "must be an object"),
                              ('[{"EventName": "a", "UMask": "x"}]', "UMask of a must be a number"),
                              ('[{"MetricName": "m"}]', "has no MetricExpr"), ("[]", "no mapfile.csv or tables"),
                              ("[" * 100_000, "too deep"), ("null", "null"), ("[/* a */]", "comment"), ("[{},]", "comma")):
            self.write("tables/t.json", text)
            self.assertIn(message, self.stat(f"--events-dir {self.dir}/tables -M m", status=2))
        self.assertIn("does not exist", self.stat(f"--events-dir {self.dir}/none -M m", status=2))


if __name__ == "__main__":
    main()
