"""A PyOpenCL program for `capture --apply`: `applied.py [varied]`. It prints how many elements of each call are wrong.

It needs a factor.h in the working folder. With `varied`, calls follow that differ from the first in one way each."""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """\ufeff#include "factor.h"
kernel void each(global float* out, global const float* in) {
  out[get_global_id(0)] = FACTOR * in[get_global_id(0)];
}
// Loses elements unless the work-items divide the length.
kernel void chunks(global float* out, global const float* in, global const float* unused, uint n) {
  uint length = n / get_global_size(0), first = get_global_id(0) * length;
  for (uint i = first; i < first + length; ++i)
    out[i] = FACTOR * in[i];
}"""
N = 1024
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build("-I .")
random = np.random.default_rng(1)


def call(name, work_items, size=4, n=N, room=N, in_place=False, unused=None, offset=0, built=program):
    values = random.uniform(1, 2, room).astype(np.float32)
    out, given = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in range(2))
    more = (unused, np.uint32(n)) if name == "chunks" else ()
    getattr(built, name)(queue, (work_items,), (size,), out, out if in_place else given, *more, global_offset=(offset,))
    result = np.empty_like(values)
    cl.enqueue_copy(queue, result, out)
    print(name, (result != 2 * values)[offset:offset + n].sum())


for _ in range(2):
    call("each", N)
    call("chunks", 4)
if sys.argv[1:] == ["varied"]:
    call("each", N, room=2 * N, in_place=True)  # Only this one is like those for which advice holds.
    call("each", N // 2, n=N // 2)
    call("each", N, size=8)
    call("each", N, room=2 * N, offset=4)
    call("each", N, built=cl.Program(context, SOURCE).build("-I . -D OTHER"))
    call("chunks", 4, n=1000)
    call("chunks", 4, room=2 * N)
    call("chunks", 4, in_place=True)
    call("chunks", 4, unused=cl.Buffer(context, 0, 4))
