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
            also = re.search(r"Also takes: (.*?)\.", " ".join(sections[command].split()))
            text = "\n".join(sections[title] for title in [command, *(also[1].split("; ") if also else [])])
            for option in set(options) - {"--help"}:
                self.assertRegex(text, rf"(?m)^ {{7}}(-\w, )?{option}\s", command)
        self.assertRegex(sections["Exit codes"], r"130 +Interrupted")

    def test_a_section_and_its_links_give_just_the_options_of_the_help(self) -> None:
        parts = self.clsweep("manual", "--format", "markdown").stdout.split("\n## ")[1:]
        sections = {part.split("\n")[0].lower().replace(" ", "-"): part for part in parts}
        self.assertEqual(len(sections), len(parts))
        for command, options in self.options_by_command().items():
            text = "".join(sections[title] for title in [command, *re.findall(r"\]\(#(.*?)\)", sections[command])])
            self.assertCountEqual(re.findall(r"^\| `(?:-\w, )?(--[\w-]+)", text, re.MULTILINE) + ["--help"], options)
        self.assertEqual(sum("`--full-array`" in part for part in parts), 1)

    def test_the_options_for_a_program_come_early_under_their_own_heading(self) -> None:
        text = self.clsweep("profile", "--help").stdout
        self.assertEqual(re.findall(r"^(\w[\w ]*):$", text, re.MULTILINE)[:2], ["Options", "Program options"])
        self.assertRegex(text, r"Program options:\n  --top")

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
