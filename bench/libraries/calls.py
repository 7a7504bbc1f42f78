"""`calls.py LIBRARY` calls a range of that library's kernels once each, for bench/observed-libraries."""

import ctypes
import sys
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.clmath
import pyopencl.clrandom

random = np.random.default_rng(1)


def new_queue() -> Any:
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))


def reals(queue: Any, count: int) -> Any:
    return cl.array.to_device(queue, random.uniform(1, 2, count).astype(np.float32))


def pyopencl_arrays() -> None:
    queue = new_queue()
    x, y = reals(queue, 10_000), reals(queue, 10_000)
    indices = cl.array.to_device(queue, random.permutation(10_000).astype(np.int32))
    z = cl.clmath.exp(2 * x + y) * y
    for result in (cl.array.sum(z), cl.array.take(x, indices), cl.array.if_positive(x - y, x, y), x.astype(np.int16),
                   cl.array.cumsum(indices), cl.clrandom.rand(queue, 10_000, np.float32)):
        result.get()


def clblast() -> None:
    library = ctypes.CDLL("libclblast.so.1")
    queue = new_queue()
    n, one, zero = ctypes.c_size_t(96), ctypes.c_size_t(1), ctypes.c_size_t(0)
    arrays = [reals(queue, 96 * 96) for _ in range(4)]
    a, b, c, d = (ctypes.c_void_p(array.data.int_ptr) for array in arrays)
    alpha, row_major, plain, transposed = ctypes.c_float(1.5), 101, 111, 112
    for name, *arguments in (("Saxpy", n, alpha, a, zero, one, b, zero, one), ("Sscal", n, alpha, a, zero, one),
                             ("Sswap", n, a, zero, one, b, zero, one), ("Snrm2", n, d, zero, a, zero, one),
                             ("Sdot", n, d, zero, a, zero, one, b, zero, one), ("iSamax", n, d, zero, a, zero, one),
                             ("Sgemv", row_major, plain, n, n, alpha, a, zero, n, b, zero, one, alpha, c, zero, one),
                             ("Sger", row_major, n, n, alpha, a, zero, one, b, zero, one, c, zero, n),
                             ("Somatcopy", row_major, transposed, n, n, alpha, a, zero, n, b, zero, n),
                             ("Sgemm", row_major, plain, plain, n, n, n, alpha, a, zero, n, b, zero, n, alpha, c, zero,
                              n)):
        if getattr(library, f"CLBlast{name}")(*arguments, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None):
            sys.exit(f"{name} failed")
    queue.finish()


def clfft() -> None:
    library = ctypes.CDLL("libclFFT.so.2")
    queue = new_queue()
    queues = ctypes.byref(ctypes.c_void_p(queue.int_ptr))
    library.clfftSetup(None)
    for sides in ((64,), (1000,), (243,), (16384,), (32, 48)):
        plan = ctypes.c_size_t()
        data = reals(queue, 2 * int(np.prod(sides)))
        library.clfftCreateDefaultPlan(ctypes.byref(plan), ctypes.c_void_p(queue.context.int_ptr), len(sides),
                                       (ctypes.c_size_t * len(sides))(*sides))
        if library.clfftEnqueueTransform(plan, -1, 1, queues, 0, None, None,
                                         ctypes.byref(ctypes.c_void_p(data.data.int_ptr)), None, None):
            sys.exit(f"the transform of {sides} failed")
        queue.finish()


def opencv() -> None:
    import cv2
    colour = cv2.UMat(random.integers(0, 256, (120, 200, 3), np.uint8))
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    for result in (cv2.GaussianBlur(grey, (7, 7), 1.5), cv2.resize(colour, (150, 70)), cv2.transpose(grey),
                   cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY)[1], cv2.add(grey, grey), cv2.flip(colour, 1),
                   cv2.equalizeHist(grey), cv2.medianBlur(grey, 3), cv2.pyrDown(grey),
                   cv2.dilate(grey, np.ones((5, 5), np.uint8))):
        result.get()
    cv2.sumElems(grey)


{"pyopencl": pyopencl_arrays, "clblast": clblast, "clfft": clfft, "opencv": opencv}[sys.argv[1]]()
