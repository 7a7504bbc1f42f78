"""The README's examples run as they are written, and the manual's links lead somewhere."""

import re
import shlex

from harness import ROOT, CommandTest


class Readme(CommandTest):
    def test_the_examples(self):
        (self.dir / "results").symlink_to(ROOT / "results")
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
        commands = [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]
        # The two scripts are what runs this test, and what CI runs after it.
        examples = [words[1:] for words in commands if words[0] not in ("scripts/run", "scripts/test")]
        self.assertGreaterEqual(len(examples), 5)
        for words in examples:
            with self.subTest(words):
                self.clsweep(*words)

    def test_the_summary_is_that_of_the_committed_results(self):
        [shown] = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
        self.assertIn(shown, self.clsweep("analyze", ROOT / "results" / "h100.csv").stdout)

    def test_the_advice_is_that_of_the_committed_capture(self):
        [shown] = re.findall(r"```console\n.*?\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)
        for part in shown.split("...\n"):
            self.assertIn(part, self.clsweep("analyze", ROOT / "docs/example/viennacl-h100").stdout)

    def test_the_links(self):
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
            for target in re.findall(r"(?<!\[)\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
