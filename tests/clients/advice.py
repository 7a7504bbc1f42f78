"""A PyOpenCL program to capture: `advice.py KERNEL...` calls those of advice.cl, each on data that hides its trap."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

N = 1 << 14
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build()
random = np.random.default_rng(1)


def buffer(values, dtype=np.float32):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.asarray(values, dtype))


def zeros(count=N, dtype=np.float32):
    return buffer(np.zeros(count), dtype)


def reals(count=N):
    return buffer(random.uniform(1, 2, count))


# For each kernel its calls: the range, the group's size, and the arguments.
CALLS = {
    "count_large": [(4 * 16 * 257, 4, zeros(1, np.int32), buffer(random.normal(size=4 * 16 * 257) * 2))],
    "small_steps": [(N, 4, reals(), reals(), np.float32(1e-6))],
    "pixelate": [(N, 4, zeros(N, np.uint8), zeros(N, np.uint8))],
    "tile": [(N, 4, zeros(), buffer(np.ones(N)))],
    "row_sums": [(N, 4, zeros(), reals(), cl.LocalMemory(16))],
    "chunks": [(1, 1, zeros(n), reals(n), np.uint32(n)) for n in (1 << 18, 100_001, 999)],
    "two_phases": [(4, 4, zeros(), zeros(), reals(), np.uint32(N))],
    "error_flag": [(128, 16, zeros(), reals(), zeros(16, np.int32), np.uint32(N))],
    "endless": [(N, 16, zeros(), buffer(np.full(N, 0.5)))],
    "block_ends": [(256, 64, zeros(256), reals(256 * 1024))],
    "at_rest": [(N, 64, buffer(np.full(N, 2)))],
    "own_macro": [(N, 64, zeros())],
    "sort_runs": [(2048, 64, buffer(random.integers(0, 1 << 30, 2048 * 128), np.int32))],
}

for name in sys.argv[1:]:
    for work_items, size, *arguments in CALLS[name]:
        getattr(program, name)(queue, (work_items,), (size,), *arguments).wait()
