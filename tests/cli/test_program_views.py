"""What is printed and drawn of a program's folder. The folder is made up, so that its figures are known."""

import json
import shlex
import stat
import zlib
from pathlib import Path
from typing import Any

import browser
from curves import write_rows
from harness import CommandTest, is_sanitized
from test_report import CLASHES

STAMP = {"format": 1, "timestamp": "2026-01-01T00:00:00Z", "host": "secret-host", "device": "GPU A"}
SOURCE = """// secret-source </code><script>alert(1)</script>
kernel void plain(global const float* in, global float* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
{filler}
kernel void one_field(global const float* in, global float* out) {
  size_t i = get_global_id(0);  // secret-source </code><img src=x onerror=alert(1)>
  float x = in[8 * i];
  out[i] = x;
}
""".replace("{filler}", "\n".join(f"// filler {n}" for n in range(5000)))
BLAMED_LINE = 5005


def write_folder(folder: Path, name: str = "solver", kernel: str = "lazy") -> None:
    """It ran for 10 s and we for 2 s more. A round trip saves 4 s, a launch 1 s, and an access at most 0.75 s."""
    def write(file: str, rows: list[dict[str, Any]]) -> None:
        columns = dict.fromkeys((column for row in rows for column in row), "")
        write_rows(folder / file, [{**STAMP, **columns, **row} for row in rows])

    def launched(called: str, seconds: float, gbps: float, limit: str, **more: Any) -> dict[str, Any]:
        return {"kernel": called, "calls": 100, "seconds": seconds, "workgroups": 128, "global_size": 16384,
                "local_size": 128, "file": f"{called}.cl", "replay_seconds": seconds / 100, "flags": "counted",
                "estimated_bytes": int(gbps * seconds * 1e7), "effective_gbps": gbps, "ceiling_gbps": 1000,
                "ceiling_kernel": "copy", "limit": limit, **more}

    folder.mkdir()
    write("program.csv", [{"program": name, "command": shlex.join([f"/secret-path/{name}", "a b"]),
                           "wall_seconds": 12, "read_digest": "1"}])
    times = {"startup": 0.5, "clsweep": 2, "upload": 3, "kernels": 3.5, "download": 2, "host": 1}
    moved = {"upload": 30 * 10**9, "download": 10**10}
    write("account.csv", [{"activity": activity, "seconds": seconds, "busy_seconds": seconds, "calls": 100,
                           "bytes": moved.get(activity, 0)} for activity, seconds in times.items()])
    starts = {activity: sum(list(times.values())[:i]) for i, activity in enumerate(times)}
    write("timeline.csv", [{"start_seconds": starts[activity], "end_seconds": starts[activity] + seconds,
                            "activity": activity, "seconds": seconds} for activity, seconds in times.items()])
    write("waste.csv", [{"kind": "round_trip", "saves_seconds": 4, "calls": 99, "of_calls": 100, "bytes": 10**10,
                         "function": f"secret_site {name}", "file": "/secret-path/solver.c", "line": 57}])
    write("kernels.csv", [
        launched(kernel, 2, 400, "few_work_items", best_seconds=0.01, best_workgroups=4096, best_local_size=128,
                 holds_for="these_arguments", most_gain=2.5, note="Launch it so."),
        launched("one_field", 1, 250, "wasted_fetches", fetched_bytes=10**10, most_gain=4, remedy="pack",
                 blamed_file="one_field.cl", blamed_line=BLAMED_LINE, blamed_kind="load", blamed_array="in",
                 blamed_sectors=32, needed_sectors=4, note="No advice: it has a race at /secret-path/a.cl:3."),
        launched("plain", 0.4, 950, "memory", best_seconds=0.0036, best_workgroups=64, best_local_size=256,
                 holds_for="every_call", note="Launch it otherwise."),
        {"kernel": "unseen", "calls": 100, "seconds": 0.1, "global_size": 64,
         "note": "No advice: it was not observed: /secret-path/a.h:3: secret-source"}])
    write("accesses.csv", [{"kernel": "one_field", "kernel_file": "one_field.cl", "file": "one_field.cl",
                            "line": line, "source": source, "kind": kind, "array": source.split("[")[0],
                            "requests": 1000, "sectors_per_request": sectors, "bytes": 128000}
                           for line, source, kind, sectors in ((BLAMED_LINE, "in[8 * i]", "load", 32),
                                                               (BLAMED_LINE + 1, "out[i]", "store", 4))])
    launches = [{"row": f"{kernel}  16384 128 4096 128 these_arguments", "launch": {
        "function": {}, "takes_any_arguments": False, "arguments": [1],
        **dict.fromkeys(("global", "local", "offset", "new_global", "new_local"), [1, 0, 0])}}]
    checksum = zlib.crc32(json.dumps(launches, separators=(",", ":")).encode())
    (folder / "launches.json").write_text(json.dumps({"format": 1, "checksum": checksum, "launches": launches}))
    for file in ("one_field.cl", "plain.cl"):
        (folder / file).write_text(SOURCE)
    events: list[dict[str, Any]] = [{"ph": "M", "name": "thread_name", "pid": 7, "tid": tid, "args": {"name": track}}
                                    for tid, track in ((1, "Thread 1"), (2, f"Queue 1 on {kernel}"))]
    events += [{"ph": "X", "name": "x", "cat": activity, "pid": 7, "tid": tid, "ts": starts[during] * 1e6,
                "dur": times[during] * 1e6}
               for tid, activity, during in ((1, "startup", "startup"), (1, "latency", "upload"),
                                             (2, "upload", "upload"), (2, "kernels", "kernels"))]
    (folder / "trace.json").write_text(json.dumps({"traceEvents": events}))


class ProgramViews(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        write_folder(self.dir / "my run")

    def page(self, *options: str) -> tuple[str, bool]:
        """Its text, and whether others may read it."""
        self.clsweep("report", "my run", "-o", "page.html", "--force", *options, umask=0o022)
        return (self.dir / "page.html").read_text(), bool((self.dir / "page.html").stat().st_mode & stat.S_IROTH)

    def test_the_json_ranks_the_advice_and_leaves_our_time_out(self) -> None:
        found = json.loads(self.clsweep("analyze", "my run", "--json").stdout)
        self.assertEqual(sum(found["account"].values()), 12)
        self.assertEqual([(one["kind"], one["saves_seconds"], one["share"], one["upper_bound"])
                          for one in found["advice"]],
                         [("round_trip", 4, 0.4, False), ("launch", 1, 0.1, False), ("access", 0.75, 0.075, True)])
        self.assertEqual([found["program"][gain] for gain in ("gain", "applied_gain")], [2, 1.111111])
        self.assertEqual(found["capture"][1]["limit"], "wasted_fetches")
        write_folder(self.dir / "other")
        self.assertEqual([one["advice"] for one in
                          json.loads(self.clsweep("analyze", "my run", "other", "--json").stdout)["programs"]],
                         [found["advice"]] * 2)

    def test_the_terminal_leads_with_the_bar_and_the_advice(self) -> None:
        text = self.clsweep("analyze", "my run").stdout
        self.assertRegex(text, r"\Asolver ran for 10 s, not counting 2 s .*\n\|=+ kernels 35% =+\|=+ upload 30% ")
        self.assertRegex(text, r"\nupload +3 s +30% +100 +27.94 GiB +10\b")
        self.assertRegex(text, r"\nunseen +100 .* 2.9%\n")
        said = " ".join(text.split())
        for part in ("1. Keep the data on the device: saves 4 s, 40% of the wall time", "solver.c:57",
                     "saves at most 750 ms, 7.5%",
                     "steps 1 and 2, the program would take 5 s in place of 10 s: 2.00 times",
                     "--apply 'my run' -o 'my run-applied' -- /secret-path/solver 'a b'", "Launch it otherwise."):
            self.assertIn(part, said)
        self.assertNotIn("wall time", self.clsweep("analyze", "my run/kernels.csv").stdout)
        (self.dir / "my run/launches.json").unlink()
        self.assertNotIn("--apply", self.clsweep("analyze", "my run").stdout)

    def test_an_account_that_lacks_a_row_says_so(self) -> None:
        write_rows(self.dir / "my run/account.csv", self.rows("my run/account.csv")[:-1])
        self.assertIn("adds up to 11 s, but the run took 12 s", self.clsweep("analyze", "my run").stdout)

    def test_a_folder_that_lacks_a_file_says_so(self) -> None:
        for number, lost in enumerate(("kernels.csv", "account.csv", "waste.csv")):
            write_folder(self.dir / str(number))
            (self.dir / str(number) / lost).unlink()
            self.assertIn(f"there is no {number}/{lost}, so", self.clsweep("analyze", number).stderr)
        waste = self.dir / "my run/waste.csv"
        waste.write_text(waste.read_text().splitlines(keepends=True)[0])
        self.assertNotIn("there is no", self.clsweep("analyze", "my run").stderr)

    def test_each_figure_is_a_kind_of_plot(self) -> None:
        for kind, shown in (("account", "upload 30%"), ("timeline", "Queue 1 on lazy"),
                            ("ceiling", "one_field: wasted fetches"), ("kernels", "lazy, 128 groups")):
            self.clsweep("plot", "my run", "--kind", kind, "-o", f"{kind}.svg")
            self.assertIn(shown, (self.dir / f"{kind}.svg").read_text())
        self.assertIn("account.csv", self.clsweep("plot", "my run/kernels.csv", "--kind", "account", "-o", "a.svg",
                                                  exit_code=2).stderr)
        (self.dir / "my run/trace.json").write_text('{"traceEvents": [')
        self.assertIn("trace.json is damaged",
                      self.clsweep("plot", "my run", "--kind", "timeline", "-o", "t.svg").stderr)

    def test_a_page_with_source_is_private_and_an_anonymous_one_names_nothing(self) -> None:
        text, is_public = self.page()
        for secret in ("secret-host", "secret-path", "secret_site", "secret-source", "in[8 * i]"):
            self.assertIn(secret, text)
        self.assertFalse(is_public)
        self.assertLess(text.count("// filler"), 10)
        text, is_public = self.page("--anonymous")
        for secret in ("secret", "solver", "my run", "in[8 * i]"):
            self.assertNotIn(secret, text)
        self.assertIn("saves at most 750 ms", text)
        self.assertTrue(is_public)

    def test_an_anonymous_page_of_sweeps_names_no_host_device_or_path(self) -> None:
        failed = {"status": "failed", "bandwidth_gbps": "", "note": "it does not build: /secret/a.cl:3: secret"}
        files = [write_rows(self.dir / f"secret-{n}.csv",
                            [{"host": f"secret-{n}", "device": "GPU A", "device_id": f"GPU-secret-{n}", "kernel": "add",
                              "workgroups": groups, "workgroup_size": 256, "status": "ok", "bandwidth_gbps": groups,
                              "note": "", **(failed if groups == 8 else {})} for groups in (1, 2, 4, 8)])
                 for n in range(3)]
        self.clsweep("report", *files, "--anonymous", "-d", "secret-0", "-d", "secret-2", "-o", "page.html")
        text = (self.dir / "page.html").read_text()
        self.assertNotIn("secret", text)
        self.assertRegex(text, "(?s)host 2.*it does not build")

    def test_a_folder_draws_no_other_file_into_the_page(self) -> None:
        (self.dir / "mine.cl").write_text("kernel void plain() { my own; }\nkernel void one_field() { my own; }")
        (self.dir / "my run/plain.cl").unlink()
        (self.dir / "my run/plain.cl").symlink_to("../mine.cl")
        listed = self.dir / "my run/kernels.csv"
        listed.write_text(listed.read_text().replace("one_field.cl", "../mine.cl"))
        self.assertNotIn("my own", self.page()[0])

    def test_the_page_fits_a_laptop_and_a_phone_and_names_stay_text(self) -> None:
        if not browser.installed():
            self.missing("chromium with chromedriver")
        if is_sanitized():
            self.skipTest("the time goes to the browser, and other tests make the page")
        hostile = "<img src=x onerror=alert(1)>'\"&amp;{}" + "W" * 150
        write_folder(self.dir / "hostile", hostile, hostile)
        self.clsweep("report", "hostile", "-o", "page.html")
        page = browser.Browser()
        self.addCleanup(page.close)
        for width in (1200, 375):
            page.open(self.dir / "page.html", width)
            self.assertEqual(page.evaluate("document.querySelector('h1').textContent"), f"{hostile} on GPU A")
            self.assertEqual(page.evaluate("document.querySelectorAll('img, main script').length"), 0)
            self.assertEqual(page.evaluate("[...document.querySelectorAll('.costly code')]"
                                           ".filter(line => line.checkVisibility()).map(line => line.textContent)"),
                             ["  float x = in[8 * i];"])
            self.assertEqual(shlex.split(page.evaluate("document.querySelector('pre').textContent"))[-2:],
                             [f"/secret-path/{hostile}", "a b"])
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
            self.assertEqual(page.evaluate(CLASHES), [])
            self.assertEqual(page.console(), [])
