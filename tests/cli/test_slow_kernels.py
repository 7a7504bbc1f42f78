"""Requests and sectors of kernels whose figures can be worked out by hand."""

import json

from layered import LayerTest

SOURCE = """
typedef struct { float x, y, z, mass, vx, vy, vz, charge; } Particle;
float at(global const float* p, uint i) { return p[i]; }
kernel void known(global const float* in, global float* out) {
  const uint i = get_global_id(0);
  float sum = in[i + 1];
  sum += ((global const Particle*)in)[i].mass;
  sum += vload4(i, in).y;
  sum += i % 2 ? at(in, i) : at(in, i + 1);
  __attribute__((opencl_unroll_hint(2)))
  for (uint k = 0; k < 256; ++k)
    if (k % 2 == i % 2) sum += in[k < 128 ? i : 8 * i];
  for (uint row = 0; row < 2; ++row) {
    for (uint k = 0; k <= (i + row) % 2; ++k) sum += in[1024 * row + i];
  }
  out[i] = sum;
}
"""
DESCRIPTOR = """kernel = known
arguments = in:in, out:out
launch = each
range = 1024
[in]
length = 8192
[out]
length = 1024
"""


class Requests(LayerTest):
    def test_each_access_has_its_requests_and_sectors(self):
        (self.dir / "known.cl").write_text(SOURCE)
        (self.dir / "known.ini").write_text(DESCRIPTOR)
        for persona, width in (("rx7900", 32), ("mi210", 64), ("arc", 16)):
            with self.subTest(persona):
                result = self.clsweep("tune", "--kernel-file", "known.cl", "--group-size", 64, "--samples", 5,
                                      "--budget", 0.1, "--json", env=self.layer(persona=persona))
                found = json.loads(result.stdout)["results"][0]["diagnosis"]
                by_line = {access["line"]: access for access in found["accesses"]}
                once, row = 1024 // width, width // 8
                # Each call of the helper is a request of its own, by half of the work-items.
                exact = {3: (2 * once, row), 6: (once, row + 1), 7: (once, width), 8: (once, 4 * row),
                         14: (4 * once, row), 16: (once, row)}
                self.assertEqual({line: (by_line[line]["requests"], by_line[line]["sectors_per_request"])
                                  for line in exact}, exact)
                # These are too many to take all, and their later rounds differ from the first.
                self.assertAlmostEqual(by_line[12]["requests"] / (256 * once), 1, delta=0.03)
                self.assertAlmostEqual(by_line[12]["sectors_per_request"] / ((row + width / 2) / 2), 1, delta=0.05)
                self.assertEqual(found["fetched_bytes"], 4 * (8192 + 1024))
