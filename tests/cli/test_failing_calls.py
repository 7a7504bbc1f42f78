"""Each OpenCL call of a small sweep fails in turn: no crash, no hang and no false figure."""

from layered import LayerTest, sweep_words


class FailingCalls(LayerTest):
    def test_each_call(self) -> None:
        words = sweep_words(kernel="add,sum", groups=2, samples=1, size="16KiB", force="")
        self.layered(words, call="list")
        calls = [line.split() for line in self.logged("call")]
        self.assertLessEqual({"clGetDeviceInfo", "clCreateContext", "clBuildProgram", "clCreateBuffer", "clFinish",
                              "clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"},
                             {function for function, _ in calls})
        for function, call in calls:
            with self.subTest(function=function, call=call):
                (self.dir / "out.csv").unlink(missing_ok=True)
                result = self.layered(words, exit_code=None, call=call)
                self.assertIn(result.returncode, (0, 3), result.stderr)
                rows = self.honest_rows() if (self.dir / "out.csv").exists() else []
                measured = {row["kernel"] for row in rows if row["status"] == "ok"}
                self.assertLessEqual(measured, {launch.kernel for launch in self.launches()})
                if result.returncode == 0:
                    self.assertEqual(len(rows), 2)
                if self.logged("fault") and function in ("clBuildProgram", "clCreateBuffer", "clSetKernelArg"):
                    self.assertLess(len(measured), 2, "a call that a point needs failed unnoticed")
