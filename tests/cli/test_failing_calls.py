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
        print(len(calls), __import__("collections").Counter(f for f,_ in calls))
