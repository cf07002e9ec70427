"""The man page has every command and option of --help, and none that the program lacks."""
import re

from common import ROOT, Case, main

PAGE = (ROOT / "docs/pmusim.1").read_text().replace("\\-", "-")


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", re.sub(r"\\f[BIR]", " ", text)))


class Manual(Case):
    def test_commands_and_options(self):
        commands = re.findall(r"^  (\w+)  ", self.run_pmusim("--help").stdout, re.M)
        sections = dict(re.findall(r'^\.SS "(\w+)(.*?)(?=^\.S[SH])', PAGE, re.M | re.S))
        self.assertEqual(sorted(sections), sorted(commands))
        machine_options = options_in(re.search(r"^\.SH MACHINE OPTIONS(.*?)^\.SH", PAGE, re.M | re.S)[1])
        everything = {"--help", "--version"}
        for command in commands:
            known = set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", self.run_pmusim([command, "--help"]).stdout, re.M))
            described = options_in(sections[command]) | machine_options
            if "STAT-OPTIONS" in sections[command]:
                described |= options_in(sections["stat"])
            with self.subTest(command):
                self.assertEqual(sorted(known - described), [], "missing from docs/pmusim.1")
            everything |= known
        self.assertEqual(sorted(options_in(PAGE) - everything), [], "in docs/pmusim.1, but not in any --help")


if __name__ == "__main__":
    main()
