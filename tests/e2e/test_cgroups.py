"""stat, explain and plan for the cgroups of a simulated machine."""
import json

from common import csv_rows, main
from stat_case import SimulatedCase, raw

RATES = [{"cgroup": name, "rates": {"cycles": 100, "instructions": rate}} for name, rate in (("/web", 200), ("db/", 50))]
BOTH = "-a -e cycles,instructions --for-each-cgroup web,db"
SIX = "{r76,rc0,rc1,rc2,rc3,rc4}"


class Stat(SimulatedCase):
    def counts(self, args, workload=None, machine=None):
        return self.column(self.rows(args, workload, machine), "cgroup", "count")

    def test_each_form_has_the_cgroup_in_perfs_place(self):
        self.assertEqual(self.stat(f"-x, {BOTH} sleep 1", RATES).splitlines(), [
            "100,,cycles,web,1000000000,100.00,,", "200,,instructions,web,1000000000,100.00,2.00,insn per cycle",
            "100,,cycles,db,1000000000,100.00,,", "50,,instructions,db,1000000000,100.00,0.50,insn per cycle"])
        self.assertRegex(self.stat(f"{BOTH} sleep 1", RATES), r"\n +50 +instructions +db +# +0.50 +insn per cycle")
        self.assertEqual(self.counts(f"{BOTH} -I 500 sleep 1", RATES), [("web", 50), ("web", 100), ("db", 50), ("db", 25)] * 2)

    def test_each_cgroup_has_its_own_metrics(self):
        rows = self.rows("-a -M ipc --for-each-cgroup web,db sleep 1", RATES)
        self.assertEqual([float(r["metric-value"]) for r in rows if r["metric-unit"] == "ipc"], [2, 0.5])

    def test_names_go_to_events_by_position(self):
        self.assertEqual(self.counts("-C 0 -e instructions,instructions,instructions -G web,,db sleep 1", RATES),
                         [("web", 100), ("", 125), ("db", 25)])

    def test_a_cgroup_counts_for_those_below_it(self):
        self.assertEqual(self.counts("-a -e cycles --for-each-cgroup a,a/b,ab sleep 1"),
                         [("a", 6 * 10 ** 9), ("a/b", 3 * 10 ** 9), ("ab", 3 * 10 ** 9)])

    def test_stand_ins_share_too_few_cpus(self):
        self.assertEqual([n for _, n in self.counts("-C 1,2 -e cycles --for-each-cgroup a,b,c sleep 2")],
                         [3 * 10 ** 9, 6 * 10 ** 9, 3 * 10 ** 9])

    def test_a_workload_places_a_cgroup_or_leaves_it_idle(self):
        workload = [{"cgroup": "web/a", "cpus": "1-3", "rates": {"cycles": 7}}, {"cgroup": "db", "busy": False}]
        args = "-a -e cycles --for-each-cgroup web,db sleep 1"
        self.assertEqual(self.counts(args, workload), [("web", 21), ("db", "<not counted>")])
        self.assertIn("cycles of /db was not counted (idle-cgroup)", self.stat(args, workload))

    def test_shared_counters_give_each_cgroup_its_part(self):
        self.assertEqual(self.counts(f"{BOTH} --bpf-counters -C 0 sleep 2", RATES), [("web", 100), ("web", 200), ("db", 100), ("db", 50)])

    def test_mistakes_are_named(self):
        for args, workload, message in [("-e cycles -G web ./a", None, "need -a or -C"), ("-a -G " + "a/" * 65, None, "64 levels"),
                                        ("", {"busy": False}, "names a 'cgroup'"), ("", {"cgroup": "a/../b"}, "without '..'"),
                                        ("", {"cgroup": "a/" * 65}, "64 levels"), ("", {"cgroup": ["a"]}, "'cgroup' must be")]:
            self.assertIn(message, self.stat(args, workload, status=2))


class ExplainAndPlan(SimulatedCase):
    def explain(self, args, status):
        return json.loads(self.run_pmusim("explain --json --machine amd-zen2 -a " + args, status).stdout)

    def test_every_fix_counts_every_event_for_its_own_cgroup(self):
        for args, expected in [(f"-e {SIX} --for-each-cgroup a,b", {(e, c) for e in SIX[1:-1].split(",") for c in "ab"}),
                               (f"-e r1,{SIX} -G b,a,a,a,a,a,a", {("r1", "b")} | {(e, "a") for e in SIX[1:-1].split(",")})]:
            report = self.explain(args, 1)
            self.assertEqual({(e["event"], e["cgroup"]) for e in report["events"]}, expected)
            self.assertTrue(report["fixes"])
            for fix in report["fixes"]:
                rows = csv_rows(self.run_pmusim(["stat", "-x,", *fix["args"]]).stderr)
                self.assertEqual({(r[2], r[3]) for r in rows if r[0].isdigit()}, expected)

    def test_an_energy_event_counts_only_for_whole_cpus(self):
        report = self.explain("-e power/energy-pkg/ -G web", 1)
        self.assertEqual(report["events"][0]["reason"], "needs-cpu")
        self.assertEqual([fix["description"] for fix in report["fixes"]], ["Count for whole CPUs, not for cgroups"])

    def test_the_picture_shows_a_cgroup_at_work(self):
        self.assertRegex(self.run_pmusim("explain --machine amd-zen2 -a -e cycles -G web").stdout, r"general 1 +cycles")

    def test_a_plan_serves_every_cgroup(self):
        plan = f"plan --machine amd-zen2 -a -e {raw(7)}"
        self.assertEqual(self.run_pmusim(plan + " --for-each-cgroup a,b").stdout, self.run_pmusim(plan).stdout)
        self.assertIn("a plan moves events", self.run_pmusim(plan + " -G a,b", 2).stderr)
        for goal in "groups", "error":
            rows = self.rows(f"--plan --goal {goal} -a -e {raw(7)} --for-each-cgroup a,b sleep 1")
            self.assertEqual([r["cgroup"] for r in rows if isinstance(r["count"], int)], ["a"] * 7 + ["b"] * 7)


if __name__ == "__main__":
    main()
