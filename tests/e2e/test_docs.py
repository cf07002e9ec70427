"""Runs every command in the console blocks of the docs, and checks the output shown under it."""
import os
import re
import shutil
import subprocess
from pathlib import Path

from common import PMUSIM, ROOT, Case, main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(text):
    """Each command with the lines under it. A line that ends in a backslash goes on."""
    for block in re.findall(r"^```console\n(.*?)^```", text, re.M | re.S):
        for part in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, shown = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", part).groups()
            yield command, [line.strip() for line in shown.splitlines() if line.strip() not in ("", "...")]


class Docs(Case):
    def test_commands(self):
        environment = {**os.environ, "PATH": f"{Path(PMUSIM).parent}:{os.environ['PATH']}"}
        for folder in "scenarios", "examples":
            shutil.copytree(ROOT / folder, self.dir / folder)
        self.write("scripts/run", '#!/bin/sh\n[ $# -gt 0 ] || set -- run scenarios\nexec pmusim "$@"\n').chmod(0o755)
        ran = 0
        for page in PAGES:
            text = page.read_text()
            for content, name in re.findall(r"^```yaml\n(# (\S+\.yaml)\n.*?)^```", text, re.M | re.S):
                self.write(name, content)
            for command, shown in commands(text):
                with self.subTest(page=page.name, command=command):
                    done = subprocess.run(command, shell=True, cwd=self.dir, env=environment, text=True, timeout=120,
                                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                    status = re.search(r"# exits (\d+)", command)
                    self.assertEqual(done.returncode, int(status[1]) if status else 0, done.stdout)
                    for line in shown:
                        self.assertIn(line, done.stdout)
                    ran += 1
        self.assertGreater(ran, 10)

    def test_links(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")


if __name__ == "__main__":
    main()
