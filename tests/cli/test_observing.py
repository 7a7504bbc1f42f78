"""What one observed launch says of a user's kernel: its bytes, its overruns and its races."""

from test_real_kernels import LOOP, PLAIN, TWICE, KernelTest, packed

EACH = "size_t i = get_global_id(0);"
COPY = f"kernel void f(global float* y, global const float* x, uint n) {{ {LOOP} y[i] = x[i]; }}"
POINTS = ("typedef struct { float x, y; } Point;\n"
          "kernel void f(global const Point* p, global float* d, int n) {\n"
          "  int i = get_global_id(0);\n"
          "  if (i < n) d[i] = hypot(p[i].x, p[i].y);\n}\n")


class ObservingTest(KernelTest):
    def moved(self, *arguments, **how):
        self.written(*arguments, **how)
        self.assertEqual(set(self.verdicts().values()) - {"counted"}, {"self_checked counted"})
        [count] = {int(row["bytes_per_launch"]) for row in self.rows("out.csv")}
        return count

    def note(self):
        return self.rows("out.csv")[0]["note"]


class Bytes(ObservingTest):
    def test_the_count_follows_the_kernel(self):
        arrays = "kernel void f(global float* c, global const float* a, global const float* b, uint n) {"
        for body, floats in (("float v = 0; if (i < 1024) v = a[i] + b[i]; if (i < n) c[i] = v;", 2**14 + 2048),
                             ("if (i < n) {\n#ifdef ADD\nc[i] += a[i];\n#else\nc[i] = a[i];\n#endif\n}", 2**15),
                             ("if (i < n) { c[i] = a[i]; c[i] *= 2; }", 2**15),
                             ("if (i < n) c[i] += a[i / 2] + b[0];", 2**15 + 2**13 + 1)):
            with self.subTest(body):
                self.assertEqual(self.moved(f"{arrays} {EACH} {body} }}", None), 4 * floats)

    def test_an_array_of_no_given_length_counts_as_far_as_it_is_used(self):
        source = ("kernel void f(global const float* m, global const float* v, global float* y, int rows, int cols) {"
                  " int r = get_global_id(0); if (r >= rows) return;"
                  " float s = 0; for (int c = 0; c < cols; ++c) s += m[r * cols + c] * v[c]; y[r] = s; }")
        descriptor = ("arguments = m:in, v:in, y:out, rows:value, cols:value\nlaunch = each\n[m]\nlength = 256 * 256\n"
                      "[y]\nlength = 256\n[rows]\nvalue = 256\n[cols]\nvalue = 256\n")
        self.assertEqual(self.moved(source, descriptor, "--size", "1MiB"), 4 * (256 * 256 + 2 * 256))

    def test_single_bytes_and_lanes_count(self):
        source = ("kernel void f(global float4* y, global const uint* x) {"
                  f" {EACH} y[i].yw = ((global const uchar*)x)[3 * i]; }}")
        self.assertEqual(self.moved(source, "arguments = y:out, x:in\nlaunch = each"), 9 * 4096)

    def test_the_device_is_asked_for_its_macros(self):
        source = COPY.replace("y[i] = x[i];", "\n#if defined __SPIR__ || !defined cl_khr_fp64\nnonsense;\n#endif\n"
                                              "y[i] = x[i];")
        self.assertEqual(self.moved(source, PLAIN), 2**17)

    def test_a_clang_that_hangs_costs_only_the_observation(self):
        clang = self.dir / "clang"
        clang.write_text('#!/bin/sh\n[ "$1" = -dumpversion ] && echo 14 || exec sleep 600\n')
        clang.chmod(0o755)
        self.assertIn("not observed: Clang takes over 20 s", self.written(TWICE, PLAIN, env={"CLSWEEP_CLANG": clang}))
        self.assertEqual(self.verdicts(), {"64": "self_checked estimated"})

    def test_so_does_a_copy_that_crashes(self):
        clang = self.dir / "clang"  # Only the copy is made from what this gives back.
        clang.write_text('#!/bin/sh\nsed "s/4242/(1L << 54)/g" | clang "$@"\n')
        clang.chmod(0o755)
        source = COPY.replace("y[i] = x[i];", "{ volatile float t[2]; t[4242 / n] = x[i]; y[i] = t[4242 / n]; }")
        said = self.written(source, PLAIN, env={"CLSWEEP_CLANG": clang})
        self.assertIn("not observed: its copy crashed or hung", said)
        self.assertEqual(self.verdicts(), {"64": "self_checked estimated"})

    def test_a_kernel_that_is_not_observed_says_why_and_gets_no_guess(self):
        without = {"env": {"CLSWEEP_CLANG": "/none"}}
        self.assertIn("f: not observed: CLSWEEP_CLANG", self.written(TWICE, PLAIN, **without))
        self.assertEqual(self.verdicts(), {"64": "self_checked estimated"})
        self.assertIn("cannot be inferred", self.written(TWICE, None, exit_code=2, **without))


class Sources(ObservingTest):
    def test_comments_and_dead_branches_mean_nothing(self):
        for start in ('// #include "stream.cl"\n', '#if 0\n#include "stream.cl"\n#endif\n'):
            self.assertEqual(self.moved(start + COPY, PLAIN), 2**17)
            self.assertEqual({row["width"] for row in self.rows("out.csv")}, {"1"})
        for start in ("// #define T 4\n", "#if 0\n#define T 4\n#endif\n"):
            self.assertEqual(self.moved(start + COPY, PLAIN + "[define]\nT = 1, 2"), 2**17)

    def test_later_versions_of_the_language_are_observed(self):
        for version, source in (("CL2.0", COPY), ("CL3.0", COPY.replace("x[i];", "vload2(i / 2, x).x;"))):
            with self.subTest(version):
                self.assertEqual(self.moved(source, f"options = -cl-std={version}\n{PLAIN}"), 2**17)

    def test_an_index_into_a_table_is_not_made_up(self):
        source = ("constant float w[4] = {1, 2, 3, 4};\n"
                  f"kernel void f(global float* y, global const int* k, uint n) {{ {EACH}"
                  " if (i < n) y[i] = w[k[i]]; }")
        self.assertIn("[k] file", self.written(source, None, exit_code=2))

    def test_a_length_counts_structs(self):
        for keys in ("", "[p]\nlength = elements", "[p]\ntype = float\nlength = elements"):
            with self.subTest(keys):
                self.assertEqual(self.moved(POINTS, "arguments = p:in, d:out, n:length\nlaunch = each\n" + keys),
                                 3 * 2**16)

    def test_a_descriptor_needs_only_values(self):
        scaled = TWICE.replace("uint n", "uint n, float k").replace("2 *", "k *")
        self.assertIn("must also give: [k] value", self.written(scaled, "", exit_code=2))
        self.assertEqual(self.moved(scaled, "[k]\nvalue = 3"), 2**17)

    def test_a_run_does_not_resume_on_other_data(self):
        data = bytearray(packed("f", [1]) * 2**20)
        (self.dir / "x.bin").write_bytes(data)
        self.written(COPY, PLAIN + "[x]\nfile = x.bin", "--size", None)
        resume = ("sweep", "--kernel-file", "my.cl", "-o", "out.csv", "--samples", 1, "--groups", 3, "--group-size", 64,
                  "--resume")
        self.clsweep(*resume)
        data[2**21] ^= 1
        (self.dir / "x.bin").write_bytes(data)
        self.assertIn("data file has changed", self.clsweep(*resume, exit_code=2).stderr)


class Overruns(ObservingTest):
    def test_a_read_is_stopped_and_named(self):
        self.written(POINTS, "arguments = p:in, d:out, n:length\nlaunch = each\n[p]\nlength = elements - 1",
                     exit_code=1)
        self.assertIn("my.cl:4: work-item 16383 reads p[16383], out of bounds: p has 16,383 elements", self.note())

    def test_its_file_is_named_in_any_script(self):
        self.written('#line 7 "ядро.cl"\n' + COPY.replace("x[i]", "x[i + 1]"), PLAIN, exit_code=1)
        self.assertRegex(self.note(), r"^ядро\.cl:\d+: work-item")

    def test_so_is_a_write_that_would_leap_any_guard(self):
        self.written(COPY.replace("y[i]", "y[i == 7 ? -(1L << 40) : i]"), PLAIN, exit_code=1)
        self.assertIn(f"work-item 7 writes y[{-2**40}]", self.note())

    def test_a_search_that_runs_off_the_end_is_stopped(self):
        source = (f"kernel void f(global float* y, global const float* x) {{ {EACH} size_t j = i;"
                  " while (x[j] < 5 && x[j] != 0) ++j; y[i] = j; }")
        self.written(source, "arguments = y:out, x:in\nlaunch = each\nrange = 128\n[y]\nlength = 512\n"
                             "[x]\nlength = 512", "--size", None, exit_code=1)
        self.assertIn("reads x[512], out of bounds", self.note())

    def test_a_winner_is_observed_and_local_memory_is_watched(self):
        source = (f"kernel void f(global float* y, global const float* x) {{ {EACH} local float tile[64];\n"
                  "  tile[get_local_id(0) % 64] = 1;\n"
                  "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                  "  y[i] = x[i] * (tile[get_local_id(0) == 64 ? 64 : 0] != 12345); }")
        self.written(source, "arguments = y:out, x:in\nlaunch = each", "--group-size", 128, exit_code=1)
        self.assertRegex(self.note(), r"my.cl:4: work-item \d+ reads tile\[64\], out of bounds: tile has 64 elements")


class Races(ObservingTest):
    SOURCE = (f"kernel void f(global float* y, global const float* x) {{ {EACH} SPACE;\n"
              "  flags[0] = 1;\n"
              "  BETWEEN;\n"
              "  y[i] = x[i] * flags[0]; }")

    def flags(self, space, between, first="if (get_local_id(0) == 0) "):
        source = self.SOURCE.replace("BETWEEN", between).replace("  flags[0] = 1", f"  {first}flags[0] = 1")
        if space == "global":
            source = source.replace("x)", "x, global float* all)").replace("SPACE", "global float* flags = all")
        self.written(source.replace("SPACE", "local float flags[1]"),
                     "launch = each\narguments = y:out, x:in" + (", all:out" if space == "global" else ""),
                     exit_code=None)
        return self.rows("out.csv")[0]["flags"].split()

    def test_a_race_is_flagged_with_both_lines(self):
        self.assertIn("racy", self.flags("local", ""))
        self.assertRegex(self.note(), r"a race on flags\[0\]: work-item \d+ at my.cl:2 and work-item \d+ at my.cl:4")
        self.assertEqual(self.rows("out.csv")[0]["status"], "ok")

    def test_a_barrier_orders_only_its_group_and_its_space(self):
        self.assertNotIn("racy", self.flags("local", "barrier(CLK_LOCAL_MEM_FENCE)"))
        self.assertIn("racy", self.flags("local", "barrier(CLK_GLOBAL_MEM_FENCE)"))
        self.assertIn("racy", self.flags("global", "barrier(CLK_GLOBAL_MEM_FENCE)"))
