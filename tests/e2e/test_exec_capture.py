"""capture and validate against a known machine: the simulator, shown to them through exec."""
import platform
import re
import unittest

from common import PMUSIM, Case, main


@unittest.skipUnless(platform.machine() == "x86_64", "exec needs x86-64")
class Captured(Case):
    def on(self, machine, args, status=0):
        return self.run_pmusim(["exec", "--machine", *machine.split(), "--clock", "virtual", "--", PMUSIM, *args], status)

    def counters(self, machine, *options):
        text = self.on(machine, ["capture", *options]).stdout
        found = re.findall(r'^  "(\w+)":\n(?:    .*\n)*?    counters: (\d+)\n    fixed_counters: (\d+)\n    validates_groups: (\w+)', text, re.M)
        return {name: (int(general), int(fixed), validates == "true") for name, general, fixed, validates in found}

    def test_probing_finds_the_counters(self):
        for machine, expected in {
            "amd-zen2": {"cpu": (6, 0, True), "amd_df": (4, 0, True), "amd_l3": (6, 0, True)},
            "amd-zen2 --set cpu.counters=5 --set amd_df.validates_groups=false": {"cpu": (5, 0, True), "amd_df": (4, 0, False), "amd_l3": (6, 0, True)},
            "intel-icelake": {"cpu": (8, 4, True)},
            "intel-alderlake": {"cpu_core": (8, 4, True), "cpu_atom": (6, 3, True)},
            "arm-neoverse-n1": {"armv8_pmuv3": (6, 1, True)},
        }.items():
            for options in [], ["--no-builtin"]:
                with self.subTest(machine=machine, options=options):
                    self.assertEqual(self.counters(machine, *options), expected)

    def test_explain_answers_for_the_computer_it_runs_on(self):
        done = self.on("amd-zen2", ["explain", "-e", "{r76,rc0,rc1,rc2,rc3,rc4}"], 1)
        self.assertIn("sudo sysctl kernel.nmi_watchdog=0", done.stdout)
        self.assertNotIn("--set", done.stdout)
        self.assertIn("constraints are unknown", self.on("amd-zen2 --set cpuid=AuthenticAMD-99-1-0", ["explain", "-e", "cycles"]).stderr)

    def test_a_captured_machine_agrees(self):
        for machine in "amd-zen4", "intel-haswell", "intel-alderlake", "intel-icelake-server", "arm-neoverse-n1":
            with self.subTest(machine):
                self.assertIn("20 agreed, 0 differed", self.on(machine, ["validate", "-n", "20"]).stdout)

    def test_a_wrong_machine_file_is_caught_and_shrunk(self):
        true = self.run_pmusim("machines intel-icelake").stdout
        for old, new in [("counters: 8", "counters: 9"), ("0x48..0x56, counters: 0-3", "0x48..0x56, counters: 0-4"),
                         ("      - {event: 0x32, counters: 0-3}\n", "")]:
            with self.subTest(new):
                self.assertIn(old, true)
                wrong, out = self.write("wrong.yaml", true.replace(old, new)), self.dir / "out.yaml"
                self.assertIn("DIFFERS", self.on("intel-icelake", ["validate", "--machine", wrong, "-n", "40", "-o", out], 1).stdout)
                self.assertLessEqual(out.read_text().split("---")[1].count("{open:"), 12)
                self.run_pmusim(["run", out], 1)
                self.run_pmusim(["run", "--machine", "intel-icelake", out])


if __name__ == "__main__":
    main()
