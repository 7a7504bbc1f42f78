"""A PyOpenCL program to capture: `launches.py RANGE SIZE KERNEL...` calls those of launches.cl on floats.

A SIZE of 0 leaves the groups to the driver."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

OPTIONS = {"required": "-D WGS=4", "tree": "-DUNUSED=4 -DWGS=4", "scaled": "-D WGS=4",
           "chooses": "-D WGS=4 -D CHOOSES",
           **{name: f"-D WGS=4 -D NAME={name} -D MEASURES={how}" for name, how in (
               ("measures", "sizeof(unused)"), ("subtracts", "unused[1]-unused[0]"),
               ("takes_its_type", "sizeof(Type) -D TYPE=__typeof__(unused)"),
               ("asks_a_helper", "own_work_group_size(0) -D HELPER"))}}
work_items, size = map(int, sys.argv[1:3])
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)

for name in sys.argv[3:]:
    program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build(OPTIONS.get(name, ""))
    values = np.random.default_rng(1).uniform(1, 2, work_items).astype(np.float32)
    out, given = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data) for data in (0 * values, values))
    for _ in range(2000 if name == "never_ends" else 1):
        getattr(program, name)(queue, (work_items,), (size,) if size else None, out, given).wait()
