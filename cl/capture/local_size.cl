// The group that a driver chooses for a launch that leaves it open.
kernel void local_size(global ulong* sides) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
    for (uint i = 0; i < 3; ++i)
      sides[i] = get_local_size(i);
}
