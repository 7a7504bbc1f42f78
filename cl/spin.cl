// Takes a time that grows with `rounds` and touches almost no memory: with none, it shows the cost of a launch.
// Two loops, because llvmpipe ends any one loop after 65,535 rounds.
kernel void clsweep_spin(global uint* out, uint rounds) {
  uint state = rounds;
  for (uint round = 0; round < rounds; ++round)
    for (uint step = 0; step < 256; ++step)
      state = (state ^ (state >> 15)) * 0x85EBCA77u + step;
  out[0] = state;
}
