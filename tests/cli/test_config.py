"""--config: a file's options count, whichever editor saved it."""

from layered import LayerTest, sweep_words

PLAIN = "# mine\ngroups = 5,7\nlayout = blocked\nanonymous = true\n"


class Config(LayerTest):
    def test_a_config_file_gives_options_and_the_command_line_wins(self):
        (self.dir / "my.ini").write_text("; mine\ngroups = 5,7\nsamples = 9\nfull-array = true\n")
        self.clsweep(*sweep_words(groups=None, config="my.ini"))
        self.assertEqual(sorted((row["workgroups"], row["samples"], row["method"]) for row in self.honest_rows()),
                         [("5", "5", "full"), ("7", "5", "full")])

    def test_line_ends_capitals_and_quotes_make_no_difference(self):
        forms = {"CR": PLAIN.replace("\n", "\r"), "CRLF": PLAIN.replace("\n", "\r\n"),
                 "capitals": "GROUPS = 5,7\nLayout = blocked\nANONYMOUS = true\n",
                 "quotes": "groups = \"5,7\"\nlayout = 'blocked'\nanonymous = \"true\"\n"}
        for name, text in forms.items():
            with self.subTest(name):
                (self.dir / "my.ini").write_bytes(text.encode())
                self.clsweep(*sweep_words(groups=None, config="my.ini", force=""))
                self.assertEqual(sorted((row["workgroups"], row["layout"], row["host"]) for row in self.honest_rows()),
                                 [("5", "blocked", ""), ("7", "blocked", "")])

    def test_utf_16_is_refused_by_name(self):
        for encoding in ("utf-16-le", "utf-16-be"):
            with self.subTest(encoding):
                (self.dir / "my.ini").write_bytes(("\ufeff" + PLAIN).encode(encoding))
                self.assertIn("UTF-16", self.clsweep(*sweep_words(config="my.ini"), exit_code=2).stderr)
                self.assertFalse((self.dir / "out.csv").exists())
