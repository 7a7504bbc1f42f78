"""The manual page, docs/commands.md and the bash completion agree with the real options."""

import re
import shutil
import subprocess

from harness import ROOT, CommandTest


class Manual(CommandTest):
    def options_by_command(self) -> dict[str, list[str]]:
        commands = re.findall(r"^  (\w+) ", self.clsweep("--help").stdout, re.MULTILINE)
        self.assertIn("manual", commands)
        return {command: re.findall(r"^  (?:-\w \[ )?(--[\w-]+)", self.clsweep(command, "--help").stdout,
                                    re.MULTILINE) for command in commands}

    def test_the_commands_page_is_current(self) -> None:
        self.assertEqual((ROOT / "docs/commands.md").read_text(encoding="utf-8"),
                         self.clsweep("manual", "--format", "markdown").stdout,
                         "run: build/clsweep manual --format markdown > docs/commands.md")

    def test_the_manual_page_renders_every_option_without_a_warning(self) -> None:
        if not shutil.which("groff"):
            self.missing("groff (groff-base)")
        page = subprocess.run(["groff", "-man", "-ww", "-Tutf8", "-P-cbou"], input=self.clsweep("manual").stdout,
                              capture_output=True, encoding="utf-8", check=True)
        self.assertEqual(page.stderr, "")
        sections = {part.split("\n")[0]: part for part in re.split(r"\n(?=\S)", page.stdout)}
        for command, options in self.options_by_command().items():
            for option in set(options) - {"--help"}:
                self.assertIn(option, sections[command])
        self.assertRegex(sections["Exit codes"], r"130 +Interrupted")

    def test_an_unknown_format_names_the_choices(self) -> None:
        self.assertIn("man, markdown", self.clsweep("manual", "--format", "pdf", exit_code=2).stderr)

    def test_completion(self) -> None:
        (self.dir / "script").write_text(self.clsweep("completion").stdout, encoding="utf-8")

        def offered(*words: str) -> list[str]:
            driver = 'source ./script; COMP_WORDS=(clsweep "$@"); COMP_CWORD=$#; _clsweep; echo "${COMPREPLY[@]}"'
            return subprocess.run(["bash", "-c", driver, "-", *words], cwd=self.dir, capture_output=True,
                                  text=True, check=True).stdout.split()

        self.assertEqual(offered("dev"), ["devices"])
        for command, options in self.options_by_command().items():
            self.assertEqual(offered(command, "--"), options)
        self.assertEqual(offered("manual", "--format", ""), ["man", "markdown"])
        self.assertEqual(offered("manual", "--format", "="), ["man", "markdown"])
        self.assertEqual(offered("manual", "--format", "=", "mar"), ["markdown"])
        self.assertEqual(offered("manual", "--format", "$(touch ran)"), [])
        self.assertFalse((self.dir / "ran").exists())
