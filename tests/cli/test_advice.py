"""Another launch of a program's kernel is advised only where it has been shown to compute the same."""

import shutil

from harness import ROOT
from test_capture import CaptureTest
from test_real_kernels import KernelTest

ADVICE = ROOT / "tests/clients/advice.py"
STRIDE = "for (uint i = get_global_id(0); i < n; i += get_global_size(0))"


class Programs(CaptureTest):
    def run_on(self, *kernels, command="capture", options=()):
        return self.capture([self.python()[0], ADVICE, *kernels], "--top", 20, *options, command=command)

    def searched(self, kernel):
        return [row for row in self.rows("out/sweep.csv") if row["kernel"] == kernel and row["status"] != "skipped"]

    def test_what_only_the_data_hides_earns_nothing(self):
        traps = ("small_steps", "pixelate", "tile", "endless")
        _, rows = self.run_on("error_flag", *traps)
        self.assertEqual(rows.pop("error_flag")["launch"], "each")
        self.assertIn("128 % group_size == 0", (self.dir / "out/error_flag.ini").read_text())
        self.assertEqual({name: row["launch"] for name, row in rows.items()}, dict.fromkeys(traps, "fixed"))
        # Whatever a descriptor admits, a launch that differs on other data is wrong for every command.
        for kernel in ("small_steps", "pixelate", "tile"):
            with self.subTest(kernel):
                descriptor = self.dir / f"out/{kernel}.ini"
                descriptor.write_text(descriptor.read_text().replace("require =", "# "))
                self.clsweep("tune", "--kernel-file", f"out/{kernel}.cl", "--group-size", "4,32,128", "-o", "t.csv",
                             "--force", "--samples", 1, exit_code=1)
                tuned = self.rows("t.csv")
                self.assertEqual({row["status"] for row in tuned if row["workgroup_size"] == "128"}, {"wrong"})
                self.assertEqual({row["workgroup_size"] for row in tuned if "fastest" in row["flags"]}, {"4"})
        self.assertTrue(all("unproven" in row["flags"] for row in tuned if row["workgroup_size"] == "32"))
        self.assertNotIn("of 32", self.clsweep("analyze", "t.csv", exit_code=None).stdout)

    def test_a_search_keeps_to_what_is_right(self):
        result, rows = self.run_on("count_large", "two_phases", "row_sums", "chunks", command="profile",
                                   options=("--groups", "1,4", "--group-size", "1,16,64,128", "--samples", 5))
        self.assertEqual({row["workgroup_size"] for row in self.searched("count_large")}, {"1", "4", "16", "64"})
        self.assertIn(rows["count_large"]["holds_for"], ("", "every_call"))
        proven = [row for row in self.searched("two_phases")
                  if row["status"] == "ok" and "unproven" not in row["flags"]]
        self.assertEqual({row["workgroups"] for row in proven}, {"1"})
        self.assertIn(rows["row_sums"]["holds_for"], ("", "if_folded"))
        self.assertNotIn("Launch it with", rows["row_sums"]["note"])
        # Only one work-item divides all three lengths.
        self.assertEqual((rows["chunks"]["launch"], rows["chunks"]["best_workgroups"]), ("any", ""))

    def test_bytes_are_counted_and_the_source_is_read_as_it_is(self):
        _, rows = self.run_on("block_ends", "at_rest", "own_macro")
        self.assertEqual({name: (row["launch"], int(row["estimated_bytes"])) for name, row in rows.items()},
                         {"block_ends": ("each", 2048), "at_rest": ("each", 1 << 17), "own_macro": ("each", 1 << 16)})

    def test_a_sort_is_timed_on_the_data_that_it_was_given(self):
        _, rows = self.run_on("sort_runs", command="profile", options=("--group-size", 64, "--samples", 5))
        self.assertEqual({row["status"] for row in self.searched("sort_runs")}, {"ok"})
        self.assertNotEqual(rows["sort_runs"]["replay_seconds"], "")

    def test_with_no_clang_there_is_no_count_and_no_advice(self):
        result, rows = self.capture([self.python()[0], ADVICE, "at_rest"], command="profile",
                                    env={"CLSWEEP_CLANG": "/none"})
        row = rows["at_rest"]
        self.assertEqual((row["file"], row["estimated_bytes"], row["best_seconds"]), ("at_rest.cl", "", ""))
        self.assertIn("not observed: CLSWEEP_CLANG names /none", row["note"])
        self.assertNotIn("GB/s", result.stderr)

    def test_a_file_that_is_not_ours_keeps_its_name(self):
        (self.dir / "out").mkdir()
        (self.dir / "out/at_rest.x.in").write_text("the user's own")
        for _ in range(2):
            _, rows = self.run_on("at_rest")
            self.assertEqual(rows["at_rest"]["file"], "at_rest-2.cl")
        self.assertEqual((self.dir / "out/at_rest.x.in").read_text(), "the user's own")

    def test_a_folder_of_the_first_format_replays(self):
        shutil.copytree(ROOT / "tests/samples/capture-1", self.dir / "old")
        self.assertIn("an estimated", self.clsweep("analyze", "old/kernels.csv").stdout)
        for kernel, moved in (("scale", 2 * 4096), ("total", 4096)):
            with self.subTest(kernel):
                self.clsweep("sweep", "--kernel-file", f"old/{kernel}.cl", "--groups", 4, "--group-size", 32,
                             "-o", "s.csv", "--force")
                self.assertEqual([(row["status"], int(row["bytes_per_launch"]), "unproven" in row["flags"])
                                  for row in self.rows("s.csv")], [("ok", moved, False)] * 2)


class Rules(KernelTest):
    """Each kernel is described as a program's, with 8 groups of 16, on data that is all below 1."""

    def is_proven(self, body, groups, size, output="o:out"):
        form = "any" if "get_global_size" in body else "each\nrange = 128"
        kind = "uint" if "atomic" in body else "float"
        self.written(f"kernel void f(global {kind}* o, global const float* a, uint n) {{ {body} }}",
                     f"arguments = {output}, a:in, n:value\ncaptured = 8 of 16\nbytes = estimated\nlaunch = {form}\n"
                     "[n]\nvalue = 120\n[o]\nlength = 512\nbelow = 1\n[a]\nlength = 512\n",
                     "--groups", groups, "--group-size", size, "--size", None, exit_code=None)
        [row] = [row for row in self.rows("out.csv") if "captured" not in row["flags"]]
        self.assertIn(row["status"], ("ok", "wrong"))
        return row["status"] == "ok" and "unproven" not in row["flags"]

    def test_equal_outputs_are_no_proof(self):
        each = "uint i = get_global_id(0); "
        for body, groups, size, output in (
                (each + "o[i] = a[i] > 1000 ? a[i - get_local_id(0)] : a[i];", 4, 32, "o:out"),
                (STRIDE + " o[i] = a[i] > 1000 ? a[i] / get_num_groups(0) : a[i];", 4, 16, "o:out"),
                ("float d = 0; " + STRIDE + " { if (a[i] > 1000) d = a[i]; o[i] = a[i] - d; }", 2, 16, "o:out"),
                (each + "if (a[i] > 1000) o[1 + atomic_inc(o)] = i;", 4, 32, "o:inout"),
                (STRIDE + " { o[i] = a[i]; if (a[i] > 1000) o[0] = i; }", 2, 16, "o:out"),
                (STRIDE + " { if (a[i] > 1000) return; o[i] = a[i]; }", 2, 16, "o:out"),
                (STRIDE + " { uint b = i % 64; if (a[b] > 1000) o[b] += 1; }", 4, 64, "o:inout"),
                (each + "if (a[i] > 1000 || i < n) o[i] = a[i];", 3, 48, "o:out")):
            with self.subTest(body):
                self.assertFalse(self.is_proven(body, groups, size, output))

    def test_the_usual_forms_are_proven(self):
        for body, groups, size in (
                ("int i = get_group_id(0) * get_local_size(0) + get_local_id(0); o[i] = a[i] > 0 ? a[i] : 0;", 2, 64),
                ("uint i = get_global_id(0); if (i >= n) return; float v = a[i]; o[i] = v * v;", 3, 48),
                (STRIDE + " if (a[i] > 0) o[i] = a[i];", 3, 7),
                ("float k = a[0], t; uint i; for (i = get_global_id(0); i < n; i += get_global_size(0))"
                 " { t = a[i]; o[i] = k * t; }", 1, 64)):
            with self.subTest(body):
                self.assertTrue(self.is_proven(body, groups, size))

    def folds(self, term="fabs(a[i])", total="z", fold="sum", join="z + t[j]", size=16):
        self.written("kernel void f(global float* p, global const float* a, local float* t, uint n) {"
                     f" float s = 0; {STRIDE} s += {term}; t[get_local_id(0)] = s; barrier(CLK_LOCAL_MEM_FENCE);"
                     " if (get_local_id(0) == 0) { float z = 0;"
                     f" for (uint j = 0; j < get_local_size(0); ++j) z = {join}; p[get_group_id(0)] = {total}; }} }}",
                     "arguments = p:partials, a:in, t:scratch, n:value\ncaptured = 8 of 16\nbytes = estimated\n"
                     f"launch = any\n[n]\nvalue = 512\n[a]\nlength = 512\n[p]\nfold = {fold}\n",
                     "--groups", 2, "--group-size", size, "--size", None, exit_code=None)
        [row] = [row for row in self.rows("out.csv") if "captured" not in row["flags"]]
        return row["status"] == "ok" and "unproven" not in row["flags"]

    def test_a_fold_is_proven_only_where_the_data_could_have_told(self):
        self.assertTrue(self.folds(size=24))
        for case in ({"total": "fmin(z, 65504.f)"}, {"total": "z > 9000 ? 0 : z"},
                     {"term": "a[i] > 1000", "size": 24},
                     {"term": "a[i] > 1000", "fold": "max", "join": "fmax(z, t[j])"}):
            with self.subTest(case):
                self.assertFalse(self.folds(**case))
