"""The report, in a real browser."""

import json
from pathlib import Path
from typing import Optional

import browser
from curves import HOSTILE, Row, fleet_rows, sweep_rows, without_bandwidth, write_rows
from harness import CommandTest

# The pairs of texts in one panel whose ink overlaps, and the texts that leave their panel.
CLASHES = """[...document.querySelectorAll('svg.panel')].filter(panel => panel.checkVisibility()).flatMap(panel => {
  const frame = panel.getBoundingClientRect();
  const texts = [...panel.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  const leading = 0.25 * Math.min(...texts.map(([, box]) => box.height));
  return texts.flatMap(([text, a], i) => [
    ...(a.left < frame.left - 1 || a.right > frame.right + 1 ? [[text, 'outside']] : []),
    ...texts.slice(0, i).filter(([, b]) => overlap(a, b, 'left', 'right') > 1 && overlap(a, b, 'top', 'bottom') > leading)
        .map(([other]) => [text, other])]);
})"""


def section(title: str) -> str:
    return f"[...document.querySelectorAll('section')].find(s => s.firstElementChild.textContent === {json.dumps(title)})"


class ReportInBrowser(CommandTest):
    shared: Optional[browser.Browser] = None

    def show(self, rows: list[Row], width: int = 1200) -> browser.Browser:
        if not browser.installed():
            self.missing("chromium with chromedriver")
        if ReportInBrowser.shared is None:
            ReportInBrowser.shared = browser.Browser()
            self.addClassCleanup(ReportInBrowser.shared.close)
        # With an empty PATH there is no gnuplot, and the report needs none.
        self.clsweep("report", write_rows(self.dir / "run.csv", rows), "-o", "report.html", env={"PATH": str(self.dir)})
        ReportInBrowser.shared.open(self.dir / "report.html", width)
        return ReportInBrowser.shared

    def assert_self_contained(self, page: browser.Browser) -> None:
        self.assertEqual(page.console(), [])
        self.assertEqual(page.requests(), [(self.dir / "report.html").as_uri()])

    def test_verdict_comes_first_and_hover_shows_a_points_values(self) -> None:
        rows = sweep_rows()
        page = self.show(rows)
        self.assertEqual(page.evaluate("document.querySelector('h2').textContent"), "Verdict")
        peak = max(row["bandwidth_gbps"] for row in rows if row["kernel"] == "add")
        self.assertIn(f"{peak:.1f} GB/s", page.evaluate("document.querySelector('.card').textContent"))
        self.assertTrue(page.evaluate("document.getElementById('tip').hidden"))

        page.point_at("(window.mark ??= [...document.querySelectorAll('.curve title')]"
                      ".find(title => title.textContent.includes('265 groups')).parentNode)")
        cliff = next(row for row in rows if row["workgroups"] == 265)
        tip = page.evaluate("document.querySelector('#tip:not([hidden])').textContent")
        self.assertIn(f"{cliff['bandwidth_gbps']:.1f} GB/s", tip)
        self.assertIn("265 groups of 1024", tip)
        page.point_at("document.querySelector('h1')")
        self.assertTrue(page.evaluate("document.getElementById('tip').hidden"))
        self.assert_self_contained(page)

    def test_a_click_sorts_by_value_and_a_second_reverses(self) -> None:
        rows = sweep_rows(kernels=("add",))
        page = self.show(rows)
        heading = f"[...{section('Points')}.querySelectorAll('th')].find(th => th.textContent === 'work-items')"
        column = f"[...{section('Points')}.querySelectorAll('tbody tr')].map(row => row.cells[{heading}.cellIndex].textContent)"
        for descending in (False, True):
            page.point_at(heading, click=True)
            expected = sorted((row["work_items"] for row in rows), reverse=descending)
            self.assertEqual(page.evaluate(column), [f"{count:,}" for count in expected])

    def test_three_devices_are_readable_on_a_phone_with_no_text_over_another(self) -> None:
        long_name = "cpu-skylake-avx512-Intel(R) Xeon(R) Platinum 8480C CPU @ 2.00GHz"
        page = self.show(sweep_rows() + sweep_rows("Model B", 4500) + sweep_rows(long_name, 70, 16), width=360)
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 360)
        smallest = page.evaluate("Math.min(...[...document.querySelectorAll('svg.panel text')]"
                                 ".map(text => text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a))")
        self.assertGreater(smallest, 8.5)
        self.assertEqual(page.evaluate("document.querySelectorAll('svg.panel').length"), 3 * 12 + 2)
        self.assertEqual(page.evaluate(CLASHES), [])
        self.assert_self_contained(page)

    def test_text_from_a_file_stays_text(self) -> None:
        rows = sweep_rows(HOSTILE, host=HOSTILE, kernels=(HOSTILE,), sizes=(64,), driver=HOSTILE, hints="</title></svg>")
        rows[3] = without_bandwidth(rows[3], "wrong", "</td><script>alert(2)</script>")
        page = self.show(rows)
        self.assertEqual(page.evaluate("document.querySelectorAll('img, script').length"), 1)
        self.assertIn("<img src=x onerror=alert(1)> &#x3c;", page.evaluate("document.title"))
        self.assertIn("wrong</td><script>alert(2)</script>", page.evaluate(section("Skipped and wrong points") + ".textContent"))
        self.assert_self_contained(page)

    def test_a_thousand_devices_make_a_small_page_that_names_the_slow_ones(self) -> None:
        page = self.show(fleet_rows(1000, slow=(7, 500, 501)))
        hosts = page.evaluate("[...document.querySelector('tbody').rows].map(row => row.cells[0].textContent)")
        self.assertEqual(hosts, ["node0007", "node0500", "node0501"])
        self.assertEqual(page.evaluate(section("Fleet") + ".querySelectorAll('.wide .curve title').length"), 1000)
        self.assertLess((self.dir / "report.html").stat().st_size, 1_000_000)
        self.assertEqual(page.evaluate(CLASHES), [])
        self.assert_self_contained(page)


class ReportFile(CommandTest):
    def report(self, *files: Path) -> str:
        self.clsweep("report", *files, "-o", "report.html", "--force")
        return (self.dir / "report.html").read_text(encoding="utf-8")

    def test_cached_rows_are_no_headline(self) -> None:
        page = self.report(write_rows(self.dir / "small.csv", sweep_rows(peak=9000, flags="cached")))
        self.assertIn("<strong>Not memory bandwidth</strong>", page)
        self.assertNotIn("GB/s</strong>", page)

    def test_rows_with_no_bandwidth_still_make_a_report(self) -> None:
        rows = [without_bandwidth(row, "skipped", "no fp64") for row in sweep_rows(sizes=(64,))]
        self.assertEqual(self.report(write_rows(self.dir / "run.csv", rows)).count("<td>no fp64</td>"), len(rows))

    def test_a_broken_file_is_refused_unless_the_rest_are_a_fleet(self) -> None:
        broken = self.dir / "broken.csv"
        broken.write_text("work_items,bandwidth_gbps\n1,fast\n")
        result = self.clsweep("report", write_rows(self.dir / "one.csv", sweep_rows()), broken, "-o", "report.html", exit_code=2)
        self.assertIn("broken.csv:2", result.stderr)
        self.assertFalse((self.dir / "report.html").exists())
        self.assertIn("broken.csv:2", self.report(write_rows(self.dir / "fleet.csv", fleet_rows(3, ())), broken))

    def test_nothing_is_overwritten(self) -> None:
        run = write_rows(self.dir / "run.csv", sweep_rows(sizes=(64,)))
        before = run.read_bytes()
        self.assertIn(".html", self.clsweep("report", run, "-o", run, "--force", exit_code=2).stderr)
        self.assertEqual(run.read_bytes(), before)
        (self.dir / "report.html").write_text("mine")
        self.assertIn("--force", self.clsweep("report", run, "-o", "report.html", exit_code=2).stderr)
        self.assertEqual((self.dir / "report.html").read_text(), "mine")
