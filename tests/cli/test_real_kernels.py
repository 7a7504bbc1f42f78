"""Kernels as people write them: any signature, either form of launch, and checks that need no answer."""

import io
import re
import shlex
import shutil
import struct
import zipfile

from harness import ROOT
from layered import LayerTest

LOOP = "for (uint i = get_global_id(0); i < n; i += get_global_size(0))"
TWICE = f"kernel void f(global float* y, global const float* x, uint n) {{ {LOOP} y[i] = 2 * x[i]; }}"
PLAIN = "arguments = y:out, x:in, length\n"
EXAMPLES = ROOT / "docs" / "example"


def packed(code, values):
    return struct.pack(f"<{len(values)}{code}", *values)


def npy(code, values, kind=None, shape=None, fortran=False):
    kind = kind or {"I": "<u4", "f": "<f4", "d": "<f8"}[code]
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape or (len(values),)}, }}\n".encode()
    return b"\x93NUMPY\x01\x00" + packed("H", [len(header)]) + header + packed(code, values)


class KernelTest(LayerTest):
    def measure(self, file, *options, exit_code=0, command="sweep", env=None):
        given = " ".join(map(str, options))
        defaults = [word for option, value in (("--size", "64KiB"), ("--groups", "3"), ("--group-size", "64"))
                    if option + " " not in given for word in (option, value)]
        words = [word for pair in zip(options[::2], options[1::2]) if pair[1] is not None for word in pair]
        result = self.clsweep(command, "--kernel-file", file, "-o", "out.csv", "--force", "--samples", 1, *defaults,
                              *words, exit_code=exit_code, env=env)
        return " ".join((result.stdout + result.stderr).split())

    def written(self, source, descriptor, *options, **how):
        (self.dir / "my.cl").write_text(source)
        (self.dir / "my.ini").unlink(missing_ok=True)
        if descriptor is not None:
            (self.dir / "my.ini").write_text("kernel = f\n" + descriptor)
        return self.measure("my.cl", *options, **how)

    def verdicts(self, by="workgroup_size"):
        """Each row's status if it is not ok, or else what its flags say of the check."""
        return {row[by]: row["status"] if row["status"] != "ok" else
                " ".join(flag for flag in row["flags"].split() if flag not in ("cached", "noisy"))
                for row in self.honest_rows()}


class FourKernels(KernelTest):
    # Each kernel's two group sizes, its bytes, and an error that only the second size shows.
    CASES = {"cg_step": ("64,128", 6 * 2**16, "reach = get_local_size(0) / 2", "reach = 32"),
             "dq": ("64,128", 2**15 + 2**11 + 2**16, "i/QK", "(i - get_local_id(0) / 127 * QK) / QK"),
             "spmv": ("64,128", 4 * (5001 + 2 * 15000 + 2 * 5000), "r += get_global_size(0)",
                      "r += get_global_size(0) + get_local_size(0) / 128"),
             "tr": (None, 2 * 2**16, "get_group_id(1)*TILE", "get_group_id(1)*min(TILE,8)")}

    def setUp(self):
        super().setUp()
        for folder in (EXAMPLES, ROOT / "tests" / "cli" / "kernels"):
            shutil.copytree(folder, self.dir, dirs_exist_ok=True)
        (self.dir / "rowptr.npy").write_bytes(npy("I", range(0, 15001, 3)))
        (self.dir / "col.npy").write_bytes(npy("I", [i * 7919 % 5000 for i in range(15000)]))

    def test_each_is_checked_and_an_error_that_depends_on_the_launch_is_caught(self):
        for kernel, (sizes, moved, right, wrong) in self.CASES.items():
            with self.subTest(kernel):
                source = self.dir / f"{kernel}.cl"
                self.measure(source, "--group-size", sizes)
                self.assertEqual(set(self.verdicts().values()), {"self_checked counted"})
                self.assertEqual({int(row["bytes_per_launch"]) for row in self.rows("out.csv")}, {moved})
                source.write_text(source.read_text().replace(right, wrong))
                self.measure(source, "--group-size", sizes, exit_code=1)
                verdicts = self.verdicts()
                self.assertEqual((verdicts.pop("64"), set(verdicts.values())), ("self_checked counted", {"wrong"}))

    def test_the_manual_tells_the_truth_of_its_example(self):
        manual = (ROOT / "docs" / "kernels.md").read_text()
        self.assertIn((EXAMPLES / "cg_step.ini").read_text(), manual)
        command = re.search(r"^clsweep (sweep .*cg_step.*)$", manual, re.M)[1].replace("docs/example/", "")
        self.clsweep(*shlex.split(command), "--size", "64KiB", exit_code=1)
        self.assertEqual({row["workgroup_size"]: row["status"] for row in self.rows("cg.csv")},
                         {"64": "ok", "96": "wrong"})

    def test_shapes_are_tuned_against_a_built_in_kernel_and_shown(self):
        text = self.measure("tr.cl", "--group-size", None, "--budget", 15, "--emit", "best.cl", command="tune")
        self.assertEqual(self.column("workgroup_shape", by="hints"),
                         {f"TILE={side}": {f"{side}x{side}"} for side in (8, 16, 32)})
        [best] = [row for row in self.rows("out.csv") if "fastest" in row["flags"]]
        self.assertEqual(best["yardstick_kernel"], "copy")
        self.assertRegex(text, rf"of {best['workgroup_shape']}\b.* of what our own tuned copy")
        self.assertIn(f"128x128\n// local size: {best['workgroup_shape']}", (self.dir / "best.cl").read_text())
        self.assertIn(best["workgroup_shape"], self.clsweep("analyze", "out.csv").stdout)
        self.assertNotIn("strided", text + self.clsweep("analyze", "out.csv").stdout)
        self.assertIn(best["workgroup_shape"], self.clsweep("analyze", "out.csv", "--json").stdout)

    def test_a_file_of_the_wrong_size_or_type_is_refused_before_anything_runs(self):
        descriptor = (self.dir / "spmv.ini").read_text()
        for name, data, cause in (("x.npy", npy("d", [1] * 5000), "holds double"), ("x.bin", bytes(19996), "4,999"),
                                  ("x.bin", bytes(20001), "no whole number"),
                                  ("x.npy", npy("f", [1] * 5000)[:-4], "promises")):
            with self.subTest(cause):
                (self.dir / name).write_bytes(data)
                (self.dir / "spmv.ini").write_text(descriptor.replace("[x]", f"[x]\nfile = {name}"))
                self.assertRegex(self.measure("spmv.cl", exit_code=2), f"spmv.ini:8: {name} .*{cause}")
                self.assertFalse((self.dir / "out.csv").exists())


class Signatures(KernelTest):
    def test_values_of_every_kind_and_one_buffer_under_two_names(self):
        self.written("typedef struct { int a; float b; } Pair; typedef float4 wide;\n"
                     "kernel void f(global wide* y, global const wide* x, Pair p, float3 v, char c, int n) {"
                     f" {LOOP} y[i] = x[i] * p.b + p.a + v.z + c; }}",
                     "arguments = y:out, x:in, p:value, v:value, c:value, n:value\nexpect = x[i] * 2 + 7 + 3 - 5\n"
                     "[y]\nsame = x\n[p]\nvalue = hex:0700000000000040\n[v]\nvalue = 1, 2, 3\n[c]\nvalue = -5\n"
                     "[n]\nvalue = elements / 4\n")
        self.assertEqual((self.verdicts(), self.rows("out.csv")[0]["bytes_per_launch"]),
                         ({"64": "counted"}, str(2**17)))

    def test_a_length_must_fit_its_type(self):
        self.written(TWICE.replace("uint n", "short n"), PLAIN)
        self.assertIn("do not fit the short", self.measure("my.cl", "--size", "128KiB", exit_code=2))

    def test_a_captured_launch_is_always_measured_and_held_to_its_outputs(self):
        (self.dir / "x.bin").write_bytes(packed("f", [1e-12] * 1000))
        (self.dir / "part.bin").write_bytes(packed("f", [600e-12, 400e-12]))
        source = ("kernel void f(global float* y, global const float* x, global float* part, local float* t) {"
                  f" uint n = 1000; float s = 0; {LOOP} s += y[i] = x[i]; t[get_local_id(0)] = s;"
                  " barrier(CLK_LOCAL_MEM_FENCE); s = 0; for (uint k = 0; k < get_local_size(0); ++k) s += t[k];"
                  " if (get_local_id(0) == 0) part[get_group_id(0)] = s; }")
        descriptor = ("arguments = y:out, x:in, part:out, t:scratch\n"
                      "captured = 2 of 16\nbytes = estimated\nfold = sum\n"
                      "[x]\nfile = x.bin\n[y]\nexpected = y.bin\n[part]\nlength = groups\nexpected = part.bin\n"
                      "[t]\nlength = group_size\n")
        for last, exit_code, verdicts in ((1e-12, 0, {"16": "self_checked captured counted",
                                                      "64": "self_checked counted"}),
                                          (2e-12, 1, {"16": "wrong", "64": "wrong"})):
            (self.dir / "y.bin").write_bytes(packed("f", [1e-12] * 999 + [last]))
            self.written(source, descriptor, exit_code=exit_code)
            self.assertEqual(self.verdicts(), verdicts)

    def test_a_descriptor_is_inferred_or_drafted(self):
        add = ("kernel void f(global float* c, global const float* a, global float* b, int n) {"
               " int i = get_global_id(0); if (i < n) c[i] = a[i] + b[i]; }")
        self.assertIn("c:out, a:in, b:in, n:length launch = each", self.written(add, None))
        self.assertEqual(self.verdicts("workgroups"), {"256": "self_checked counted"})
        self.assertFalse((self.dir / "my.ini").exists())
        scaled = add.replace("int n", "int n, float k").replace("a[i]", "k * a[i]")
        self.assertIn("[k] value: of type float", self.written(scaled, None, exit_code=2))
        self.assertIn("my.ini:5: fill in 'value'", self.measure("my.cl", exit_code=2))
        (self.dir / "my.ini").write_text((self.dir / "my.ini").read_text().replace("?", "3"))
        self.measure("my.cl")

    def test_headers_are_included_where_a_compiler_would_include_them(self):
        (self.dir / "two.h").write_text("#pragma once\nconstant float two = 2;\n")
        (self.dir / "old.h").write_text("/* It ends a comment. */ nonsense\n")
        self.written('#if 0\n#include "two.h"\n#endif\n/*\n#include "old.h"\n*/\n#include "two.h"\n#include "two.h"\n'
                     + TWICE.replace("2 *", "two *"), PLAIN + "expect = 2 * x[i]")
        self.assertEqual(self.verdicts(), {"64": "counted"})

    def test_mistakes_come_together_each_with_its_line(self):
        text = self.written(TWICE, PLAIN + "colour = red\ntolerance = 2\n[x]\nlength = 3 +\nfile = none.npy\n"
                                           "[y]\nlength = rows\n", exit_code=2)
        self.assertEqual(re.findall(r"my\.ini:(\d+):", text), ["3", "4", "6", "7", "9"])


class Launches(KernelTest):
    def test_a_work_item_for_each_element_needs_its_key_and_an_overrun_is_wrong(self):
        source = "kernel void f(global float* y, global const float* x) { y[get_global_id(0)] = x[get_global_id(0)]; }"
        self.written(source, "arguments = y:out, x:in\nexpect = x[i]", "--groups", "2,256,257,4000000", exit_code=1)
        self.assertEqual(self.verdicts("workgroups"),
                         {"2": "wrong", "256": "counted", "257": "wrong", "4000000": "wrong"})
        self.assertTrue(all("launch = each" in row["note"] for row in self.rows("out.csv") if row["status"] != "ok"))
        self.written(source, "arguments = y:out, x:in\nlaunch = each", "--group-size", "64,96", exit_code=1)
        self.assertEqual(self.verdicts(), {"64": "self_checked counted", "96": "wrong"})
        shown = self.measure("my.cl", "--group-size", "32,64,128")
        self.assertRegex(shown, "The slowest shape.*its best shape")
        self.assertNotIn("Give --groups", shown)

    def test_a_required_size_is_read_from_the_kernel(self):
        self.written(TWICE.replace("void", "__attribute__((reqd_work_group_size(24, 1, 1))) void"), PLAIN,
                     "--group-size", None, "--budget", 5, command="tune")
        self.assertEqual(self.column("status", by="workgroup_size"), {"24": {"ok"}})
        self.measure("my.cl")
        self.assertEqual(self.rows("out.csv")[0]["note"], "the kernel requires groups of 24")

    def test_macros_follow_the_launch_and_combinations_are_ruled_out(self):
        self.written(TWICE.replace("2 *", "(BLOCK == get_local_size(0)) * WIDTH *"),
                     PLAIN + "expect = WIDTH * x[i]\nrequire = BLOCK <= 64 * WIDTH\n"
                             "[define]\nWIDTH = 1, 4\nBLOCK = group_size", "--group-size", None)
        self.assertEqual(self.column("workgroup_size", by="hints"), {"WIDTH=1": {"64"}, "WIDTH=4": {"64", "256"}})
        self.assertRegex(self.written(TWICE, PLAIN + "expect = LANES * x[i]", exit_code=2), r"my\.ini:3:.*LANES")

    def test_what_cannot_be_built_or_does_not_fit_is_skipped_with_its_cause(self):
        (self.dir / "sub").mkdir()
        (self.dir / "sub" / "n.h").write_text("#pragma once\n#if N == 1\n#error N is too small\n#endif\n")
        self.written('#include "n.h"\n' + TWICE.replace("uint n)", "uint n, local float* t)"),
                     PLAIN.replace("length", "length, t:scratch") + "options = -I sub\n[t]\nlength = N\n"
                                                                    "[define]\nN = 1, 2, 1000000000")
        notes = self.column("note", by="hints")
        self.assertEqual(self.verdicts("hints"),
                         {"N=1": "skipped", "N=2": "self_checked counted", "N=1000000000": "skipped"})
        self.assertRegex(notes["N=1"].pop(), r"n\.h:3:.*N is too small")
        self.assertIn("local memory", notes["N=1000000000"].pop())


class FalseFigures(KernelTest):
    def test_partial_results_need_a_fold_or_a_reference(self):
        function = ("kernel void {}(global float* y, global const float* x, uint n, global float* p) {{"
                    f" {LOOP} y[i] = x[i]; p[get_group_id(0)] = {{}}; }}}}\n")
        source = function.format("f", 0) + function.format("g", 1)
        self.written(source, "arguments = y:out, x:in, length, partials\nexpect = x[i]")
        self.assertEqual(self.verdicts(), {"64": "unchecked counted racy"})
        self.written(source, "arguments = y:out, x:in, length, partials\nreference = g", exit_code=1)

    def test_bytes_that_cannot_have_moved_are_flagged_with_the_cause(self):
        self.written(TWICE.replace("2 * x[i]", "i"), PLAIN + "bytes-per-element = 8")
        self.assertEqual(self.verdicts(), {"64": "self_checked overcounted"})
        self.assertIn("counts 131,072 bytes, but a launch moves 65,536", self.rows("out.csv")[0]["note"])

    def test_tiny_results_are_held_to_their_own_scale(self):
        tiny = TWICE.replace("2 *", "1e-9f *")
        for check in ("expect = 1e-9f * x[i]", "reference = g"):
            for source, exit_code in ((tiny, 0), (tiny.replace("1e", "-1e"), 1)):
                self.written(source + tiny.replace("void f", "void g"), PLAIN + check, exit_code=exit_code)

    def test_an_input_that_is_written_is_not_taken_for_checked(self):
        self.written(TWICE.replace("const ", "").replace("2 * x[i]", "x[i] += 1"), PLAIN)
        self.assertEqual(self.verdicts(), {"64": "unchecked self_checked counted"})

    def test_first_and_count_may_not_change_places(self):
        source = ("kernel void f(global float* y, ulong first, ulong count) {"
                  " for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) y[first + i] = 1; }")
        self.assertIn("order of the declaration", self.written(source, "arguments = y:out, count, first", exit_code=2))
        self.written(source.replace("first", "a").replace("count", "b"), "arguments = y:out, count, first",
                     "--size", "64MiB", "--groups", "1,2", exit_code=1)
        self.assertEqual(self.verdicts("workgroups"), {"1": "wrong", "2": "wrong"})

    def test_a_macro_that_changes_the_result_is_wrong_and_never_emitted(self):
        slow_unless_wrong = TWICE.replace("y[i] = 2 * x[i];", "{ float s = 0; for (int t = 0; t < 64; t += STEP)"
                                                              " s = s * x[i] + t; y[i] = s; }")
        self.written(slow_unless_wrong, PLAIN + "[define]\nSTEP = 1, 4", "--emit", "best.cl", "--budget", 10,
                     command="tune", exit_code=1)
        self.assertEqual(self.column("status", by="hints"), {"STEP=1": {"ok"}, "STEP=4": {"wrong"}})
        self.assertIn("#define STEP 1\n", (self.dir / "best.cl").read_text())

    def test_one_that_is_meant_to_has_a_winner_for_each_value(self):
        self.written(TWICE.replace("2 *", "K * (1 + BAD * K / 3) *"),
                     PLAIN + "changes-result = K\n[define]\nK = 2, 3\nBAD = 0, 1", "--budget", 10,
                     command="tune", exit_code=1)
        rows = self.rows("out.csv")
        self.assertEqual({row["hints"] for row in rows if row["status"] == "wrong"}, {"K=3 BAD=1"})
        self.assertEqual(sorted(row["kernel"] for row in rows if "fastest" in row["flags"]), ["f.k=2", "f.k=3"])
        self.assertIn("my.ini:3: J has no list", self.written(TWICE, PLAIN + "changes-result = J", exit_code=2))

    def test_the_scale_of_the_results_is_that_of_them_all(self):
        for boundary in ("0.0f", "1.0f"):
            right = f"i < 4096 ? {boundary} : 6.67e-11f * x[i]"
            for result, exit_code in ((right, 0), (right.replace("6.67e-11", "-6.67e-8"), 1)):
                with self.subTest(result):
                    self.written(TWICE.replace("2 * x[i]", result), PLAIN + f"expect = {right}", exit_code=exit_code)

    def test_every_launch_in_place_starts_from_the_first_data(self):
        # Whichever launch finds its own output says so.
        source = ("kernel void f(global float* y, ulong first, ulong count) {"
                  " for (ulong i = first + get_global_id(0); i < first + count; i += get_global_size(0)) {"
                  ' if (y[i] == 7 && i == first) printf("own output"); y[i] = 7; } }')
        for size in ("64KiB", "64MiB"):
            shown = self.written(source, "arguments = y:inout, first, count", "--size", size, "--groups", "1,2")
            self.assertNotIn("own output", shown)
        self.assertIn("own output", self.written(source, "arguments = y:out, first, count",
                                                 env={"CLSWEEP_CLANG": "/none"}))


class DataFiles(KernelTest):
    def with_data(self, data, element="float", **how):
        (self.dir / "x.data").write_bytes(data)
        source = TWICE.replace("float", element).replace("2 * ", "")
        return self.written(source, "arguments = y:out, x:in, n:value\nexpect = x[i]\n[x]\nfile = x.data\n"
                                    f"[n]\nvalue = elements / {4 if element == 'float3' else 1}", **how)

    def test_what_would_be_misread_is_refused(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as npz:
            npz.writestr("x.npy", npy("f", [1] * 64))
        for data, element, cause in (
                (archive.getvalue(), "float", ".npz"), (b"1.000000000000000000e+00\n" * 64, "float", "looks like text"),
                (b"x;y\r\n" + b"1,5;2\r\n" * 65, "int", "looks like text"),
                (npy("f", [1] * 48, shape=(16, 3)), "float3", "rows of 3"),
                (npy("f", [1] * 48, shape=(12, 4), fortran=True), "float", "Fortran order")):
            with self.subTest(cause):
                self.assertIn(cause, self.with_data(data, element, exit_code=2))

    def test_what_has_one_meaning_is_read(self):
        for data, element in ((npy("B", range(64), "<u1"), "uchar"), (npy("f", range(64), fortran=True), "float"),
                              (npy("f", range(64), shape=(64, 1), fortran=True), "float"),
                              (npy("f", range(64), shape=(16, 4)), "float3"), (b"1 2 3 4\n" * 8, "uchar")):
            with self.subTest(element):
                self.with_data(data, element)
                self.assertEqual(int(self.rows("out.csv")[0]["bytes_per_launch"]), 128 if element == "uchar" else 512)
