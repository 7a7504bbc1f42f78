"""Figures through the real gnuplot, and without it."""

import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

from curves import HOSTILE, RESULTS, UNSHOWABLE, Row, fleet_rows, recorded_rows, sweep_rows, without_bandwidth, write_rows
from harness import Argument, CommandTest


class PlotTest(CommandTest):
    def script(self, rows: list[Row], *options: Argument) -> str:
        self.clsweep("plot", write_rows(self.dir / "run.csv", rows), "-o", "figure.gp", "--force", *options)
        return (self.dir / "figure.gp").read_text(encoding="utf-8")

    def refusal(self, rows: list[Row], *options: Argument) -> str:
        result = self.clsweep("plot", write_rows(self.dir / "run.csv", rows), "-o", "refused.gp", *options, exit_code=2)
        self.assertFalse((self.dir / "refused.gp").exists())
        self.assertEqual(result.stderr.count("\n"), 1)
        return result.stderr


class Rendering(PlotTest):
    def setUp(self) -> None:
        super().setUp()
        if not shutil.which("gnuplot"):
            self.missing("gnuplot")

    def svg_text(self, name: str) -> str:
        texts = ElementTree.parse(self.dir / name).iter("{http://www.w3.org/2000/svg}text")
        return "\n".join("".join(text.itertext()).strip() for text in texts)

    def test_every_kind_draws_three_devices(self) -> None:
        rows = [row for device in ("Model A", "Model B", "Model C") for size in (2**29, 2**30)
                for row in sweep_rows(device, kernels=("add",), sizes=(256, 1024), array_bytes=size)]
        run = write_rows(self.dir / "run.csv", rows)
        for kind, label in (("groups", "256 groups"), ("threads", "262,144 work-items"), ("heatmap", "265"),
                            ("saturation", "100%"), ("devices", "256"),
                            ("size", "512 MiB"), ("search", "pin bandwidth 3300")):
            with self.subTest(kind):
                self.clsweep("plot", run, "--kind", kind, "-o", f"{kind}.svg")
                for text in ("Model A", "Model B", "Model C", label):
                    self.assertIn(text, self.svg_text(f"{kind}.svg"))

    def test_a_name_cannot_spoil_the_svg_or_reorder_its_text(self) -> None:
        self.clsweep("plot", write_rows(self.dir / "run.csv", sweep_rows(UNSHOWABLE)), "-o", "figure.svg")
        self.assertIn("Model", self.svg_text("figure.svg"))
        self.assertNotIn("\u202e", self.svg_text("figure.svg"))

    def test_the_extension_chooses_the_format(self) -> None:
        run = write_rows(self.dir / "run.csv", sweep_rows(kernels=("add",), sizes=(64,)))
        for name, magic in (("new/figure.PNG", b"\x89PNG"), ("figure.pdf", b"%PDF")):
            self.clsweep("plot", run, "-o", name)
            self.assertEqual((self.dir / name).read_bytes()[:4], magic)

    def test_a_fleet_names_its_slow_devices_alone(self) -> None:
        run = write_rows(self.dir / "run.csv", fleet_rows(1000, slow=(7, 500, 501)))
        self.clsweep("plot", run, "--kind", "fleet", "-o", "fleet.svg")
        self.assertEqual(sorted(re.findall(r"node\d+", self.svg_text("fleet.svg"))), ["node0007", "node0500", "node0501"])

    def test_one_point_is_a_figure(self) -> None:
        (self.dir / "one.csv").write_text("workgroups,workgroup_size,array_bytes,bandwidth_gbps\n1,1,4096,0.25\n")
        for kind in ("groups", "threads", "heatmap", "saturation", "size", "devices"):
            self.clsweep("plot", "one.csv", "--kind", kind, "--log-y", "-o", f"{kind}.svg")
            self.assertIn("one", self.svg_text(f"{kind}.svg"))

    def test_text_stays_text_in_the_script_and_the_image(self) -> None:
        run = write_rows(self.dir / "run.csv", sweep_rows(HOSTILE, kernels=(HOSTILE,), sizes=(64,)))
        self.clsweep("plot", run, "--kind", "saturation", "--title", HOSTILE, "-o", "|touch ran.gp")
        subprocess.run(["gnuplot", "./|touch ran.gp"], cwd=self.dir, check=True)
        self.assertEqual({path.name for path in self.dir.iterdir()}, {"run.csv", "|touch ran.gp", "|touch ran.svg"})
        text = self.svg_text("|touch ran.svg").replace("\u2060", "")
        for part in ("A`touch ran`'; system('touch ran') #", '<img src=x onerror=alert(1)> &#x3c; "%s%n {0} @x'):
            self.assertIn(part, text)

    def test_without_gnuplot_the_script_is_written_and_the_advice_works(self) -> None:
        run = write_rows(self.dir / "run.csv", sweep_rows(kernels=("add",), sizes=(64,)))
        result = self.clsweep("plot", run, "-o", "my plots/figure.png", env={"PATH": str(self.dir)})
        self.assertIn("gnuplot is not installed", result.stderr)
        self.assertEqual([path.name for path in (self.dir / "my plots").iterdir()], ["figure.gp"])
        run.unlink()
        subprocess.run(result.stderr.split("`")[1], shell=True, cwd=self.dir, check=True)
        self.assertEqual((self.dir / "my plots/figure.png").read_bytes()[:4], b"\x89PNG")


class ForPaper(PlotTest):
    def svg(self, *options: Argument) -> str:
        self.clsweep("plot", *options, "-o", "figure.svg", "--force", env={"PATH": str(self.dir)})
        return (self.dir / "figure.svg").read_text(encoding="utf-8")

    def test_svg_needs_no_gnuplot_and_is_the_drawing_in_the_page(self) -> None:
        files = (RESULTS / "h100.csv", RESULTS / "h200.csv")
        self.clsweep("report", *files, "-o", "page.html")
        first = (self.dir / "page.html").read_text(encoding="utf-8").split('<div class="wide">')[1]
        self.assertTrue(first.startswith(self.svg(*files, "--kind", "devices")))

    def test_a_width_keeps_the_type_at_seven_points_or_more(self) -> None:
        for name, kind in (("h100", "devices"), ("h100", "groups"), ("h100-memory", "memory"), ("h100-offload", "time")):
            root = ElementTree.fromstring(self.svg(RESULTS / f"{name}.csv", "--kind", kind, "--width", "85mm", "--name", "H100=Mine"))
            self.assertEqual(root.get("width"), "85mm")
            points = 85 / 25.4 * 72 / float(root.attrib["viewBox"].split()[2])
            self.assertGreater(min(float(text.attrib["font-size"]) for text in root.findall(".//{*}text")) * points, 6.99)
            self.assertIn("Mine", "".join(root.itertext()))
        self.assertIn("60mm", self.refusal(sweep_rows(), "--width", "85"))

    def test_the_axis_ends_after_the_rise_unless_a_range_is_given(self) -> None:
        def ends(*options: Argument) -> list[float]:
            script = self.script(recorded_rows(), "--kind", "devices", *options)
            return [float(end) for end in re.findall(r"set xrange \[(.*):(.*)\]", script)[0]]

        self.assertEqual(ends()[1], 4 * 256)
        self.assertEqual(ends("--x", "threads")[1], 4 * 262144)
        self.assertEqual(ends("--x-range", "8..4K"), [8, 4096])
        self.assertIn("Outside the axes", self.script(recorded_rows(), "--y-range", "1000.."))
        for text, said in (("9..8", "lower end"), ("0..8", "above zero"), ("8", "such as"), ("1e20..", "no point")):
            self.assertIn(said, self.refusal(sweep_rows(), "--x-range", text))

    def test_a_count_that_only_smaller_groups_were_tried_at_draws_no_dip(self) -> None:
        rates = {(1, 1024): 50, (2, 1024): 100, (3, 256): 37.5, (4, 1024): 100, (4, 256): 50, (8, 256): 61}
        rows = [{"workgroups": groups, "workgroup_size": size, "bandwidth_gbps": rate}
                for (groups, size), rate in rates.items()]
        self.clsweep("plot", write_rows(self.dir / "d.csv", rows), "--kind", "devices", "-o", "d.svg")
        drawn = (self.dir / "d.svg").read_text()
        self.assertEqual(("3 groups of 256" in drawn, "8 groups of 256" in drawn), (False, True))

    def test_a_cpu_beside_a_gpu_gets_a_log_scale(self) -> None:
        for peak, logarithmic in ((70, True), (2000, False)):
            script = self.script(sweep_rows() + sweep_rows("Model B", peak), "--kind", "devices")
            self.assertEqual("\nset logscale y" in script, logarithmic)

    def test_the_memory_of_many_hosts_is_refused(self) -> None:
        rows = [row for host in range(60) for row in recorded_rows("h100-memory.csv", host=f"node{host}")]
        self.assertIn("--device", self.refusal(rows))


class Choosing(PlotTest):
    def test_filters(self) -> None:
        rows = sweep_rows() + sweep_rows("Model B", host="node2") + sweep_rows(array_bytes=2**26)
        for options, panels in (((), 12), (("--kernel", "SUM"), 6), (("-d", "model b"), 4), (("-d", "node1"), 8),
                                (("--variant", "plain"), 6), (("--variant", "float4 x2,plain"), 12),
                                (("--size", "64MiB", "--variant", "wide", "--kernel", "add"), 1)):
            with self.subTest(options):
                self.assertEqual(self.script(rows, *options).count("# Panel"), panels)

    def test_a_filter_that_matches_nothing_lists_what_there_is(self) -> None:
        self.assertIn("--kernel dot matches no row; choose among: add, sum", self.refusal(sweep_rows(), "--kernel", "add,dot"))

    def test_devices_share_one_scale(self) -> None:
        ranges = re.findall(r"set yrange .*", self.script(sweep_rows() + sweep_rows("Model B", 70)))
        self.assertEqual((len(ranges), len(set(ranges))), (8, 1))

    def test_a_file_with_only_threads_is_drawn_against_them(self) -> None:
        rows = [{"work_items": threads, "bandwidth_gbps": min(threads, 8) * 10} for threads in (1, 2, 4, 8, 16)]
        self.assertIn("8 work-items", self.script(rows))
        self.assertIn("--kind threads", self.refusal(rows, "--kind", "heatmap"))

    def test_what_cannot_be_drawn_is_refused(self) -> None:
        self.assertIn("--device", self.refusal(fleet_rows(100, ())))
        self.assertIn("several devices", self.refusal(sweep_rows(), "--kind", "fleet"))
        self.assertIn("no point has a bandwidth", self.refusal([without_bandwidth(sweep_rows()[0], "wrong", "lost")]))
        self.assertIn(".svg, .png, .pdf or .gp", self.clsweep("plot", "run.csv", "-o", "figure.jpg", exit_code=2).stderr)

    def test_nothing_is_overwritten_nor_is_a_script_that_stands_in(self) -> None:
        run = write_rows(self.dir / "run.csv", sweep_rows(sizes=(64,)))
        (self.dir / "figure.gp").write_text("mine")
        for name, way_out in (("figure.gp", "--force"), ("figure.png", "move it aside")):
            result = self.clsweep("plot", run, "-o", name, env={"PATH": str(self.dir)}, exit_code=2)
            self.assertIn(way_out, result.stderr)
        self.assertEqual((self.dir / "figure.gp").read_text(), "mine")
