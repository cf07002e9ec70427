"""pmusim explain: the causes of the field reports, fixes, and pictures."""
import json
import os
import pty
import shlex
import subprocess
import xml.etree.ElementTree as xml

from common import PMUSIM, ROOT, Case, csv_rows, main

SIX = "{cycles,instructions,branches,branch-misses,cache-references,cache-misses}"
DRAM = "{" + ",".join(f"dram_channel_data_controller_{i}" for i in range(8)) + "}:W"


class Explain(Case):
    def explain(self, args, status):
        return json.loads(self.run_pmusim("explain --json " + args, status).stdout)

    def test_causes(self):
        for args, status, expected in [
            (f"amd-zen2 -e {SIX}", 1, ["never watchdog"] * 6),
            (f"amd-zen2 --set nmi_watchdog=0 -e {SIX}", 0, ["counted None"] * 6),
            (f"amd-zen2 --set amd_df.validates_groups=0 -a -e {DRAM}", 1, ["never unvalidated-group"] * 8),
            (f"amd-zen2 -a -e {DRAM}", 0, ["multiplexed too-many"] * 8),
            (f"amd-zen2 --rival branches:D -e {SIX}", 1, ["never too-many"] * 6),  # neither user alone is to blame
            ("intel-skylake -e ref-cycles:D,ref-cycles,cycles", 1, ["counted None", "never pinned", "multiplexed blocked"]),
            ("intel-skylake -e ref-cycles,ref-cycles", 0, ["multiplexed constraint"] * 2),
            ("intel-skylake -e {cycles,instructions}:e,branches", 0, ["multiplexed exclusive"] * 3),
            ("intel-skylake -e {r1c4,r2c4,r10c4,r20c4},rc5 sleep 1", 1, ["counted None"] * 4 + ["never short-run"]),
            ("intel-icelake -e {frontend_retired.l1i_miss,frontend_retired.l2_miss}", 1, ["never member-refused", "refused shared-register"]),
            ("intel-icelake -e topdown-retiring", 1, ["refused needs-leader"]),
            ("intel-icelake -e {cycles,slots}", 0, ["counted None"] * 2),
            ("intel-alderlake -e cycles --duration 1s", 0, ["never wrong-cpu", "counted None"]),
            ("intel-alderlake -e cpu_atom/cycles/ --duration 1s", 1, ["never wrong-cpu"]),
            ("amd-zen2 -e cycles,power/energy-pkg/ --duration 1s", 1, ["counted None", "refused needs-cpu"]),
            ("amd-zen2 -a -e cpu/cycles,k/,power/energy-pkg/u", 1, ["counted None", "refused invalid"]),
            ("amd-zen2 --set paranoid=3 -e cycles --duration 1s", 1, ["refused permission"]),
        ]:
            with self.subTest(args):
                report = self.explain("--machine " + args, status)
                self.assertEqual([f"{e['status']} {e['reason']}" for e in report["events"]], expected)
                self.assertTrue(report["fixes"] or status == 0)
                for fix in report["fixes"]:
                    rows = csv_rows(self.run_pmusim(["stat", "-x,", *fix["args"]]).stderr)
                    self.assertTrue(rows)
                    self.assertEqual([r for r in rows if r[0].startswith("<") and "alderlake" not in args], [])

    def test_events_stay_in_the_order_given_and_raw_codes_are_named(self):
        events = self.explain("--machine intel-icelake -e {rc5,slots}", 0)["events"]
        self.assertEqual([(e["event"], e["selects"]) for e in events], [("rc5", "cpu/branch-misses/"), ("slots", None)])

    def test_a_lack_of_descriptors_is_a_refusal(self):
        report = self.explain("--machine amd-zen2 --set descriptors=4 -e cycles,branches --duration 1s", 1)
        self.assertEqual([e["reason"] for e in report["events"]], [None, "descriptors"])

    def test_an_unsupported_event_needs_no_fix(self):
        report = self.explain("--machine amd-zen2 -e cycles,LLC-loads", 1)
        self.assertEqual((report["events"][1]["reason"], report["fixes"]), ("unsupported", []))

    def test_the_least_intrusive_fix_is_first_and_each_can_be_pasted(self):
        text = self.run_pmusim(["explain", "--machine", "amd-zen2", "-e", SIX.replace("cycles", "cycles/name='a $b'/")], 1).stdout
        commands = [shlex.split(line)[1:] for line in text.splitlines() if line.lstrip().startswith("pmusim stat")]
        self.assertEqual(["nmi_watchdog=0" in command for command in commands], [False, False, True])
        for command in commands:
            self.assertRegex(self.run_pmusim(command).stderr, r"\d +a \$b")

    def test_a_scenario(self):
        report = self.explain(str(ROOT / "scenarios/silent-zero-group.yaml"), 1)
        self.assertEqual([e["reason"] for e in report["events"]], [None] * 12 + ["unvalidated-group"] * 13)
        self.assertEqual(report["events"][-1]["selects"], "L1-icache-loads:u")
        self.assertEqual([fix["args"] for fix in report["fixes"]], [None])

    def test_stat_gives_the_same_cause(self):
        cause = self.explain(f"--machine amd-zen2 -e {SIX}", 1)["events"][0]["cause"]
        self.assertIn("(watchdog): t" + cause[1:], self.run_pmusim(f"stat --machine amd-zen2 -e {SIX}").stderr)

    def test_the_picture_is_xml_whatever_the_names(self):
        picture = self.dir / "p.svg"
        self.run_pmusim(["explain", "--machine", "intel-skylake", "--svg", picture, "-e", "ref-cycles/name='<a&b>'/,ref-cycles"])
        texts = [t.text for t in xml.parse(picture).iter("{http://www.w3.org/2000/svg}text")]
        self.assertLessEqual({"<a&b>", "ref-cycles", "the NMI watchdog", "fixed 2", "4ms"}, set(texts))

    def test_colour_only_on_a_terminal(self):
        command = [PMUSIM, "explain", "--machine", "amd-zen2", "-e", "cycles"]
        self.assertNotIn("\033", self.run_pmusim(command[1:]).stdout)
        for refusal, coloured in ("", True), ("1", False):
            ours, theirs = pty.openpty()
            subprocess.run(command, stdout=theirs, env={**os.environ, "NO_COLOR": refusal}, check=True)
            self.assertEqual(b"\033" in os.read(ours, 4096), coloured)
            os.close(ours)
            os.close(theirs)


if __name__ == "__main__":
    main()
