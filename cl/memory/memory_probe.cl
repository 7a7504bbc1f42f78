// The kernels of `clsweep memory`. src/studies/memory/pattern.cpp computes on the host what they must return.
//
// TILE_WORDS      words in a tile, the unit of reading
// LANES           work-items that share a tile
// VECTOR          what one load reads, VECTOR_WORDS words long
// SLOTS           partial checksums that memory_read adds to
#include "random_word.cl"

// Random bits, which no memory can compress. The launch covers whole tiles.
kernel void memory_fill(global uint* words, uint first) {
  const uint at = first + (uint)get_global_id(0);
  words[at] = random_word(at, 1);
}

// The node at a place in the chain. Each step is one-to-one on `bits` bits, and repeating them until the result
// is a node keeps it so.
uint node_at(uint place, uint nodes, uint bits) {
  const uint mask = (1u << bits) - 1;
  const uint shift = (bits + 1) / 2;
  uint x = place;
  do {
    x = (x * 0x9E3779B1u + 1) & mask;
    x = ((x ^ (x >> shift)) * 0x85EBCA6Bu) & mask;
    x = ((x ^ (x >> shift)) * 0xC2B2AE35u) & mask;
    x ^= x >> shift;
  } while (x >= nodes);
  return x;
}

// Nodes are written in the order of the chain, which leaves the caches as a lap of it would.
kernel void memory_link(global uint* words, uint first, uint nodes, uint bits, uint stride) {
  const uint place = first + (uint)get_global_id(0);
  if (place < nodes)
    words[node_at(place, nodes, bits) * stride] = node_at((place + 1) % nodes, nodes, bits) * stride;
}

#define HOP         \
  at = words[at];   \
  checksum += at;
#define FOUR_HOPS HOP HOP HOP HOP

// One work-item, sixteen hops a round. Its id hides from the compiler that the address is uniform, or AMD's would
// load through the scalar cache, which arrays do not use.
kernel void memory_chase(global const uint* words, global uint* result, uint start, uint rounds) {
  uint at = start + (uint)get_global_id(0);
  uint checksum = 0;
  for (uint i = 0; i < rounds; ++i) {
    FOUR_HOPS FOUR_HOPS FOUR_HOPS FOUR_HOPS
  }
  result[0] = at;
  result[1] = checksum;
}

#define TILE_VECTORS (TILE_WORDS / VECTOR_WORDS)

// Each group sums the next `run` tiles of an endless stream that goes round the footprint. Groups start in order,
// so a whole footprint is read between two reads of a tile, however many groups the device holds at once.
kernel void memory_read(global const VECTOR* restrict data, global uint* slots, uint tiles, uint first, uint run) {
  local uint group_sum;
  const uint item = (uint)get_local_id(0);
  if (item == 0)
    group_sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint teams = (uint)get_local_size(0) / LANES;
  const uint step = teams % tiles;
  uint tile = (first + (uint)get_group_id(0) * run + item / LANES) % tiles;
  VECTOR even = 0, odd = 0;
  for (uint done = 0; done < run; done += teams) {
    global const VECTOR* from = data + (size_t)tile * TILE_VECTORS + item % LANES;
#pragma unroll
    for (uint i = 0; i < TILE_VECTORS; i += 4 * LANES) {
      even += from[i] + from[i + 2 * LANES];
      odd += from[i + LANES] + from[i + 3 * LANES];
    }
    tile += step;
    tile -= tile >= tiles ? tiles : 0;
  }

  const VECTOR both = even + odd;
#if VECTOR_WORDS == 16
  const uint4 four = both.lo.lo + both.lo.hi + both.hi.lo + both.hi.hi;
#else
  const uint4 four = both;
#endif
  atomic_add(&group_sum, four.x + four.y + four.z + four.w);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item == 0)
    atomic_add(slots + get_group_id(0) % SLOTS, group_sum);
}
