"""A PyOpenCL program to capture: `images.py KERNEL...` calls those of images.cl."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

N = 1 << 12
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build()


def buffer(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.asarray(values, np.float32))


def image(side, most=1):
    texels = np.random.default_rng(1).integers(0, most, (side, side, 4), np.uint8)
    return cl.Image(context, cl.mem_flags.COPY_HOST_PTR,
                    cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8), (side, side), hostbuf=texels)


smooth = cl.Sampler(context, True, cl.addressing_mode.MIRRORED_REPEAT, cl.filter_mode.LINEAR)
ones = buffer(np.ones(4 * 256))
over_ones = cl.Image(context, cl.mem_flags.READ_ONLY, cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT),
                     (256,), buffer=ones)
# For each kernel: the range, the group's size, the offset, and the arguments.
CALLS = {
    "shrink": ((32, 32), (4, 4), None, image(32), image(128, 256), smooth),
    "unguarded": ((48, 48), (4, 4), (16, 16), image(64), image(64, 256)),
    "padded": ((32, 32), (8, 8), None, image(30), image(30, 256)),
    "shifted": ((256,), (4,), None, ones, over_ones),
    "dithered": ((64, 64), (4, 4), None, image(64), image(64)),
    "optional": ((N,), (16,), None, buffer(np.zeros(N)), None, None, np.uint32(N)),
    "tail": ((64,), (16,), (1000,), buffer(np.ones(N)), np.uint32(N)),
    "two_indices": ((64,), (16,), (1,), buffer(np.ones(N)), buffer(np.ones(N)), np.uint32(N)),
}

for name in sys.argv[1:]:
    work_items, size, offset, *arguments = CALLS[name]
    getattr(program, name)(queue, work_items, size, *arguments, global_offset=offset).wait()
