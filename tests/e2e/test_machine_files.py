"""Writing a machine file: parents, parts that depend on the kernel, --merged and --check."""
import json
import unittest

from common import REFERENCE, ROOT, Case, main

TABLES = REFERENCE / "pmu-events"
TINY = """\
pmus:
  cpu:
    driver: x86
    counters: 4
    format: {event: "config:0-7", umask: "config:8-15"}
    aliases: {cpu-cycles: event=0x3c}
"""


class Files(Case):
    def merged(self, text, options=""):
        return self.run_pmusim(f"machines --merged {self.write('m.yaml', text)} {options}").stdout

    def refused(self, text):
        return self.run_pmusim(["machines", "--merged", self.write("m.yaml", text)], 2).stderr

    def fates(self, machine, events):
        done = self.run_pmusim(f"explain --json --machine {machine} -e {events} --duration 100ms")
        return [event["status"] for event in json.loads(done.stdout)["events"]]


class Sharing(Files):
    def test_a_later_parent_wins_and_a_shared_ancestor_is_laid_once(self):
        self.write("base.yaml", TINY + "cores: 2\nsockets: 1\n")
        self.write("wide.yaml", "extends: base.yaml\ncores: 8\nnodes: 1\n")
        self.write("twin.yaml", "extends: base.yaml\nsockets: 2\nnodes: 2\n")
        text = self.merged("extends: [wide.yaml, twin.yaml]\n")
        for line in "cores: 8", "sockets: 2", "nodes: 2":
            self.assertIn(f"\n{line}\n", text)
        self.assertNotIn("extends", text)

    def test_a_pmu_extends_a_file_of_one_pmu(self):
        self.write("core.yaml", "extends: parts/core/zen2\ncounters: 5\n")
        text = self.merged("pmus:\n  cpu: {extends: core.yaml}\n")
        self.assertIn("counters: 5\n", text)
        self.assertIn("ex_ret_instr", text)

    def test_added_constraints_come_first_and_keep_the_inherited_ones(self):
        path = self.write("m.yaml", "extends: intel-skylake\npmus:\n  cpu:\n    constraints+:\n"
                          "      - {event: 0xc4, counters: 0}\n      - {event: 0x00, umask: 3, counters: any}\n")
        for machine in path, f"{path} --set threads=1":
            self.assertEqual(self.fates(machine, "rc4,r1c4"), ["multiplexed"] * 2)
            self.assertEqual(self.fates(machine, "ref-cycles,ref-cycles"), ["counted"] * 2)
            self.assertEqual(self.fates(machine, "r1c0,r1c0"), ["multiplexed"] * 2)

    def test_parts_follow_the_kernels_rules(self):
        text = TINY + """\
    with_rule: {queue_per_pmu: {counters: 6}}
  late: {driver: energy, needs: [config3, hybrid_pmus]}
without_rule: {config3: {description: old}}
metrics: {new: {expression: "1", needs: config3}}
"""
        for options, has in (("", True), ("--set kernel=6.1", False),
                             ("--set kernel=6.1 --set rules.config3=on --set rules.queue-per-pmu=on", True)):
            merged = self.merged(text, options)
            self.assertEqual(["counters: 6" in merged, "late:" in merged, "new:" in merged, "old" not in merged],
                             [has] * 4, options)

    def test_the_merged_file_stands_alone(self):
        for machine in "intel-meteorlake", "intel-meteorlake --set kernel=6.1", "amd-zen5", "graviton3":
            once = self.run_pmusim(f"machines --merged {machine}").stdout
            self.assertEqual(self.merged(once), once)

    def test_mistakes_are_placed(self):
        self.write("loop.yaml", "extends: m.yaml\n")
        for text, message in (
                ("extends: [amd-zen2, parts/amdd]\n", "m.yaml:1:21: unknown part 'parts/amdd'; did you mean 'parts/amd'"),
                ("extends: loop.yaml\n", "extends itself"),
                ("extends: GenuineIntel-6-1-1\n", "no built-in machine covers"),
                ("pmus: {cpu: {extends: amd-zen2}}\n", "holds a whole machine"),
                (TINY + "    constraints+: {event: 1}\n", "m.yaml:7:19: 'constraints+' must be a list"),
                (TINY + "    constraint+: []\n", "m.yaml:7:5: unknown key 'constraint+'"),
                (TINY + "    needs: queue_per_cpu\n", "did you mean 'queue_per_pmu'"),
                (TINY + "    needs: sunshine\n", "`pmusim machines --rules` lists them"),
                (TINY + "    with_rule: {config3: {extends: x}}\n", "'extends' cannot depend on a kernel rule"),
                (TINY + "with_rule: {config3: {kernel: 6.1}}\n", "'kernel' cannot depend on a kernel rule"),
                (TINY + "kernel: 4.19\n", "m.yaml:7:9: Linux 4.19 is older"),
                (TINY + "kernel: six\n", "as `uname -r` prints it")):
            with self.subTest(text):
                self.assertIn(message, self.refused(text))
        self.assertIn("only a part", self.run_pmusim("list --machine parts/amd", 2).stderr)


class UnknownModels(Files):
    def test_a_kernel_that_does_not_know_a_cpu_gives_it_the_architectural_driver(self):
        old = self.run_pmusim("machines --merged intel-meteorlake --set kernel=6.1").stdout
        self.assertIn("generic_arch_v5+", old)
        self.assertRegex(old, r"\n    counters: 8\n    fixed_counters: 3\n")
        for gone in "cpu_atom", "cpu_core", "uncore", "cstate", "topdown-retiring":
            self.assertNotIn(f" {gone}", old.replace("TopdownL1", ""))
        five = "{r148,r148,r148,r148,r148}"
        self.assertEqual(self.fates("intel-graniterapids --set kernel=6.1", five), ["counted"] * 5)
        self.run_pmusim(f"explain --machine intel-graniterapids -e {five}", 1)


class Check(Files):
    def check(self, text, status, options=""):
        return self.run_pmusim(f"machines --check {self.write('m.yaml', text)} {options}", status).stdout

    def test_commands_that_use_such_a_file_warn_too(self):
        for parent in TINY, "extends: intel-skylake\npmus:\n  cpu:\n":
            path = self.write("m.yaml", parent + "    constraints+: [{event: 0xcd, counters: 7}]\n")
            for command in "stat", "explain", "plan":
                self.assertRegex(self.run_pmusim(f"{command} --machine {path} -e cycles").stderr, r"m.yaml:\d+:\d+: warning: .* counter 7")
            self.assertNotIn("warning", self.run_pmusim(f"stat -x, --machine {path} -e cycles").stderr)
        self.assertNotIn("warning", self.run_pmusim("stat --machine skylake --set pmus.cpu=null -e cs").stderr)

    def test_every_built_in_machine_is_clean(self):
        lines = self.run_pmusim("machines --check").stdout.splitlines()
        self.assertEqual(sorted(lines), sorted(f"{path.stem}: ok" for path in (ROOT / "machines").glob("*.yaml")))

    def test_what_cannot_be_right_is_a_warning_with_its_place(self):
        rules = TINY + "    constraints:\n      - "
        for text, message in (
                (rules + "{event: 0xcd, counters: 7}\n", "8:9: warning: this rule names general counter 7"),
                (rules + "{event: 0xcd, counters: 2-4}\n", "8:9: warning: this rule names general counter 4"),
                (rules + "{event: 0xc0, fixed: 0}\n", "8:9: warning: this rule names fixed counter 0"),
                (rules + "{event: 3, counters: 1, pair: true}\n", "8:9: warning: a pair is"),
                (rules + "{event: 0xd0..0xd3, counters: 0}\n      - {event: 0xd1, umask: 1, counters: 1}\n",
                 "9:9: warning: this rule never applies: the one at line 8"),
                (TINY.replace("cpu-cycles", "ticks"), "2:3: warning: cpu has no cycles event"),
                (TINY + "    fixed_counters: 1\n", "7:5: warning: no event may use a fixed counter"),
                (TINY.replace("x86", "arm") + "    fixed_counters: 1\n", "7:5: warning: no event may use the cycle counter"),
                (TINY + "    topdown_metrics: 4\n", "7:5: warning: topdown metrics are read from fixed counter 3"),
                (TINY + "    cpumask: 0\ncores: 2\n", "warning: CPU 1 has no core PMU"),
                (TINY + "cpuid: Zen5\n", "7:8: warning: 'Zen5' is no CPU id"),
                ("extends: amd-zen2\npmus: {cpu: {constraints+: [{event: 1, counters: 6}]}}\n", "2:29: warning:")):
            with self.subTest(message):
                out = self.check(text, 1)
                self.assertIn(message, out)
                self.assertTrue(out.endswith("m.yaml: cannot be right\n"))

    def test_what_may_be_right_passes(self):
        rules = TINY + "    constraints:\n      - "
        for text in (rules + "{event: 0xd1, umask: 1, counters: 1}\n      - {event: 0xd0..0xd3, counters: 0}\n",
                     rules + "{event: 1, precise: 1, counters: 1}\n      - {event: 1, counters: 0}\n",
                     rules + "{event: 1, counters: 0-7}\n    without_smt: {counters: 8}\n",
                     TINY + 'cpuid: ["AuthenticAMD-26-[0-9A-F]+", "0x410fd0c0"]\n',
                     "extends: intel-icelake\npmus: {cpu: {constraints+: [{event: 0x32, counters: any}]}}\n"):
            with self.subTest(text):
                self.assertEqual(len(self.check(text, 0).splitlines()), 1)

    def test_parts_that_do_not_hold_now_are_read_too(self):
        self.assertIn("does not load with kernel=5.4:", self.check(TINY + "    without_rule: {config3: {counters: x}}\n", 0))
        self.assertIn("does not load with threads=1:", self.check(TINY + "    without_smt: {counters: x}\nthreads: 2\n", 0))

    def test_a_disagreement_with_the_tables_is_a_note(self):
        self.write("t/x86/mapfile.csv", "Family-model,Version,Filename,EventType\nGenuineIntel-6-FE,v1,new,core\n")
        self.write("t/x86/new/events.json", json.dumps([
            {"EventName": "ONLY.FIRST", "EventCode": "0xa4", "UMask": "0x4", "Counter": "0"},
            {"EventName": "NEEDS.REGISTER", "EventCode": "0xc6", "UMask": "0x1", "Counter": "0,1,2,3",
             "MSRIndex": "0x3F7"}]))
        text, options = "cpuid: GenuineIntel-6-FE-0\n" + TINY, f"--events-dir {self.dir / 't'}"
        out = self.check(text, 0, options)
        self.assertIn('note: on cpu, in perf\'s tables "Counter" is 0, and the machine allows 0-3: only.first', out)
        self.assertRegex(out, r'"MSRIndex" is 0x3f7, .*: needs.register')
        text += "    constraints: [{event: 0xa4, counters: 0}]\n    shared_registers: [{config: 0x1c6, register: r}]\n"
        self.assertNotIn("note", self.check(text, 0, options))

    @unittest.skipUnless((TABLES / "x86" / "mapfile.csv").is_file(), "perf's tables are not beside the checkout")
    def test_a_new_machine_is_told_of_perfs_constraints(self):
        self.assertIn("topdown.bad_spec_slots",
                      self.check("cpuid: GenuineIntel-6-8F-8\n" + TINY, 0, f"--events-dir {TABLES}"))


class Listing(Files):
    def test_names_rules_and_files(self):
        self.assertRegex(self.run_pmusim("machines --names").stdout, r"\namd-zen3 +AuthenticAMD-25-1-1 +milan, ")
        self.assertIn("name: amd-zen3\n", self.run_pmusim("machines Milan").stdout)
        self.assertIn("driver: x86", self.run_pmusim("machines parts/core/x86").stdout)
        rules = self.run_pmusim("machines --rules --set kernel=5.15").stdout
        self.assertIn("Linux 5.15 was not run", rules)
        self.assertRegex(rules, r"\nqueue_per_pmu +no +6.2 +a task's hardware events share one queue")

    def test_bad_usage(self):
        for args, message in (("--check --merged amd-zen2", "give one of"), ("--merged", "needs a machine"),
                              ("a b", "the name of one machine"), ("mine.yaml", "--merged prints a file of yours"),
                              ("milano", "did you mean 'milan'"), ("pentium", "lists the built-in ones")):
            self.assertIn(message, self.run_pmusim(f"machines {args}", 2).stderr)


if __name__ == "__main__":
    main()
