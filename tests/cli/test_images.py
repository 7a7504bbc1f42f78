"""Kernels with images, samplers, null pointers and a global offset: described, observed, and captured."""

from harness import ROOT
from test_capture import CaptureTest
from test_observing import ObservingTest
from test_real_kernels import packed

HERE = "int2 at = (int2)(get_global_id(0), get_global_id(1));"
COPY = ("kernel void f(write_only image2d_t out, read_only image2d_t in, sampler_t how, int by) {\n"
        f"  {HERE}\n"
        "  write_imagef(out, at, read_imagef(in, how, at + by));\n}\n")
SQUARE = ("--groups", None, "--group-size", "8x8", "--size", None)


def copying(sampler="CLK_ADDRESS_CLAMP", by=0, image="image = 16 x 8\nformat = RGBA unorm_int8", keys=""):
    return (f"arguments = out:out, in:in, how:sampler, by:value\n{keys}\n[out]\n{image}\n[in]\n{image}\n"
            f"[how]\nvalue = {sampler}\n[by]\nvalue = {by}\n")


class Described(ObservingTest):
    def test_the_border_is_no_memory_and_a_clamped_read_no_overrun(self):
        self.assertEqual(self.moved(COPY, copying(by=-2), *SQUARE), 4 * (16 * 8 + 14 * 6))
        self.assertEqual(self.moved(COPY, copying("address_clamp_to_edge", 100), *SQUARE), 4 * (16 * 8 + 1))

    def test_a_normalized_channel_may_differ_by_a_step_and_an_integer_not_at_all(self):
        for kind, code, given, wanted, keys, is_right in (
                ("CL_UNORM_INT16", "H", 511, 512, "", True), ("CL_UNORM_INT16", "H", 511, 513, "", False),
                ("CL_UNORM_INT16", "H", 511, 512, "tolerance = 0", False),
                ("unorm_int8", "B", 100, 102, "tolerance = 0.01", True), ("unorm_int8", "B", 255, 0, "", False),
                ("snorm_int16", "h", -1, 0, "", True), ("snorm_int16", "h", 32767, -32768, "", False),
                ("unsigned_int8", "B", 1, 2, "", False)):
            with self.subTest(kind=kind, wanted=wanted, keys=keys):
                (self.dir / "in.bin").write_bytes(packed(code, [7] * 511 + [given]))
                (self.dir / "out.bin").write_bytes(packed(code, [7] * 511 + [wanted]))
                descriptor = (copying(image=f"image = 16x8\nformat = CL_RGBA, {kind}", keys=keys)
                              .replace("[in]", "expected = out.bin\n[in]\nfile = in.bin"))
                output = self.written(COPY.replace("imagef", "imageui") if "unsigned" in kind else COPY, descriptor,
                                      *SQUARE, exit_code=0 if is_right else 1)
                self.assertEqual(f"out[511] is {given}, not {wanted}" in output, not is_right)

    def test_an_access_outside_is_stopped_and_named(self):
        self.written(COPY, copying("CLK_FILTER_NEAREST", -1), *SQUARE, exit_code=1)
        self.assertRegex(self.note(), r"my.cl:3: work-item \(\d+, \d\) reads in\((-1, -?\d|\d+, -1)\), out of bounds: "
                                      "in has 16 x 8 texels, and no sampler clamps")
        self.written(COPY, copying(keys="offset = 1 x 0"), *SQUARE, exit_code=1)
        self.assertRegex(self.note(), r"my.cl:3: work-item \(16, (\d)\) writes out\(16, \1\), out of bounds")

    def test_a_range_that_is_rounded_up_past_an_image_is_wrong_though_the_driver_drops_its_writes(self):
        self.written(COPY, copying(), "--groups", None, "--size", None, "--group-size", "8x8,3x1,5x1,7x1", exit_code=1)
        self.assertEqual(self.verdicts(), {"64": "self_checked counted", "3": "wrong", "5": "wrong", "7": "wrong"})

    def test_what_opencl_leaves_undefined_is_not_counted(self):
        self.written(COPY, copying("CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP"), *SQUARE)
        self.assertEqual(self.verdicts(), {"64": "self_checked estimated"})
        self.assertIn("not observed: OpenCL does not say which texels my.cl:3 reads", self.note())

    def test_every_kind_of_image_and_a_race(self):
        source = ("#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
                  "kernel void f(write_only image3d_t out, read_write image2d_array_t layers, image1d_t row,\n"
                  "              image1d_buffer_t table) {\n"
                  "  const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);\n"
                  "  const float4 old = read_imagef(layers, at);\n"
                  "  write_imagef(layers, at + (int4)(at.x == 0 ? RACE : 0, 0, 0, 0), old + read_imagef(row, at.x));\n"
                  "  write_imageui(out, at, read_imageui(table, at.y) + (old.x > 0));\n}\n")
        descriptor = ("options = -cl-std=CL3.0 -DRACE={}\nrequire = group_size <= 16\n"
                      "[out]\nimage = 8 x 2 x 4\nformat = RGBA unsigned_int8\n"
                      "[layers]\nimage = 8 x 2 x 4\nformat = RGBA float\n[row]\nimage = 16\nformat = RGBA half\n"
                      "[table]\nimage = 16\nformat = RGBA unsigned_int8\n")
        shape = ("--groups", None, "--group-size", "4x2x2", "--size", None)
        self.assertEqual(self.moved(source, descriptor.format(0), *shape), 64 * 4 + 2 * 64 * 16 + 8 * 8 + 2 * 4)
        self.written(source, descriptor.format(1), *shape, exit_code=None)
        self.assertRegex(self.note(), r"a race on layers\(1, \d, \d\): work-item .* at my.cl:[56] and .* at my.cl:[56]")

    def test_an_access_through_a_null_pointer_is_an_overrun(self):
        source = ("kernel void f(global float* y, global const float* a, constant float* c, int which) {\n"
                  "  const size_t i = get_global_id(0);\n"
                  "  y[i] = which == 1 ? a[i] : which == 2 ? c[3] : a || c ? y[i] : 1;\n}\n")
        descriptor = "arguments = y:out, a:null, c:null, which:value\nlaunch = each\n[which]\nvalue = {}\n"
        self.assertEqual(self.moved(source, descriptor.format(0), "--groups", None), 1 << 16)
        for which, note in ((1, r"reads a\[\d+\], out of bounds: a is null"),
                            (2, r"reads c\[3\], out of bounds: c is null")):
            self.written(source, descriptor.format(which), "--groups", None, exit_code=1)
            self.assertRegex(self.note(), note)

    def test_a_draft_asks_for_images_and_samplers(self):
        output = self.written(COPY, None, *SQUARE, exit_code=2)
        for question in ("[how] value: a sampler", "[in] image: its sides, as 1920 x 1080", "[out] format: "):
            self.assertIn(question, output)
        self.assertNotIn("range", output)

    def test_a_device_without_images_says_so_before_its_compiler_does(self):
        for descriptor in (copying(), copying().partition("\n")[2]):
            self.assertRegex(self.written(COPY, descriptor, *SQUARE, exit_code=2,
                                          env=self.layer(no_images=1, fault="build", source="image2d_t")),
                             "my.ini describes images, and .* has none; choose another device")

    def test_a_compiler_that_crashes_is_named(self):
        for descriptor in (copying(), None):
            self.assertRegex(self.written(COPY, descriptor, *SQUARE, exit_code=3,
                                          env=self.layer(fault="compiler_abort", source="image2d_t")),
                             "the OpenCL compiler of .* crashed on my.cl; try a newer driver")

    def test_mistakes_are_named(self):
        good = copying(keys="launch = each\nrange = 16 x 8")
        for old, new, message in (
                ("image = 16 x 8", "image = 16 x 0", "my.ini:6: write up to three whole numbers from 1"),
                ("image = 16 x 8", "image = 16 x 8 x 2", "out is an image2d_t, so it has 2 sides"),
                ("image = 16 x 8", "image = 16 x 100000000", "the largest image2d_t of"),
                ("RGBA unorm_int8", "RGBA", "a format is the channels' order and their type"),
                ("RGBA unorm_int8", "RGBA byte", "'byte' is not one of snorm_int8"),
                ("RGBA unorm_int8", "RGB float", "OpenCL has no format RGB float"),
                ("RGBA unorm_int8", "INTENSITY signed_int32", "has no image2d_t of INTENSITY signed_int32"),
                ("format = RGBA unorm_int8", "length = 4", "an image needs its format too"),
                ("image = 16 x 8\nformat = RGBA unorm_int8", "", "give its 'image' and 'format' in [out]"),
                ("CLK_ADDRESS_CLAMP", "CLK_ADDRESS_REPEAT", "CLK_ADDRESS_REPEAT needs CLK_NORMALIZED_COORDS_TRUE"),
                ("CLK_ADDRESS_CLAMP", "filter_linear | filter_nearest", "a sampler cannot be both"),
                ("in:in", "in:inout", "it is read_only"),
                ("[out]", "offset = -1\n[out]", "as 'offset = 16 x 0'")):
            with self.subTest(new):
                self.assertIn(message, self.written(COPY, good.replace(old, new, 1), *SQUARE, exit_code=2))


class Captured(CaptureTest):
    def run_on(self, *kernels, **how):
        return self.capture([self.python()[0], ROOT / "tests/clients/images.py", *kernels], "--top", 20, **how)[1]

    def descriptor(self, kernel):
        return (self.dir / f"out/{kernel}.ini").read_text()

    def test_images_replay_and_no_launch_rests_on_a_stray_write_or_a_weight(self):
        rows = self.run_on("shrink", "unguarded", "dithered")
        self.assertEqual({name: (row["launch"], int(row["estimated_bytes"])) for name, row in rows.items()},
                         {"shrink": ("each", 4 * 5 * 32 * 32), "unguarded": ("each", 4 * (48 * 48 + 47 * 47)),
                          "dithered": ("fixed", 8 * 64 * 64)})
        self.assertNotIn("require", self.descriptor("shrink"))
        self.assertIn("offset = 16 x 16\nrequire = 48 % group_size_x == 0, 48 % group_size_y == 0",
                      self.descriptor("unguarded"))
        self.clsweep("sweep", "--kernel-file", "out/shrink.cl", "--group-size", "16x2", "--samples", 1, "-o", "s.csv")
        self.assertEqual({(row["workgroup_shape"], row["status"], "unproven" in row["flags"])
                          for row in self.rows("s.csv")},
                         {("4x4", "ok", False), ("16x2", "ok", False)})

    def test_a_call_that_goes_beside_its_image_is_counted_and_timed_but_gets_no_advice(self):
        row = self.run_on("padded", command="profile")["padded"]
        self.assertRegex(row["note"],
                         r"No launch is advised: padded.cl:\d+: work-item .* writes out\(.*out has 30 x 30 texels")
        self.assertEqual((row["launch"], int(row["estimated_bytes"]), row["holds_for"]), ("fixed", 8 * 30 * 30, ""))
        self.assertGreater(float(row["replay_seconds"]), 0)
        self.clsweep("sweep", "--kernel-file", "out/padded.cl", "--samples", 1, "-o", "s.csv")
        [own] = [row for row in self.rows("s.csv") if row["status"] != "skipped"]
        self.assertEqual(own["status"], "ok")
        self.assertIn("out of bounds", own["note"])

    def test_an_output_under_an_image_is_not_saved_though_it_did_not_change(self):
        self.assertEqual(self.run_on("shifted")["shifted"]["note"],
                         "Not saved: it writes memory that another of its arguments overlaps.")

    def test_the_rules_hold_with_null_pointers_and_offsets(self):
        rows = self.run_on("optional", "tail", "two_indices")
        self.assertEqual({name: row["launch"] for name, row in rows.items()},
                         {"optional": "each", "tail": "any", "two_indices": "each"})
        self.assertIn("bias:null, spill:null", self.descriptor("optional"))
        self.assertIn("4096 % group_size == 0", self.descriptor("optional"))
        self.assertEqual(int(rows["tail"]["estimated_bytes"]), 8 * (4096 - 1000))
