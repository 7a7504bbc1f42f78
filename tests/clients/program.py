"""A PyOpenCL program to capture: `program.py SCENARIO [KERNEL...]`. It prints a checksum of what it computes."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import numpy as np
import pyopencl as cl

N = 1 << 16
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, '#include "traps.cl"').build(["-I", str(Path(__file__).parent)])


def buffer(values, flags=0):
    return cl.Buffer(context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=np.asarray(values, np.float32))


def show(output):
    values = np.empty(output.size, np.uint8)
    cl.enqueue_copy(queue, values, output)
    print(zlib.crc32(values), flush=True)


def double(out, source, count=N, on=queue, **options):
    return program.AnyCount(on, (128,), (16,), out, source, np.uint32(count), **options)


def kernels(*names):
    """Constant data, and outputs that hold their results already, let many a wrong launch pass."""
    for name in names:
        out = buffer(np.full(8 if name.endswith(("_sums", "_maxima")) else N, 2 * (name != "race")))
        work_items = N if name in ("one_each", "hidden_by_data", "own_array", "frontier") else 128
        local = [cl.LocalMemory(64)] if name.endswith("_sums") else []
        source = buffer({"race": np.arange(N) % 7, "frontier": np.arange(N)}.get(name, np.ones(N)))
        if name == "in_place":
            out = buffer(np.arange(N))
        for _ in range(3):
            getattr(program, name)(queue, (work_items,), (16,), out, source, np.uint32(N), *local)
        show(out)


def tangle():
    """Threads with their own queues, sub-buffers, one buffer twice, a user event and a child."""
    whole = buffer(np.arange(4 * N))
    parts = [whole.get_sub_region(i * N * 4, N * 4) for i in range(4)]
    hidden = buffer(np.arange(N), cl.mem_flags.HOST_NO_ACCESS)

    def work(part):
        own = cl.CommandQueue(context)
        for _ in range(25):
            cl.Kernel(program, "in_place")(own, (128,), (16,), part, hidden, np.uint32(N))
        own.finish()

    threads = [threading.Thread(target=work, args=(part,)) for part in parts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    program.one_each(queue, (N,), None, parts[1], parts[1], np.uint32(N))
    gate = cl.UserEvent(context)
    double(parts[0], parts[2], wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    show(whole)
    print(queue.properties, flush=True)
    subprocess.run([sys.executable, __file__, "kernels", "corner"], check=True)


def growing():
    out, source = buffer(np.zeros(64 * N)), buffer(np.ones(64 * N))
    for count in (64, 64 * N, 128):
        double(out, source, count).wait()
    show(out)


def shared_data():
    """Four kernels on three arrays of 1 MiB, of which two start equal. The outputs differ only at their end."""
    names = "abcd"
    more = cl.Program(context, "".join(
        f"kernel void {name}(global float* out, global const float* x, global const float* y) {{"
        f" out[{4 * N - 1}] = x[0] + y[1] + {number}; }}" for number, name in enumerate(names))).build()
    out, x, y = buffer(np.ones(4 * N)), buffer(np.ones(4 * N)), buffer(np.arange(4 * N))
    for name in names:
        getattr(more, name)(queue, (1,), (1,), out, x, y)
    show(out)


def unusual():
    out = buffer(np.zeros(N))
    image = cl.image_from_array(context, np.ones((8, 8, 4), np.float32), 4)
    more = cl.Program(context, """
        kernel void with_image(global float* out, read_only image2d_t in) { out[0] = read_imagef(in, (int2)0).x; }
        kernel void shared(global float* out) { out[0] = 1; }""").build()
    more.with_image(queue, (1,), (1,), out, image)
    memory = cl.csvm_empty(context, 4, np.float32)  # It must outlive the kernel.
    more.shared(queue, (1,), (1,), cl.SVM(memory))
    binary = cl.Program(context, context.devices, program.binaries).build()
    binary.one_each(queue, (N,), (16,), out, out, np.uint32(N))
    program.corner(queue, (128,), (16,), out, out, np.uint32(N), global_offset=(16,))
    show(out)


def loaded():
    """Takes the launch from the loader by name, as a program does that links no OpenCL."""
    loader = ctypes.CDLL("libOpenCL.so.1")
    out = buffer(np.ones(N))
    kernel = program.AnyCount
    kernel.set_args(out, out, np.uint32(N))
    size = ctypes.byref(ctypes.c_size_t(32))
    print(loader.clEnqueueNDRangeKernel(ctypes.c_void_p(queue.int_ptr), ctypes.c_void_p(kernel.int_ptr), 1, None, size,
                                        size, 0, None, None))
    show(out)


def killed():
    kernels("in_place")
    os.kill(os.getpid(), signal.SIGKILL)


globals()[sys.argv[1]](*sys.argv[2:])
