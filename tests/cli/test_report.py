"""The report, in a real browser."""

import base64
import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import urllib.request
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import Optional

import browser
from curves import HOSTILE, RESULTS, Row, fleet_rows, recorded_rows, sweep_rows, without_bandwidth, write_rows
from harness import CommandTest, is_sanitized

# The pairs of texts in one panel whose ink overlaps, and the texts that leave their panel.
CLASHES = """[...document.querySelectorAll('figure > div > svg')].filter(panel => panel.checkVisibility()).flatMap(panel => {
  const frame = panel.getBoundingClientRect();
  // Firefox pads a text's client rectangle, so that is not used.
  const texts = [...panel.querySelectorAll('text')].map(text => {
    const {x, y, width, height} = text.getBBox();
    const [a, b] = [[x, y], [x + width, y + height]].map(at => new DOMPoint(...at).matrixTransform(text.getScreenCTM()));
    return [text.textContent, new DOMRect(a.x, Math.min(a.y, b.y), b.x - a.x, Math.abs(b.y - a.y))];
  });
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
        if is_sanitized():
            self.skipTest("the time goes to the browser, and other tests make the page")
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
        smallest = page.evaluate("Math.min(...[...document.querySelectorAll('.narrow text')]"
                                 ".map(text => text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a))")
        self.assertGreater(smallest, 8.5)
        self.assertEqual(page.evaluate("document.querySelectorAll('.narrow .panel').length"), 3 * 12 + 2 * 4)
        self.assertEqual(page.evaluate("document.querySelector('h2').textContent"), "Comparison")
        figure = f"{section('Points')}.querySelector('td.number')"
        self.assertLess(page.evaluate(figure + ".getBoundingClientRect().right"), 360)
        self.assertTrue(page.evaluate(section("Points") + ".querySelector('.more').checkVisibility()"))
        page.point_at(figure)
        self.assertEqual(page.evaluate("document.querySelector('nav').getBoundingClientRect().top"), 0)
        self.assertEqual(page.evaluate(CLASHES), [])
        self.assert_self_contained(page)

    def saved(self, page: browser.Browser, button: str) -> str:
        """What a click on the button hands to the browser."""
        page.evaluate("void (URL.createObjectURL = blob => { window.blob = blob; return '#'; }, "
                      "HTMLAnchorElement.prototype.click = () => {})")
        page.point_at(button, click=True)
        return str(page.evaluate("window.blob.text()"))

    def test_tables_are_filtered_and_saved_and_figures_saved_whole(self) -> None:
        rows = sweep_rows("=1+1", kernels=("add",), sizes=(64, 1024)) + sweep_rows("Model B", kernels=("add",), sizes=(64,))
        page = self.show(rows)
        field = page.evaluate(section("Points") + ".querySelector('input')")
        page.call(f"/element/{next(iter(field.values()))}/value", {"text": "float4 265"})
        self.assertEqual(page.evaluate(section("Points") + ".querySelector('output').textContent"), f"1 of {len(rows)} rows")
        _, row = csv.reader(io.StringIO(self.saved(page, section("Points") + ".querySelector('.tools button')")))
        self.assertEqual([row[0], *row[2:5]], ["'=1+1: add float4 x2", "265", "1024", "271360"])
        image = ElementTree.fromstring(self.saved(page, "document.querySelector('figure button')"))
        self.assertLessEqual({"=1+1", "Model B", "Workgroups"}, {text.text for text in image.findall(".//{*}text")})
        with urllib.request.urlopen(page.evaluate("document.querySelector('a[download]').href")) as data:
            (self.dir / "points.csv").write_bytes(data.read())
        self.assertEqual(self.rows("points.csv")[0]["device"], "'=1+1")
        self.assertEqual(*(self.clsweep("analyze", name, "--json").stdout for name in ("points.csv", "run.csv")))

    def test_the_filter_takes_the_pages_own_words(self) -> None:
        rows = sweep_rows(kernels=("add",), sizes=(64, 1024))
        page = self.show(rows)
        for words, count in (("264 groups of 1024", 2), ("add float with 1,024 groups of 64", 1), ("float", len(rows) // 2),
                             ("float4 x2 65,536 threads", 2), ("64 groups", 4), ("flo", len(rows))):
            page.evaluate(f"(field => {{ field.value = {json.dumps(words)}; field.oninput(); }})"
                          f"({section('Points')}.querySelector('input'))")
            self.assertEqual(page.evaluate(section("Points") + ".querySelector('output').textContent"),
                             f"{count} of {len(rows)} rows", words)
        table = list(csv.DictReader(io.StringIO(self.saved(page, "document.querySelector('.table button')"))))
        self.assertAlmostEqual(float(table[0]["share of pin"]), 0.91, delta=0.02)

    def test_a_tip_names_covered_points_and_goes_when_the_page_scrolls(self) -> None:
        rows = sweep_rows(kernels=("add",), sizes=(64,))
        page = self.show(rows + [{**row, "device": "Twin"} for row in rows])
        page.point_at("document.querySelectorAll('.wide .curve path')[12]")
        self.assertRegex(page.evaluate("document.querySelector('#tip:not([hidden])').textContent"), r"(?s)Model A.*Twin")
        page.evaluate("new Promise(done => { addEventListener('scroll', () => done()); scrollBy(0, 2000); })")
        self.assertTrue(page.evaluate("document.getElementById('tip').hidden"))

    def test_the_dark_theme_paper_and_no_scripts(self) -> None:
        page = self.show([row for device in "ABC" for row in sweep_rows(device, kernels=("add",), sizes=(64,))[:9]])
        page.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
        self.addCleanup(page.devtools, "Emulation.setEmulatedMedia", features=[])
        self.assertEqual(page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(26, 26, 26)")
        # A filter that brightens would turn several colours into one white.
        self.assertRegex(page.evaluate("getComputedStyle(document.querySelector('figure svg')).filter"),
                         r"^brightness\(0\.\d+\)$")
        page.devtools("Emulation.setScriptExecutionDisabled", value=True)
        self.addCleanup(page.devtools, "Emulation.setScriptExecutionDisabled", value=False)
        page.open(self.dir / "report.html")
        printed = subprocess.run(["pdftotext", "-", "-"], input=base64.b64decode(page.devtools("Page.printToPDF")["data"]),
                                 capture_output=True, check=True).stdout.decode()
        for text in ("own peak", "Memory bandwidth by workgroups", "Still rising at the largest launch"):
            self.assertIn(text, " ".join(printed.split()))

    def test_every_sheet_of_a_long_table_has_its_headings(self) -> None:
        pdf = base64.b64decode(self.show(sweep_rows("Long")).devtools("Page.printToPDF")["data"])
        sheets = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True).stdout
        of_points = [sheet for sheet in sheets.decode().split("\f") if len(re.findall(r"(?m)^\W*(add|sum) ", sheet)) > 20]
        self.assertGreater(len(of_points), 1)
        for sheet in of_points:
            self.assertIn("GB/s", sheet)

    def test_text_from_a_file_stays_text(self) -> None:
        rows = sweep_rows(HOSTILE, host=HOSTILE, kernels=(HOSTILE,), sizes=(64,), driver=HOSTILE, hints="</title></svg>")
        rows[3] = without_bandwidth(rows[3], "wrong", "</td><script>alert(2)</script>")
        page = self.show(rows)
        self.assertEqual(page.evaluate("document.querySelectorAll('img, script').length"), 1)
        self.assertIn("<img src=x onerror=alert(1)> &#x3c;", page.evaluate("document.title"))
        self.assertIn("</td><script>alert(2)</script>", page.evaluate(section("Skipped and wrong points") + ".textContent"))
        self.assert_self_contained(page)

    def test_a_thousand_devices_make_a_small_page_that_names_the_slow_ones(self) -> None:
        page = self.show(fleet_rows(1000, slow=(7, 500, 501)))
        hosts = page.evaluate("[...document.querySelector('tbody').rows].map(row => row.cells[0].textContent)")
        self.assertEqual(hosts, ["node0007", "node0500", "node0501"])
        self.assertEqual(page.evaluate(section("Fleet") + ".querySelectorAll('.wide .curve title').length"), 1000)
        self.assertLess((self.dir / "report.html").stat().st_size, 1_000_000)
        self.assertEqual(page.evaluate(CLASHES), [])
        self.assert_self_contained(page)


class ReportInFirefox(CommandTest):
    def test_it_loads_and_fits_a_laptop_and_a_phone(self) -> None:
        if not shutil.which("firefox-esr"):
            self.missing("firefox-esr")
        self.clsweep("report", RESULTS / "h100.csv", RESULTS / "h200.csv", "--kernel", "sum", "-o", "report.html")
        page = browser.Firefox(self.dir / "profile")
        self.addCleanup(page.close)
        for width, shown in ((1200, "wide"), (390, "narrow")):
            page.open(self.dir / "report.html", width)
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
            self.assertGreater(page.evaluate(f"document.querySelector('.{shown} svg').getBoundingClientRect().height"), 300)
            self.assertEqual(page.evaluate("document.querySelector('figure button').textContent"), "Save as SVG")
            self.assertEqual(page.evaluate(CLASHES), [])


class ReportFile(CommandTest):
    def report(self, *files: Path) -> str:
        self.clsweep("report", *files, "-o", "report.html", "--force")
        return (self.dir / "report.html").read_text(encoding="utf-8")

    def test_a_search_has_its_own_section_and_is_no_scan_of_sizes(self) -> None:
        page = self.report(RESULTS / "h100.csv", RESULTS / "h100-tune.csv")
        verdict, tuned = page.split("<h2>Figures")[0].split("<h2>Tuned launches")
        self.assertIn("<td>add float4</td>", verdict)
        self.assertIn("leanest sum", tuned)
        self.assertNotIn("Bandwidth by array size", page)

    def test_the_senders_folders_stay_private_and_every_warning_is_there(self) -> None:
        files = []
        for name in ("one", "two"):
            (self.dir / name).mkdir()
            files.append(write_rows(self.dir / name / "run.csv", recorded_rows()))
            record = json.loads((RESULTS / "h100.json").read_text())
            record["command"] = shlex.join(
                ["clsweep", "sweep", "--anonymous", "--config", f"{self.dir}/my files/a.ini", "-o", str(files[-1]),
                 r"--kernel-file=C:\Users\Pat O'Neil\k.cl", r"-o\\server\Neil\p"]).replace("'\"'\"'", r"'\''")
            files[-1].with_suffix(".json").write_text(json.dumps(record))
        files[1].write_bytes(files[1].read_bytes()[:-60])
        page = self.report(*files)
        self.assertNotIn(self.dir.name, page)
        for text in ("(one/run)", "(two/run)",
                     "--config a.ini -o run.csv --kernel-file=k.cl -op", "the last line is cut short"):
            self.assertIn(text, page)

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
