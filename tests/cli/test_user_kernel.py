"""--kernel-file."""

from harness import ROOT
from layered import LayerTest, sweep_words

EXAMPLE = ROOT / "docs" / "example" / "saxpy.cl"
LOOP = "for (ulong i = get_global_id(0); i < n; i += get_global_size(0))"


def words(kernel_file, **options):
    return sweep_words(**{"kernel": None, "width": None, "unroll": None, "groups": 3, "force": "",
                          "kernel_file": kernel_file, **options})


class UserKernel(LayerTest):
    def sweep(self, body, descriptor="", exit_code=0, env=None):
        (self.dir / "my.cl").write_text(
            "kernel void twice(global float* c, global const float* a, ulong n) {\n"
            f"  {LOOP}\n    {body}\n}}\n"
            f"kernel void plain(global float* c, global const float* a, ulong n) {{ {LOOP} c[i] = a[i] + a[i]; }}\n")
        (self.dir / "my.ini").write_text(f"kernel = twice\narguments = c:out, a:in, count\n{descriptor}\n")
        return self.clsweep(*words("my.cl"), exit_code=exit_code, env=env).stderr

    def test_the_example_is_checked_for_each_definition(self):
        self.clsweep(*words(EXAMPLE, full_array=""))
        self.assertEqual(self.column("status", by="hints"), {"STEP=1": {"ok"}, "STEP=4": {"ok"}})
        for row in self.honest_rows():
            self.assertEqual((int(row["bytes_per_launch"]), "unchecked" in row["flags"]), (3 * 2**18, False))

    def test_tune_searches_the_definitions(self):
        self.clsweep("tune", *words(EXAMPLE, groups=None, budget=20, emit="best.cl")[1:])
        self.assertEqual(set(self.column("status", by="hints")), {"STEP=1", "STEP=4"})
        self.assertRegex((self.dir / "best.cl").read_text(), "#define STEP [14]")

    def test_an_expression_or_a_reference_kernel_finds_one_wrong_element(self):
        for check in ("expect = 2 * a[i]", "reference = plain"):
            with self.subTest(check):
                self.sweep("c[i] = 2 * a[i];", check)
                self.assertNotIn("unchecked", self.rows("out.csv")[0]["flags"])
                self.sweep("c[i] = i == 777 ? a[i] : 2 * a[i];", check, exit_code=1)
                self.assertRegex(self.rows("out.csv")[0]["note"],
                                 r"^1 of 65,536 output elements are wrong: c\[777\] is \S+, not \S+$")

    def test_with_no_window_and_no_reference_the_rows_say_so(self):
        self.assertIn("whole array", self.sweep("c[i] = 2 * a[i];"))
        [row] = self.honest_rows()
        self.assertEqual((row["method"], row["bytes_per_launch"]), ("full", str(2 * 2**18)))
        self.assertIn("self_checked", row["flags"])

    def test_a_kernel_that_is_not_observed_must_write_its_output(self):
        self.sweep("if (i < 48) c[i] = a[i];", exit_code=1, env={"CLSWEEP_CLANG": "/none"})
        self.assertIn("only 48 of 65,536", self.rows("out.csv")[0]["note"])

    def written(self, source, descriptor, exit_code, **options):
        (self.dir / "my.cl").write_text(source)
        (self.dir / "my.ini").write_text("kernel = f\n" + descriptor)
        result = self.clsweep(*words("my.cl", **options), exit_code=exit_code)
        return result.stdout + result.stderr

    def test_one_that_works_in_place_or_only_reads_must_do_its_work(self):
        in_place = "kernel void f(global float* y, ulong n) {{ {} }}", "arguments = y:inout, count"
        self.written(in_place[0].format(LOOP + " y[i] = -y[i];"), in_place[1], 0)
        self.assertIn("65,488 of 65,536",
                      self.written(in_place[0].format("y[get_global_id(0)] *= -1;"), in_place[1], 1))
        self.written(in_place[0].format("if (get_global_id(0) < 48) y[get_global_id(0)] *= -1;"), in_place[1], 0)
        self.assertEqual(self.rows("out.csv")[0]["bytes_per_launch"], str(48 * 8))
        reading = "kernel void f(global float* a, global float* p) {{ {} }}", "arguments = a:in, partials"
        self.written(reading[0].format("if (get_local_id(0) == 0) p[get_group_id(0)] = a[0];"), reading[1], 0)
        self.assertIn("no partial result", self.written(
            reading[0].format("if (get_global_id(0) == 0) p[0] = a[0];"), reading[1], 1))
        self.assertIn("reads and writes nothing", self.written(reading[0].format(""), reading[1], 1))

    def test_what_would_mislabel_rows_crash_or_lose_the_source_is_refused(self):
        source = f"kernel void f(global float* c, ulong n) {{ {LOOP} c[i] = 1; }}"
        right = "arguments = c:out, count\n"
        for text, descriptor, options, cause in (
                ("#define N 1\n" + source, right + "[define]\nN = 1, 2", {}, "#ifndef N"),
                (source.replace("float", "double"), right + "type = float", {}, "arrays of double"),
                (source, "arguments = count, c:out", {}, "argument 1"),
                (source, right, {"width": 4}, "drop --width"),
                (source, right, {"output": "./my.cl"}, "is an input")):
            with self.subTest(cause):
                self.assertIn(cause, self.written(text, descriptor, 2, **options))
                self.assertEqual((self.dir / "my.cl").read_text(), text)

    def test_a_kernel_keeps_its_own_macros(self):
        self.written("#ifndef UNROLL\n#define UNROLL 8\n#endif\n"
                     f"kernel void f(global float* c, ulong n) {{ {LOOP} c[i] = UNROLL; }}",
                     "arguments = c:out, count\nexpect = 8;", 0)

    def test_a_kernel_with_the_name_of_a_built_in_one_is_measured_in_its_own_right(self):
        # Arrays of this size make clsweep probe the cache with its own sum, 16 wide on a CPU.
        (self.dir / "my.cl").write_text(
            '#define INPUTS 1\n#define STORES 0\n#include "stream.cl"\n'
            "INLINE realv element(realv a, realv b, ulong index) { return a; }\n"
            "KERNEL void sum(global const real* a, global real* partials, local real* scratch, ulong first, ulong n) {"
            "  if (WIDTH != 16) reduce_group(stream(partials, a, a, first, n), partials, scratch); }\n")
        (self.dir / "my.ini").write_text("kernel = sum\narguments = a:in, partials, scratch, first, count\n")
        self.clsweep(*words("my.cl", size="160MiB", groups=2, samples=1), exit_code=1)
        self.assertEqual(self.column("status", by="width"), {"1": {"ok"}, "16": {"wrong"}})

    def test_a_compile_error_has_the_users_line_number(self):
        self.assertRegex(self.sweep("c[i] = nonsense;", exit_code=2), r"my\.cl:3:.*nonsense")
        self.assertFalse((self.dir / "out.csv").exists())

    def test_the_fused_stencil_is_in_the_catalogue(self):
        self.clsweep(*sweep_words(kernel="jacobi"))
        self.assert_all_ok(3)
