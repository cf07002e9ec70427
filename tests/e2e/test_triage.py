"""pmusim triage, on whole reports."""
import json

from common import ROOT, Case, main

REPORTS = ROOT / "tests" / "reports"


class TriageCase(Case):
    def triage(self, text, *options, status=0):
        """The JSON answer. The scenario of a report that is reproduced must pass, and of one that differs fail."""
        scenario = self.dir / "report.yaml"
        answer = json.loads(self.run_pmusim(["triage", "--json", "-o", scenario, *options], status, input=text).stdout)
        self.run_pmusim(["run", scenario], status)
        return answer


class Reports(TriageCase):
    def test_each_gives_what_is_expected(self):
        for name, expected in json.loads((REPORTS / "expected.json").read_text()).items():
            with self.subTest(name):
                answer = self.triage((REPORTS / name).read_text(), status=int(expected["verdict"] == "differs"))
                reason = expected.pop("reason")
                self.assertEqual({key: answer[key] for key in expected}, expected)
                self.assertIn(reason, [event["reason"] for event in answer["events"]])


if __name__ == "__main__":
    main()
