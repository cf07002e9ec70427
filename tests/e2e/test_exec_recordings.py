"""The real backend plays the kernel recordings under exec, which covers its hardware paths."""
import re

from common import ROOT, main
from exec_common import ExecCase, confined

RECORDINGS = sorted((ROOT / "tests" / "recordings").glob("*.yaml"))
# LeakSanitizer cannot work in a traced program.
RUN = "env LSAN_OPTIONS=detect_leaks=0 pmusim run --backend linux --format tap counting.yaml"


class Recordings(ExecCase):
    def prepare(self, path):
        """Writes out the recordings that do not sample, and returns their names."""
        documents = [text for text in path.read_text().split("---\n")
                     if "steps:" in text and "sample_period" not in text]
        self.write("counting.yaml", "---\n".join(documents))
        return sorted(re.search(r"^name: (.*)$", text, re.M)[1] for text in documents)

    def play(self, machine, options):
        """The names of those that passed. A machine may have none for one watchdog setting."""
        done = self.exec(f"--clock virtual --quiet {options} -- sh -c '{RUN} || test $? = 77'", machine)
        return re.findall(r"^ok \d+ - (\S+)$", done.stdout, re.M)

    def test_every_recording_passes(self):
        self.assertTrue(RECORDINGS)
        for path in RECORDINGS:
            with self.subTest(path.stem):
                names = self.prepare(path)
                passed = [name for on in (0, 1) for name in self.play(path.stem, f"--set nmi_watchdog={on}")]
                self.assertEqual(sorted(passed), names)

    def test_two_runs_give_the_same_trace(self):
        self.prepare(RECORDINGS[0])
        for name in "one", "two":
            self.assertTrue(self.play(RECORDINGS[0].stem, f"--trace {name}"))
        self.assertEqual((self.dir / "one").read_bytes(), (self.dir / "two").read_bytes())


ConfinedRecordings = confined(Recordings)

if __name__ == "__main__":
    main()
