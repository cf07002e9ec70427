"""The table, CSV and JSON forms, column for column as perf 6.12 lays them out."""
from common import csv_rows, main
from stat_case import SimulatedCase, raw

RATES = {"rates": {"cycles": 2_000_000_000, "instructions": 3_000_000_000, "stalled-cycles-frontend": 600_000_000,
                   "branches": 500_000_000, "branch-misses": 5_000_000, "faults": 2500, "cs": 0,
                   "power/energy-pkg/": 30 << 32}}


class Table(SimulatedCase):
    def body(self, args):
        return self.stat(args, RATES).split("\n\n")[1].splitlines()

    def test_the_default_events(self):
        self.assertEqual(self.stat("--duration 1s ./spin", RATES).split("\n", 1)[1], """
 Performance counter stats for './spin':

           1000.00 msec task-clock                       #    1.000 CPUs utilized
                 0      context-switches                 #    0.000 /sec
                 0      cpu-migrations                   #    0.000 /sec
              2500      page-faults                      #    2.500 K/sec
        2000000000      cycles                           #    2.000 GHz
         600000000      stalled-cycles-frontend          #   30.00% frontend cycles idle
        3000000000      instructions                     #    1.50  insn per cycle
                                                  #    0.20  stalled cycles per insn
         500000000      branches                         #  500.000 M/sec
           5000000      branch-misses                    #    1.00% of all branches

       1.000000000 seconds time elapsed

       0.900000000 seconds user
       0.100000000 seconds sys


""")

    def test_shares_and_missing_counts(self):
        self.assertEqual(self.body("--set cpu.counters=1 -C0 -e branches,branch-misses,LLC-loads sleep 2"), [
            "        1000000000      branches                                                                (50.00%)",
            "          10000000      branch-misses                    #    1.00% of all branches             (50.00%)",
            "   <not supported>      LLC-loads"])
        self.assertEqual(self.body("--set cpu.counters=1 --set nmi_watchdog=1 -a -e cycles"), [
            "     <not counted>      cycles                                                                  (0.00%)"])

    def test_each_kind_of_aggregation(self):
        for option, first in (("--per-core", "S0-D0-C0              1              30.00 Joules power/energy-pkg/"),
                              ("--per-die", "S0-D0           1              30.00 Joules power/energy-pkg/"),
                              ("--per-socket", "S0        1              30.00 Joules power/energy-pkg/"),
                              ("-A", "CPU0                30.00 Joules power/energy-pkg/")):
            self.assertEqual(self.body(f"-a {option} -e power/energy-pkg/,cycles sleep 1")[0], first)
        self.assertEqual(self.body("-p 77 --per-thread -e cycles")[0].split(), ["task-77", "2000000000", "cycles"])

    def test_intervals(self):
        self.assertEqual(self.stat("-C 1,3 -e cycles -I 500 --interval-count 2", RATES).splitlines(), [
            "#           time             counts unit events",
            "     0.500000000         2000000000      cycles",
            "     1.000000000         2000000000      cycles"])

    def test_repeats(self):
        self.assertEqual(self.stat("-r 3 -a -e cycles sleep 1", RATES), """
 Performance counter stats for 'system wide' (3 runs):

        8000000000      cycles                                                                  ( +-  0.00% )

          1.000000 +- 0.000000 seconds time elapsed  ( +-  0.00% )

""")

    def test_the_heading_names_the_target(self):
        for args, subject in (("-C0", "'CPU(s) 0'"), ("-p 7", "process id '7'"), ("-t 8", "thread id '8'"),
                              ("sleep 1", "'sleep 1'"), ("", "'system wide'")):
            self.assertIn(f"stats for {subject}:", self.stat("-e cs " + args))

    def test_the_watchdog_is_blamed_only_when_it_is_the_cause(self):
        self.assertIn("watchdog", self.stat(f"--set nmi_watchdog=1 -a -e {{{raw(6)}}}"))
        self.assertNotIn("watchdog", self.stat(f"--set nmi_watchdog=1 -a -e {{{raw(7)}}}"))

    def test_default_topdown_has_metrics_and_no_counts(self):
        text = self.stat("--duration 1s", machine="intel-icelake")
        self.assertRegex(text, r"\n {24}TopdownL1 +# +[\d.]+ %  tma_")
        self.assertNotIn("topdown-retiring", text)


class ForPrograms(SimulatedCase):
    def test_csv(self):
        self.assertEqual(self.stat("-x';' -e task-clock,cycles,instructions,LLC-loads --duration 1s", RATES).splitlines(), [
            "1000.00;msec;task-clock;1000000000;100.00;1.000;CPUs utilized",
            "2000000000;;cycles;1000000000;100.00;2.000;GHz",
            "3000000000;;instructions;1000000000;100.00;1.50;insn per cycle",
            "<not supported>;;LLC-loads;0;100.00;;"])

    def test_csv_columns_of_intervals_units_and_repeats(self):
        self.assertEqual(self.stat("-x, -C0,1 --per-socket -e cycles -I 500 --interval-count 1", RATES),
                         "0.500000000,S0,2,2000000000,,cycles,1000000000,100.00,,\n")
        self.assertEqual(self.stat("-x, -r2 -e cycles --duration 1s", RATES),
                         "2000000000,,cycles,0.00%,1000000000,100.00,,\n")

    def test_json(self):
        self.assertEqual(self.stat("-j -C0,1 --per-socket -e cycles,instructions", RATES).splitlines()[1],
                         '{"socket" : "S0", "aggregate-number" : 2, "counter-value" : "6000000000.000000", "unit" : "", '
                         '"event" : "instructions", "event-runtime" : 2000000000, "pcnt-running" : 100.00, '
                         '"metric-value" : "1.500000", "metric-unit" : "insn per cycle"}')

    def test_a_second_ratio_has_a_line_of_its_own(self):
        args = "-e cycles,stalled-cycles-frontend,instructions --duration 1s"
        self.assertEqual(self.rows(args, RATES)[-1], {"metric-value": "0.200000", "metric-unit": "stalled cycles per insn"})
        self.assertEqual(csv_rows(self.stat("-x, " + args, RATES))[-1][-2:], ["0.20", "stalled cycles per insn"])

    def test_names_survive_any_format(self):
        args = """-a -e "cpu/event=1,name='a,\\"b'/" """
        self.assertEqual(csv_rows(self.stat("-x, " + args))[0][2], 'a,"b')
        self.assertEqual(self.rows(args)[0]["event"], 'a,"b')

    def test_each_d_adds_events(self):
        counts = [len(self.column(self.rows(f"-a {option}"), "event")) for option in ("", "-d", "-dd", "-ddd", "-d -d -d")]
        self.assertEqual(counts, [9, 13, 19, 21, 21])

    def test_the_same_input_gives_the_same_bytes(self):
        args = "--set call_cost=1us -ddd -aA --duration 1h"
        self.assertEqual(self.stat(args), self.stat(args))


class Options(SimulatedCase):
    def test_perfs_other_options_are_refused_by_name(self):
        for option in ("--bpf-prog 1", "--record-tpebs", "--iostat", "record", "report"):
            self.assertRegex(self.stat(f"-a {option}", status=2), f"{option.split()[0]}`? is not supported: ")

    def test_repeats_with_no_command_last_a_second_each(self):
        text = self.stat("-r 2 -e cycles")
        self.assertIn("(2 runs)", text)
        self.assertIn("1.000000 +- 0.000000 seconds time elapsed", text)

    def test_mistakes_are_named(self):
        for args, message in (("--per-sockt", "per-socket"), ("-e", "-e"), ("-Z", "-Z"), ("--no-scale=1", "no-scale"),
                              ("--set cores=2 -C 9", "no CPU 9"), ("-C x", "list of CPUs"), ("-p x", "list of ids"),
                              ("-r 10001", "-r"), ("-I 0", "at least 1 ms"), ("--interval-count 2", "needs -I"),
                              ("--table", "needs -r"), ("-x, -j", "together"), ("-x ''", "separator"),
                              ("--all-user --all-kernel", "together"),
                              ("-A --duration 1s", "need -a or -C"), ("--per-thread --duration 1s", "needs -p"),
                              ("--duration 5", "with a unit"), ("sleep x", "sleep needs"),
                              ("-e cycles instructions ./a.out", "put it in quotes")):
            self.assertIn(message, self.stat(args, status=2), args)


if __name__ == "__main__":
    main()
