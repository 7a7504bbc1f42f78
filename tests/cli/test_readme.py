"""The manual's commands run as they are written, its outputs are real, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import CLSWEEP, ROOT, CommandTest, environment

DOCS = ROOT / "docs"
PAGES = (ROOT / "README.md", *sorted(DOCS.glob("*.md")))
# What cmake/Package.cmake installs beside the pages.
INSTALLED = ("README.md", "CHANGELOG.md", "docs", "plots", "scripts/sweep.sbatch")
# A whole sweep or search takes a CPU about a minute.
NARROWED = {"clsweep sweep": "--groups 16 --group-size 64 --size 1MiB", "clsweep profile": "--budget 3"}


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def commands(page: Path) -> list[str]:
    return [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]


def anchors(page: Path) -> set[str]:
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Readme(CommandTest):
    def setUp(self):
        super().setUp()
        for name in ("results", "docs"):
            (self.dir / name).symlink_to(ROOT / name)

    def run_line(self, line, exit_codes=(0,)):
        for command, options in NARROWED.items():
            if "--groups" not in line:
                line = line.replace(command, f"{command} {options}")
        path = f"{CLSWEEP.parent}{os.pathsep}{os.environ['PATH']}"
        result = subprocess.run(line, shell=True, cwd=self.dir, env=environment({"PATH": path}),
                                capture_output=True, text=True, timeout=600, check=False)
        self.assertIn(result.returncode, exit_codes, f"{line}\n{result.stdout}{result.stderr}")
        return result.stdout

    def test_the_readme(self):
        run, test, *examples = commands(ROOT / "README.md")
        # The two scripts are what runs this test, and what CI runs after it.
        self.assertEqual([run.split()[0], test.split()[0]], ["scripts/run", "scripts/test"])
        self.assertGreaterEqual(len(examples), 4)
        for line in examples:
            self.run_line(line)

    def test_shown_outputs_are_those_of_the_committed_files(self):
        sessions = [block for page in PAGES for block in blocks(page, "console")
                    if re.match(r"\$ clsweep analyze (results|docs/example)/", block)]
        self.assertGreaterEqual(len(sessions), 8)
        for session in sessions:
            command, shown = session.split("\n", 1)
            with self.subTest(command):
                rest = self.clsweep(*shlex.split(command)[2:], exit_code=int("\nFAIL" in shown)).stdout
                for part in shown.split("...\n"):
                    self.assertIn(part.rstrip("\n"), rest)
                    rest = rest[rest.index(part.rstrip("\n")):]

    def test_examples_that_read_the_committed_results(self):
        lines = [line for name in ("analysis", "limits", "figures") for line in commands(DOCS / f"{name}.md")
                 if " results/" in line]
        self.assertGreaterEqual(len(lines), 5)
        for line in lines:
            self.run_line(line)

    def test_comparing_devices(self):
        for line in commands(DOCS / "compare-devices.md"):
            self.run_line(line)
        self.assertTrue(self.rows("mine.csv"))
        self.assertIn(r"\begin{tabular}", (self.dir / "sum.tex").read_text(encoding="utf-8"))
        labels = re.findall(r">(\d+)<", (self.dir / "sum.svg").read_text(encoding="utf-8"))
        self.assertLessEqual({"48", "56", "31", "42"}, set(labels))

    def test_finding_the_time(self):
        probe = "echo '#include <viennacl/version.hpp>' | g++ -E -x c++ -"
        if subprocess.run(probe, shell=True, capture_output=True, check=False).returncode != 0:
            self.missing("g++ with ViennaCL (libviennacl-dev)")
        outputs = [self.run_line(line) for line in commands(DOCS / "find-the-time.md")]
        self.assertIn("The program read back the same bytes", outputs[-1])
        self.assertTrue((self.dir / "run/report.html").exists())

    def test_checking_a_node(self):
        lines = commands(DOCS / "check-a-node.md")
        # A gate's verdict depends on this machine's speed, but it must give one.
        gates = [line for line in lines if line.split()[1] in ("analyze", "compare")]
        self.assertEqual(len(gates), 2)
        for line in lines:
            output = self.run_line(line, (0, 1, 4) if line in gates else (0,))
            if line in gates:
                self.assertRegex(output.splitlines()[-1], "^(PASS|FAIL|UNDECIDED): ")
        self.assertIn("FAIL: slower", self.run_line("clsweep compare results/h200.csv results/h100.csv", (1,)))

    def test_links_lead_to_installed_files_and_their_headings(self):
        for page in (*PAGES, ROOT / "CHANGELOG.md"):
            for link in re.findall(r"(?<!\[)\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = (page.parent / name).resolve() if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(any(target.is_relative_to(ROOT / part) for part in INSTALLED), "not installed")
                    if anchor:
                        self.assertIn(anchor, anchors(target))
