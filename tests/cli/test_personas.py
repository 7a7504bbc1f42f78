"""Sweeps on PoCL posing as other vendors' GPUs, and at the edges of what a device can do."""

import json
import os
import re
import shutil
import subprocess
import zlib

from harness import CLSWEEP, environment
from layered import LayerTest, sweep_words

INTEL_OPTION = "-cl-intel-greater-than-4GB-buffer-required"


class Personas(LayerTest):
    def test_amd_runs_groups_of_1024_under_its_product_name(self) -> None:
        self.layered(sweep_words(kernel="add,sum", groups=3, group_size="256,1024"), persona="mi210")
        self.assert_all_ok(4)
        self.assertEqual(self.column("device_id", by="device"), {"AMD Instinct MI210": {"0000:c3:00.0"}})
        self.assertEqual(self.column("layout", by="status"), {"ok": {"strided"}})

    def test_amd_runs_a_second_launch_in_a_group_of_1024(self) -> None:
        self.layered(sweep_words(kernel="sum", groups=3, group_size=1024, second_pass=""), persona="mi210")
        self.assert_all_ok(1)

    def test_amd_runs_a_second_launch_and_a_user_s_kernels_in_large_groups(self) -> None:
        self.layered(sweep_words(kernel="sum", finish="launch", groups=3, group_size=1024), persona="mi210")
        self.assert_all_ok(1)
        (self.dir / "my.cl").write_text("__kernel void f(global float* y, global const float* x) {\n"
                                        "  const int GROUP_SIZE = 2, i = get_global_id(1) * 128 + get_global_id(0);\n"
                                        "  y[i] = GROUP_SIZE * x[i];\n}\n")
        (self.dir / "my.ini").write_text("kernel = f\narguments = y:out, x:in\nlaunch = each\n"
                                         "range = 128 x 128\nexpect = 2 * x[i]\n")
        self.layered("sweep --kernel-file my.cl --size 64KiB --group-size 32x32,64x8 --samples 1 -o out.csv --force"
                     .split(), persona="mi210")
        self.assert_all_ok(2)

    def test_amd_gets_the_kernel_emitted_as_it_was_measured(self) -> None:
        for size in (64, 1024):
            with self.subTest(size):
                words = sweep_words(groups=3, group_size=size, hints="none", layout="auto", emit="best.cl", force="")
                self.layered(["tune", *words[1:]], persona="mi210")
                defined = re.findall(r"reqd_work_group_size\((\d+)", (self.dir / "best.cl").read_text())
                self.assertEqual(set(defined or ["0"]), set(self.logged("required")))
        if not shutil.which("clang-19"):
            self.missing("clang-19")
        code = subprocess.check_output("clang-19 -target amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O1 -S -o - best.cl"
                                       .split(), cwd=self.dir, text=True)
        self.assertEqual(set(re.findall(r"\.max_flat_workgroup_size: (\d+)", code)), {"1024"})

    def test_amd_skips_a_grid_of_2_to_the_32_and_names_the_limit(self) -> None:
        self.layered(sweep_words(groups=f"1,{2**28}"), persona="mi210")
        self.assertEqual(self.column("status"), {"1": {"ok"}, str(2**28): {"skipped"}})
        self.assertIn("4,294,967,295", self.column("note")[str(2**28)].pop())

    def test_arc_runs_float_and_skips_double(self) -> None:
        self.layered(sweep_words(type="float,double"), persona="arc")
        self.assertEqual(self.column("status", by="type"), {"float": {"ok"}, "double": {"skipped"}})
        self.assertIn("fp64", self.column("note", by="type")["double"].pop())
        self.assertNotIn(INTEL_OPTION, " ".join(self.logged("build")))

    def test_arc_refuses_an_array_over_4_gib_and_names_the_limit(self) -> None:
        message = self.layered(sweep_words(size="5GiB"), exit_code=2, persona="arc").stderr
        self.assertIn(str(2**32 - 8192), message)
        self.assertFalse((self.dir / "out.csv").exists())

    def test_ponte_vecchio_builds_for_large_buffers(self) -> None:
        self.layered(sweep_words(), persona="ponte_vecchio")
        self.assert_all_ok(3)
        self.assertEqual({INTEL_OPTION in options for options in self.logged("build")}, {True})

    def test_intel_is_planned_and_reported_by_xe_cores(self) -> None:
        self.layered(sweep_words(groups=None, size="4MiB", group_size=64, samples=1), persona="arc")
        self.assertLessEqual({"32", "33"}, set(self.column("status")))
        # The search for a wave may reach 512 on a noisy CPU, but it starts from the 32 cores.
        launched = [launch.groups for launch in self.launches()]
        self.assertNotIn(513, launched[:launched.index(33)])
        self.assertEqual(self.column("group_units", by="compute_units"), {"512": {"32"}})
        [series] = json.loads(self.clsweep("analyze", "--json", "out.csv").stdout)["series"]
        self.assertEqual((series["compute_units"], series["group_units"]), (512, 32))
        knee = series["needs"][-1]
        self.assertAlmostEqual(knee["work_items"] / knee["work_items_per_compute_unit"], 32, places=1)

    def test_two_stacks_as_one_device_get_a_warning(self) -> None:
        for persona, warned in (("two_stacks", True), ("ponte_vecchio", False)):
            message = self.layered(sweep_words(groups=1, force=""), persona=persona).stderr
            self.assertEqual("ZE_FLAT_DEVICE_HIERARCHY=FLAT" in message, warned)

    def test_other_dumped_devices_sweep_at_their_largest_group(self) -> None:
        for persona, size in (("mi300x", 1024), ("rx7900", 1024), ("rx5500_mesa", 256), ("mali", 1024)):
            with self.subTest(persona):
                self.layered(sweep_words(groups=3, group_size=size, force=""), persona=persona)
                self.assert_all_ok(1)

    def test_apple_is_timed_by_the_host(self) -> None:
        self.layered(sweep_words(), persona="apple")
        self.assertEqual(self.column("timer", by="status"), {"ok": {"host"}})

    def test_an_empty_first_platform_is_passed_over(self) -> None:
        self.assertIn("No GPU found", self.layered(sweep_words(), empty_first=1).stderr)
        self.assert_all_ok(3)

    def test_no_platform_leaves_no_file(self) -> None:
        result = self.clsweep(*sweep_words(), exit_code=3, env={"OCL_ICD_VENDORS": str(self.dir)})
        self.assertIn("pocl-opencl-icd", result.stderr)
        self.assertFalse((self.dir / "out.csv").exists())


class Sizes(LayerTest):
    def test_odd_groups_on_prime_and_tiny_arrays(self) -> None:
        self.layered(sweep_words(kernel="add,sum", size=f"{4 * 10007},{4 * 7}", groups="1,5", group_size="1,3,12,96",
                                 samples=1))
        self.assert_all_ok(32)

    def test_an_array_over_4_gib_is_right_to_the_end_or_refused_by_its_limit(self) -> None:
        size = 2**32 + 4 * 10007
        result = self.layered(sweep_words(kernel="sum", size=size, groups=4, samples=1, full_array=""),
                              exit_code=None)
        if result.returncode == 2:
            self.assertRegex(result.stderr, r"largest buffer .* is \d|in the \d.* of memory free")
            self.skipTest("this host has no room for the array")
        self.assertEqual(self.column("bytes_per_launch", by="status"), {"ok": {str(size)}})

    def test_the_default_size_shrinks_on_a_device_of_128_mib(self) -> None:
        result = self.layered(sweep_words(size=None, groups=1), persona="integrated")
        self.assertEqual(self.column("array_bytes", by="status"), {"ok": {str(32 * 2**20)}})
        self.assertIn("32 MiB", result.stderr)

    def test_the_default_size_shrinks_under_a_container_limit_of_1_gib(self) -> None:
        # In a mount namespace of its own, the run sees the files that such a container would show it.
        container = ["unshare", "--map-root-user", "--mount", "sh", "-ec",
                     'mount --bind cgroup /sys/fs/cgroup; exec "$@"', "-"]
        (self.dir / "cgroup" / "memory").mkdir(parents=True)
        for limit in ("memory.max", "memory/memory.limit_in_bytes"):
            (self.dir / "cgroup" / limit).write_text(f"{2**30}\n")
        if not shutil.which("unshare") or subprocess.run([*container, "true"], cwd=self.dir, check=False).returncode:
            self.missing("unshare with user namespaces")
        result = subprocess.run([*container, CLSWEEP, *sweep_words(size=None, groups=1)], cwd=self.dir,
                                env=environment(), capture_output=True, text=True, check=True)
        self.assertEqual(self.column("array_bytes", by="status"), {"ok": {str(128 * 2**20)}})
        self.assertIn("128 MiB", result.stderr)

    def test_one_work_item_never_crosses_a_large_array_unannounced(self) -> None:
        lone = {"kernel": "sum", "width": 1, "size": "1GiB", "groups": 1, "group_size": 1, "samples": 1}
        self.layered(sweep_words(**lone))
        self.assert_all_ok(1)
        # At one float an addition, a quarter of this array takes any core about 50 ms.
        self.assertLess(max(launch.elements for launch in self.launches()), 2**26)

        story = self.clsweep(*sweep_words(**lone, full_array="", force=""),
                             env=self.layer(log="/dev/stderr")).stderr
        self.assertLess(story.index("over 100 ms"), story.index(f"launch sum 1 1 0 {2**28}"))


class Data(LayerTest):
    def test_what_kernels_read_and_write_does_not_compress(self) -> None:
        self.layered(sweep_words(kernel="add,write", groups=1, full_array=""), dump=self.dir / "dump", bytes=2**18)
        dump = (self.dir / "dump").read_bytes()
        windows = {dump[start:start + 16384] for start in range(0, len(dump), 16384)}
        self.assertGreaterEqual(len(windows), 4)
        for window in windows:
            self.assertGreater(len(zlib.compress(window, 9)) / len(window), 0.9)

    def test_the_sum_check_leaves_no_regular_data_behind(self) -> None:
        self.layered(sweep_words(kernel="sum", full_array=""), dump=self.dir / "dump", bytes=2**18)
        dump = (self.dir / "dump").read_bytes()
        launches = "".join("R" if len(zlib.compress(dump[start:start + 16384])) < 0.9 * 16384 else "."
                           for start in range(0, len(dump), 16384))
        self.assertRegex(launches, r"^(\.+R){3,}\.*$", "only the checked launches may read regular data")


class Files(LayerTest):
    def test_a_german_locale_changes_nothing_and_any_name_reads_back(self) -> None:
        if subprocess.run("localedef -i de_DE -f UTF-8 ./de_DE.UTF-8", shell=True, cwd=self.dir, check=False,
                          capture_output=True).returncode:
            self.missing("the locales package")
        name = 'Große "GPU", 2; =1'
        texts = []
        for locale in ("C", "de_DE.UTF-8"):
            self.clsweep(*sweep_words(force="", pin_bandwidth="1234.5"),
                         env={**self.layer(name=name), "LOCPATH": str(self.dir), "LC_ALL": locale})
            self.assert_all_ok(3)
            measured = re.compile("timestamp|bandwidth|_per_launch|timer|flags")
            texts.append([{key: cell for key, cell in row.items() if not measured.search(key)}
                          for row in self.rows("out.csv")])
        self.assertEqual(texts[0], texts[1])
        self.assertEqual((texts[1][0]["device"], texts[1][0]["pin_gbps"]), (name, "1234.5"))
        [series] = json.loads(self.clsweep("analyze", "--json", "out.csv").stdout)["series"]
        self.assertEqual(series["device"], name)

    def test_a_missing_folder_is_created(self) -> None:
        self.layered(sweep_words("new/folder/out.csv"))
        self.assertEqual(len(self.honest_rows("new/folder/out.csv")), 3)

    def test_an_output_that_cannot_be_written_is_refused_before_measuring(self) -> None:
        (self.dir / "file").write_text("kept")
        (self.dir / "locked").mkdir(mode=0o555)
        for output in ["file/out.csv"] + (["locked/out.csv"] if os.geteuid() else []):
            with self.subTest(output):
                self.assertIn(output.split("/")[0], self.clsweep(*sweep_words(output), exit_code=2, env=self.layer()).stderr)
                self.assertEqual(self.launches(), [])
        self.assertEqual((self.dir / "file").read_text(), "kept")
