"""Command lines as people type and paste them."""
import json
import os
import shlex
import subprocess
import xml.etree.ElementTree as xml

from common import PMUSIM, Case, csv_rows, main

SKL, ADL = "--machine intel-skylake", "--machine intel-alderlake"
FULL = "{branches,branch-misses,cache-references,cache-misses,cycles}"


class Typed(Case):
    def rows(self, args):
        return csv_rows(self.run_pmusim("stat -x, " + args).stderr)

    def explain(self, args, status=0):
        return json.loads(self.run_pmusim("explain --json " + args, status).stdout)

    def test_explain_reads_a_pasted_perf_stat(self):
        events = self.explain(f"{SKL} perf stat -e {FULL} -a sleep 1", 1)["events"]
        self.assertEqual([e["reason"] for e in events], ["watchdog"] * 5)

    def test_every_command_follows_a_wrapper_that_places_the_task(self):
        line = f"{ADL} -e cycles -- taskset -c 4 ./a"
        self.assertEqual([(r[2], r[4]) for r in self.rows(line)], [("cpu_atom/cycles/", "100.00"), ("cpu_core/cycles/", "0.00")])
        self.assertEqual([e["status"] for e in self.explain(line)["events"]], ["counted", "never"])
        self.assertIn("Counters of cpu_atom on CPU 4", self.run_pmusim("explain " + line).stdout)
        self.assertIn("stands in for './a'", self.run_pmusim("stat " + line).stderr)

    def test_sleep_behind_a_wrapper_is_still_sleep(self):
        done = self.run_pmusim(f"stat {SKL} -e cycles nice taskset 2 sleep 2")
        self.assertIn(" 2.000000000 seconds time elapsed", done.stderr)
        self.assertNotIn("note:", done.stderr)

    def test_the_machine_grows_to_have_the_cpu(self):
        for line, setting in [(f"{SKL} -C 5 -e cycles sleep 1", "cores=3"), (f"{ADL} -e cycles taskset -c 19 ./a", "small_cores=16")]:
            for command in "stat", "explain", "plan":
                self.assertIn(f"grown to fit, as by --set {setting}", self.run_pmusim(f"{command} {line}").stderr)
        self.assertEqual([r[0] for r in self.rows(f"{SKL} -A -C 5,7 -e cycles sleep 1")], ["CPU5", "CPU7"])
        self.assertIn("has no CPU 5", self.run_pmusim(f"stat {SKL} --set cores=1 -C 5", 2).stderr)

    def test_a_typeset_dash_is_shown(self):
        self.assertIn("'\u2013' (U+2013)", self.run_pmusim(f"stat {SKL} \u2013e cycles", 2).stderr)

    def test_log_fd_and_verbose(self):
        done = self.run_pmusim(f"stat {SKL} --log-fd 1 -v -x, -e cycles true")
        self.assertEqual(done.stdout, "3000000000,,cycles,1000000000,100.00,,\n")
        self.assertIn("Using CPUID GenuineIntel-6-5E-3\ncycles: 3000000000 1000000000 1000000000\n", done.stderr)

    def test_percore_and_named_groups(self):
        rows = self.rows(f"{SKL} -a -A -e cpu/event=0,umask=0x3,percore=1/")
        self.assertEqual([r[0] for r in rows], ["S0-D0-C0", "S0-D0-C1"])
        self.assertEqual([r[2] for r in self.rows(f"{SKL} -e grp{{cycles,instructions}} true")], ["cycles", "instructions"])

    def test_libpfms_levels(self):
        user, both = self.rows(f"{SKL} -e INST_RETIRED:ANY_P:u=1:k=0,INST_RETIRED:ANY_P true")
        self.assertEqual((user[0], both[0]), ("3780000000", "4200000000"))

    def test_a_repeated_term_is_ored(self):
        self.assertRegex(self.run_pmusim(f"stat {SKL} -vv -e cpu/mem-loads,ldlat=30/ true").stderr, r"config1 +0x1f\n")

    def test_ratios_of_one_kind_of_core(self):
        rows = self.rows(f"{ADL} -a -e cpu_core/cycles/,cpu_core/instructions/ sleep 1")
        self.assertEqual(rows[1][5:], ["1.40", "insn per cycle"])

    def test_the_default_events_count_all_the_time_with_no_tables(self):
        self.assertEqual({r[4] for r in self.rows("--machine intel-icelake ./app") if r[2]}, {"100.00"})

    def test_a_long_interval_is_whole(self):
        self.assertEqual([r[0].strip() for r in self.rows(f"{SKL} -a -e cycles -I 5000")], ["5.000000000"])

    def test_a_pmu_that_lacks_the_cpu_is_named(self):
        self.assertIn("no CPU of the PMU cpu_atom", self.run_pmusim(f"stat {ADL} -x, -e cpu_atom/cycles/ -C 0 sleep 1").stderr)

    def test_a_space_in_a_list(self):
        self.assertIn("-e cycles,instructions\n", self.run_pmusim(f"stat {SKL} -e cycles, instructions", 2).stderr)

    def test_forms_with_no_meaning_here_say_why(self):
        for event, why in [("%sdt_a:b", "perf probe"), ("sched:sched_switch", "no tracepoints"), ("mem:0x1000:rw", "no breakpoints"),
                           ("cpu/cycles,call-graph=fp/", "perf record")]:
            self.assertIn(why, self.run_pmusim(f"stat {SKL} -e {event} true", 2).stderr)

    def test_causes_reach_scripts(self):
        line = f"{SKL} --causes -e task-clock,ref-cycles,ref-cycles,{FULL} --duration 1s"
        explained = [(e["reason"], (e["cause"] or "").lower()) for e in self.explain(line, 1)["events"]]
        self.assertEqual([(r[-2] or None, r[-1].lower()) for r in self.rows(line)], explained)
        rows = map(json.loads, self.run_pmusim("stat -j " + line).stderr.splitlines())
        self.assertEqual([(r["reason"], (r["cause"] or "").lower()) for r in rows], explained)

    def test_each_cpu_has_its_own_cause(self):
        rivals = self.write("w.yaml", "rivals: [{events: 'ref-cycles:D', cpus: '0'}, {events: ref-cycles, cpus: '1'}]")
        rows = self.rows(f"{SKL} --workload {rivals} --causes -A -C 0-2 -e ref-cycles")
        self.assertEqual([r[-2] for r in rows], ["pinned", "constraint", ""])

    def test_every_option_of_perf_is_taken(self):
        """Each line is the options, and a part of what they make `stat` print."""
        for options, shown in [
            ("-i", "cycles"), ("--no-big-num", "cycles"), ("-B", "cycles"), ("-c", "cycles"), ("-S", "cycles"),
            ("-g", "cycles"), ("--pre false --post false", "ignores --post"), ("--control fd:9 -D -1", "ignores --control"),
            ("-r 2 --table", "Table of individual measurements"), ("-I 500 --summary -x,", "summary,"),
            ("-I 500 --summary --no-csv-summary -x,", "\n3000000000,,cycles"), ("-I 500 --interval-clear", "\033[H\033[2J"),
            ("--bpf-counters --bpf-attr-map x", "ignores --bpf-attr-map"), ("--pfm-events INST_RETIRED", "INST_RETIRED"),
            ("--cputype cpu", "cycles"), ("--hybrid-merge", "cycles"), ("-a -A --percore-show-thread", "CPU3"),
        ]:
            with self.subTest(options):
                self.assertIn(shown, self.run_pmusim(f"stat {SKL} -e cycles {options} true").stderr)
        self.assertEqual(self.run_pmusim(f"stat {SKL} --quiet true").stderr, "")
        self.assertNotIn("cycles", self.run_pmusim(f"stat {SKL} -n true").stderr)

    def test_tables_are_found_with_no_flag(self):
        self.write("pmusim/pmu-events/arch/x86/mapfile.csv", "Family-model,Version,Filename,EventType\nGenuineIntel-6-5E,v1,m,core\n")
        self.write("pmusim/pmu-events/arch/x86/m/e.json", '[{"EventName": "MINE.OWN", "EventCode": "0xc0"}]')
        words = shlex.split(f"stat {SKL} -x, -e mine.own true")
        self.assertIn("4200000000,,mine.own", self.run_pmusim(words, env={"XDG_DATA_HOME": str(self.dir)}).stderr)
        self.assertIn("tools/perf/pmu-events", self.run_pmusim(words, 2).stderr)


class Scenarios(Case):
    def test_explain_reports_every_bad_file_before_any_event(self):
        good = self.write("good.yaml", "steps: [{open: a, event: cycles}, {run: 1s}]")
        bad = [self.write(f"{name}.yaml", f"steps: [{{open: a, event: {name}}}]") for name in ("cyclez", "branchez")]
        done = self.run_pmusim(["explain", "--json", good, *bad], 2)
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, "(?s)cyclez.*branchez")

    def test_a_file_name_that_is_not_utf8_stays_well_formed(self):
        path = self.write(os.fsdecode(b"caf\xe9.yaml"), "steps: [{open: a, event: cycles}, {run: 1s}, {read: a, expect: {running: 1%}}]")
        self.assertIn("caf\ufffd", xml.fromstring(self.run_pmusim(["run", "--format", "junit", path], 1).stdout).find(".//testcase").get("name"))
        self.assertEqual(json.loads(self.run_pmusim(["run", "--format", "json", path], 1).stdout)["failed"], 1)
        subprocess.run([PMUSIM, "explain", "--svg", self.dir / "a.svg", path], check=True, capture_output=True)
        xml.parse(self.dir / "a.svg")

    def test_a_share_of_times_past_64_bits(self):
        path = self.write("year.yaml", "set: {cores: 512}\nsteps: [{stat: '-a -e ref-cycles,ref-cycles --duration 365d', expect: {running: 49%..51%}}]")
        self.run_pmusim(["run", path])


if __name__ == "__main__":
    main()
