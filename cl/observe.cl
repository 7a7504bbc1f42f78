// What stands before the copy of a kernel that is observed. src/kernel/source/instrument.cpp sends each access
// here, and src/kernel/check/observed_launch.cpp makes the plan and reads the log. The host defines CLSWEEP_ARRAYS,
// CLSWEEP_IMAGES and CLSWEEP_GENERIC.
//
// Each array has a shadow, with a place for each granule: a power of two of bytes that every access so far has
// taken whole. An array that is only read needs a byte, which is 1 once it has been. Otherwise it is a word that
// holds, from its lowest bit:
//   3 bits   the kinds of access so far: load, store, atomic
//   3 bits   those in the last phase between two barriers
//   3 bits   several groups have been here; several work-items have, in that phase; a read came first
//   the last site that read and the last that wrote, the work-item, and the phase, each as wide as the plan says
//
// A `turn` tells one execution of an access from another. Its low bits are the site. The rest stand for the calls and
// the rounds of the loops round it, and so are the same in the work-items of a sub-group that execute it together.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

enum { CLSWEEP_READ = 1, CLSWEEP_WRITE = 2, CLSWEEP_ATOMIC = 4, CLSWEEP_IN_TASK = 8 };
enum { CLSWEEP_MANY_GROUPS = 64, CLSWEEP_MANY_ITEMS = 128, CLSWEEP_READ_FIRST = 256 };

// Words of the plan. Those from CLSWEEP_SIZE on come once for each array, and the kernel's samplers follow them all.
// A null pointer has no size, and only an image has axes.
enum {
  CLSWEEP_GROUPS = 0, CLSWEEP_DIMENSIONS = 3, CLSWEEP_FIRST_GROUP, CLSWEEP_SITE_BITS, CLSWEEP_LOCAL_BITS,
  CLSWEEP_ITEM_BITS, CLSWEEP_JUDGES, CLSWEEP_OFFSET, CLSWEEP_ROOM = CLSWEEP_OFFSET + 3, CLSWEEP_SITES,
  CLSWEEP_LANE_BITS, CLSWEEP_WORK_LEVEL, CLSWEEP_SIZE, CLSWEEP_GRANULE_BITS,
  CLSWEEP_SHADOW_KIND, CLSWEEP_SAME_AS, CLSWEEP_AXES, CLSWEEP_LAYER_AXIS, CLSWEEP_SIDES,
  CLSWEEP_ARRAY_WORDS = CLSWEEP_SIDES + 3 - CLSWEEP_SIZE,
  CLSWEEP_SAMPLERS = CLSWEEP_SIZE + CLSWEEP_ARRAYS * CLSWEEP_ARRAY_WORDS
};
enum { CLSWEEP_BETWEEN_GROUPS = 1, CLSWEEP_WITHIN_GROUPS = 2, CLSWEEP_GOES_PAST_IMAGES = 4 };
enum { CLSWEEP_BYTES, CLSWEEP_WORDS, CLSWEEP_WORDS_A_GROUP };

// Words of the log. An incident has six: that it happened, the array, the offset, the site, the work-item, and
// the kind or the other access. Each array has one for the low bits of accesses that split a granule, and each site
// one for being reached. Accesses through a null pointer are sent to the spare words.
enum {
  CLSWEEP_OVERRUN = 0, CLSWEEP_RACE = 6, CLSWEEP_TOO_MANY_PHASES = 12, CLSWEEP_UNDEFINED_SAMPLING, CLSWEEP_STRAY_TEXEL,
  CLSWEEP_BESIDE_AN_IMAGE = CLSWEEP_STRAY_TEXEL + 3,
  CLSWEEP_TASKS = 32, CLSWEEP_SPLITS = CLSWEEP_TASKS + 256, CLSWEEP_SPARE = CLSWEEP_SPLITS + 64,
  CLSWEEP_REACHED = CLSWEEP_SPARE + 512
};
constant ulong16 clsweep_spare[2] = {(ulong16)0, (ulong16)0};

// The sample of requests, which src/kernel/check/request_sample.cpp reads. Nobody knows beforehand how many there
// will be. So each gets a hash of its sub-group and turn, whose leading zeros are its level: half have level 0, a quarter
// level 1. Each site has the same room for each level, and those that do not run out of it are a fair sample.
// The hash steps by irrational fractions, which spreads the sample evenly and falls in with no period of the kernel.
// A site's header counts the records of each level, and then has the size and the lanes of its access. One more header
// counts operations. A record is the hash, and then the work-item's lane, the array and the offset. The lanes beyond a
// sub-group's are the work-item that follows its first in dimension 1 or 2, and that first one in the next round.
enum { CLSWEEP_LEVELS = 28, CLSWEEP_HEADER = 32, CLSWEEP_BESIDE = 64, CLSWEEP_TURN_BITS = 24 };
#define CLSWEEP_ROUND 0x6A09E667F3000000UL
#define CLSWEEP_TURN(outer, place) (clsweep_mix(outer, place) << CLSWEEP_TURN_BITS)

typedef struct {
  global const ulong* plan;
  volatile global ulong* log;
  global uchar* shadow[CLSWEEP_ARRAYS];
  ulong base[CLSWEEP_ARRAYS];
  ulong item;        // The group's number, then the work-item's within it.
  ulong slot;        // Of the group within this part of the launch.
  ulong phase[3];    // Barriers so far, for global memory, local memory and images.
  ulong group[3];
  ulong task;        // Counted at its first access.
  ulong tasks;
  ulong has_overrun;
  volatile global ulong* sample;  // Null if none is taken.
  ulong lane;
  ulong sub_group[3];  // The hash of its own, and of the one whose first work-item it follows in a dimension; or 0.
  ulong work;
} clsweep_State;

#define CLSWEEP_OF_ARRAY(word, array) state->plan[word + CLSWEEP_ARRAY_WORDS * (array)]

ulong clsweep_sub_group(private clsweep_State* state, ulong group, ulong in_group) {
  const ulong bits = state->plan[CLSWEEP_LANE_BITS];
  const ulong in_each = (get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 >> bits) + 1;
  return (group * in_each + (in_group >> bits) + 1) * 0x9E3779B97F4A7C15UL;
}

// `items` and `groups` are the steps that the dimension makes in their numbers.
ulong clsweep_sub_group_before(private clsweep_State* state, ulong group, ulong in_group, ulong index, ulong side,
                               ulong items, ulong groups) {
  const ulong other = index > 0 ? in_group - items : in_group + (side - 1) * items;
  const bool is_first = (other & ((1UL << state->plan[CLSWEEP_LANE_BITS]) - 1)) == 0;
  return is_first ? clsweep_sub_group(state, index > 0 ? group : group - groups, other) : 0;
}

void clsweep_begin_sample(private clsweep_State* state, global ulong* sample) {
  state->work = 0;
  state->sample = state->plan[CLSWEEP_ROOM] != 0 ? sample : 0;
  if (state->plan[CLSWEEP_ROOM] == 0)
    return;
  const ulong group = state->item >> state->plan[CLSWEEP_LOCAL_BITS];
  const ulong in_group = state->item - (group << state->plan[CLSWEEP_LOCAL_BITS]);
  state->lane = in_group & ((1UL << state->plan[CLSWEEP_LANE_BITS]) - 1);
  state->sub_group[0] = clsweep_sub_group(state, group, in_group);
  state->sub_group[1] = state->sub_group[2] = 0;
  if (state->group[1] + get_local_id(1) > 0)
    state->sub_group[1] = clsweep_sub_group_before(state, group, in_group, get_local_id(1), get_local_size(1),
                                                   get_local_size(0), state->plan[0]);
  if (state->group[2] + get_local_id(2) > 0)
    state->sub_group[2] = clsweep_sub_group_before(state, group, in_group, get_local_id(2), get_local_size(2),
                                                   get_local_size(0) * get_local_size(1), state->plan[0] * state->plan[1]);
}

// The launch runs in parts, each with its groups in a row.
void clsweep_begin(private clsweep_State* state, global const ulong* plan, global ulong* log, global ulong* sample) {
  const ulong group = plan[CLSWEEP_FIRST_GROUP] + get_group_id(0);
  state->plan = plan;
  state->log = log;
  state->slot = get_group_id(0);
  state->item = group << plan[CLSWEEP_LOCAL_BITS] |
                (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)));
  const bool is_row = plan[1] * plan[2] == 1;  // Dividing takes longer than most kernels.
  state->group[0] = is_row ? group : group % plan[0];
  state->group[1] = is_row ? 0 : group / plan[0] % plan[1];
  state->group[2] = is_row ? 0 : group / plan[0] / plan[1];
  state->phase[0] = state->phase[1] = state->phase[2] = state->task = state->tasks = state->has_overrun = 0;
  clsweep_begin_sample(state, sample);
}

void clsweep_watch(private clsweep_State* state, uint array, ulong base, global uchar* shadow) {
  state->base[array] = base;
  state->shadow[array] = shadow;
}

void clsweep_end(private clsweep_State* state) {
  if (state->tasks != 0)
    atom_add(state->log + CLSWEEP_TASKS + (state->tasks >> 56), state->tasks);
  if (state->sample != 0 && clz(state->sub_group[0]) >= state->plan[CLSWEEP_WORK_LEVEL])
    atom_add(state->sample + CLSWEEP_HEADER * state->plan[CLSWEEP_SITES], state->work);
}

#define clsweep_get_num_groups(d) clsweep_num_groups(clsweep_state, d)
#define clsweep_get_group_id(d) clsweep_group_id(clsweep_state, d)
#define clsweep_get_global_id(d) clsweep_global_id(clsweep_state, d)
#define clsweep_get_global_size(d) clsweep_global_size(clsweep_state, d)
#define clsweep_get_global_offset(d) clsweep_global_offset(clsweep_state, d)
#define clsweep_get_work_dim() ((uint)clsweep_state->plan[CLSWEEP_DIMENSIONS])
#define clsweep_get_global_linear_id() \
  (clsweep_place(clsweep_state, 0) + clsweep_get_global_size(0) * \
   (clsweep_place(clsweep_state, 1) + clsweep_get_global_size(1) * clsweep_place(clsweep_state, 2)))
size_t clsweep_num_groups(private clsweep_State* state, uint d) { return d < 3 ? state->plan[d] : 1; }
size_t clsweep_group_id(private clsweep_State* state, uint d) { return d < 3 ? state->group[d] : 0; }
size_t clsweep_global_size(private clsweep_State* state, uint d) { return clsweep_num_groups(state, d) * get_local_size(d); }
size_t clsweep_global_offset(private clsweep_State* state, uint d) { return d < 3 ? state->plan[CLSWEEP_OFFSET + d] : 0; }
size_t clsweep_place(private clsweep_State* state, uint d) { return clsweep_group_id(state, d) * get_local_size(d) + get_local_id(d); }
size_t clsweep_global_id(private clsweep_State* state, uint d) { return clsweep_global_offset(state, d) + clsweep_place(state, d); }

// The shadow is in global memory, so every barrier must order that too.
#define CLSWEEP_BOTH (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#if CLSWEEP_IMAGES && __OPENCL_C_VERSION__ >= 200 && defined CLK_IMAGE_MEM_FENCE
#define CLSWEEP_IMAGE_FENCE CLK_IMAGE_MEM_FENCE
#else
#define CLSWEEP_IMAGE_FENCE 0
#endif
#define clsweep_barrier(flags) (clsweep_next_phase(clsweep_state, flags), barrier(CLSWEEP_BOTH | ((flags) & CLSWEEP_IMAGE_FENCE)))
#define clsweep_wait_group_events(count, events) (wait_group_events(count, events), clsweep_barrier(CLSWEEP_BOTH))
void clsweep_next_phase(private clsweep_State* state, uint flags) {
  state->phase[0] += (flags & CLK_GLOBAL_MEM_FENCE) != 0;
  state->phase[1] += (flags & CLK_LOCAL_MEM_FENCE) != 0;
  state->phase[2] += (flags & CLSWEEP_IMAGE_FENCE) != 0;
}

ulong clsweep_mix(ulong hash, ulong value) {
  hash = (hash + 0x9E3779B97F4A7C15UL) * 0xBF58476D1CE4E5B9UL + value;
  hash = (hash ^ hash >> 31) * 0x94D049BB133111EBUL;
  hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9UL;
  return hash ^ hash >> 32;
}

ulong clsweep_mix_bytes(ulong hash, private const uchar* bytes, ulong size) {
  for (ulong start = 0; start < size; start += 8) {
    ulong word = 0;
    for (ulong i = start; i < start + 8 && i < size; ++i)
      word = word << 8 | bytes[i];
    hash = clsweep_mix(hash, word);
  }
  return hash;
}

// The sum of their hashes is the same for two launches only if they run the same tasks, as often.
void clsweep_task(private clsweep_State* state, ulong hash, int counts_at_once) {
  hash = clsweep_mix(hash, 0);
  state->tasks += counts_at_once ? hash : 0;
  state->task = counts_at_once ? 0 : hash;
}

// Only the first is kept. True if this is it.
bool clsweep_incident(private clsweep_State* state, uint at, uint array, ulong offset, uint site, ulong more) {
  volatile global ulong* log = state->log + at;
  if (log[0] != 0 || atom_xchg(log, 1UL) != 0)
    return false;
  log[1] = array;
  log[2] = offset;
  log[3] = site;
  log[4] = state->item;
  log[5] = more;
  return true;
}

// Returns 1, the other access's site and its work-item if this one races with it, and else 0.
ulong clsweep_mark(private clsweep_State* state, volatile global ulong* place, ulong phase, uint kind, ulong site) {
  const uint site_bits = state->plan[CLSWEEP_SITE_BITS], local_bits = state->plan[CLSWEEP_LOCAL_BITS];
  const uint item_at = 9 + 2 * site_bits, phase_at = item_at + state->plan[CLSWEEP_ITEM_BITS];
  const ulong site_mask = (1UL << site_bits) - 1;
  const uint rivals = kind & CLSWEEP_WRITE ? 7 : kind & CLSWEEP_READ ? 6 : 3;
  uint judges = state->plan[CLSWEEP_JUDGES];
  if (phase >> (64 - phase_at) != 0) {
    state->log[CLSWEEP_TOO_MANY_PHASES] = 1;
    judges &= ~CLSWEEP_WITHIN_GROUPS;
  }
  const ulong mine = state->item << item_at | phase << phase_at;
  for (ulong old = *place;;) {
    const ulong owner = (old & ((1UL << phase_at) - 1)) >> item_at;
    ulong word = old;
    uint clash = 0;
    if (old == 0) {
      word = mine | (kind != CLSWEEP_WRITE ? CLSWEEP_READ_FIRST : 0);
    } else if (old & CLSWEEP_MANY_GROUPS || owner >> local_bits != state->item >> local_bits) {
      clash = judges & CLSWEEP_BETWEEN_GROUPS ? old & rivals : 0;
      word |= CLSWEEP_MANY_GROUPS;
    } else if (old >> phase_at != mine >> phase_at) {
      word = (old & ((1UL << item_at) - 1) & ~(ulong)(7 << 3 | CLSWEEP_MANY_ITEMS)) | mine;
    } else if (old & CLSWEEP_MANY_ITEMS || owner != state->item) {
      clash = judges & CLSWEEP_WITHIN_GROUPS ? old >> 3 & rivals : 0;
      word |= CLSWEEP_MANY_ITEMS;
    }
    word |= kind | kind << 3;
    if (word != old) {
      const uint site_at = kind == CLSWEEP_READ ? 9 : 9 + site_bits;
      word = (word & ~(site_mask << site_at)) | site << site_at;
      const ulong found = atom_cmpxchg(place, old, word);
      if (found != old) {
        old = found;
        continue;
      }
    }
    return clash == 0 ? 0 : 1 | (old >> (clash == CLSWEEP_READ ? 9 : 9 + site_bits) & site_mask) << 1 | owner << (1 + site_bits);
  }
}

// Returns the kind of the access alone.
uint clsweep_reach(private clsweep_State* state, uint kind, uint site) {
  if (kind & CLSWEEP_IN_TASK) {
    state->tasks += state->task;
    state->task = 0;
  }
  if (state->log[CLSWEEP_REACHED + site] == 0)
    state->log[CLSWEEP_REACHED + site] = 1;
  return kind & 7;
}

// An access takes `size` bytes for each bit of `lanes`.
void clsweep_touch(private clsweep_State* state, uint array, ulong offset, ulong size, uint lanes, uint kind, uint site) {
  array = CLSWEEP_OF_ARRAY(CLSWEEP_SAME_AS, array);
  const uint bits = CLSWEEP_OF_ARRAY(CLSWEEP_GRANULE_BITS, array);
  const ulong split = (offset | size) & ((1UL << bits) - 1);
  if (split != 0) {
    if ((state->log[CLSWEEP_SPLITS + array] & split) != split)
      state->log[CLSWEEP_SPLITS + array] |= split;
    return;
  }
  const uint shadow_kind = CLSWEEP_OF_ARRAY(CLSWEEP_SHADOW_KIND, array);
  const bool is_local = shadow_kind == CLSWEEP_WORDS_A_GROUP;
  const ulong phase = state->phase[CLSWEEP_IMAGES && CLSWEEP_OF_ARRAY(CLSWEEP_AXES, array) != 0 ? 2 : is_local];
  const ulong first = is_local ? state->slot * ((CLSWEEP_OF_ARRAY(CLSWEEP_SIZE, array) >> bits) + 1) : 0;
  for (ulong at = offset; lanes != 0; lanes >>= 1, at += size)
    for (ulong granule = at >> bits; (lanes & 1) != 0 && granule < (at + size) >> bits; ++granule) {
      if (shadow_kind == CLSWEEP_BYTES) {
        state->shadow[array][granule] = 1;
        continue;
      }
      volatile global ulong* place = (volatile global ulong*)state->shadow[array] + first + granule;
      const ulong other = clsweep_mark(state, place, phase, kind, site);
      if (other != 0)
        clsweep_incident(state, CLSWEEP_RACE, array, granule << bits, site, other >> 1);
    }
}

void clsweep_sample(private clsweep_State* state, uint site, ulong turn, ulong place, ulong size, uint lanes) {
  const ulong room = state->plan[CLSWEEP_ROOM];
  volatile global ulong* header = state->sample + CLSWEEP_HEADER * site;
  for (uint role = 0; role < (state->lane == 0 ? 4 : 3); ++role) {
    const ulong sub_group = state->sub_group[role % 3];
    const ulong hash = sub_group + turn - (role == 3 ? CLSWEEP_ROUND : 0);
    const ulong level = min(clz(hash), (ulong)CLSWEEP_LEVELS - 1);
    if (sub_group == 0 || header[level] > room)
      continue;
    const ulong slot = atom_inc(header + level);
    if (slot >= room)
      continue;
    if (slot == 0) {
      header[CLSWEEP_LEVELS] = size;
      header[CLSWEEP_LEVELS + 1] = lanes;
    }
    volatile global ulong* record = state->sample + CLSWEEP_HEADER * (state->plan[CLSWEEP_SITES] + 1) +
                                    2 * ((site * CLSWEEP_LEVELS + level) * room + slot);
    record[0] = hash;
    record[1] = (role == 0 ? state->lane : CLSWEEP_BESIDE + role) << 56 | place;
  }
}

// Returns what to add to the address: nothing, unless it lies outside each of these arrays, and then enough to reach
// the start of the nearest. A null pointer has no start.
#define CLSWEEP_NO_START LONG_MIN
__attribute__((noinline)) long clsweep_access(private clsweep_State* state, ulong address, ulong size, uint lanes,
                                              uint kind, ulong turn, ulong arrays) {
  const uint site = turn & ((1 << CLSWEEP_TURN_BITS) - 1);
  kind = clsweep_reach(state, kind, site);
  const ulong extent = size * (32 - clz(lanes));
  uint array = 0;
  ulong least_gap = ULONG_MAX;
  for (ulong left = arrays & LONG_MAX; left != 0 && least_gap != 0;) {
    const uint next = 63 - clz(left);
    left ^= 1UL << next;
    const long offset = address - state->base[next];
    const long room = CLSWEEP_OF_ARRAY(CLSWEEP_SIZE, next) - extent;
    const ulong gap = offset < 0 ? -(ulong)offset : offset > room ? (ulong)offset - room : 0;
    if (gap < least_gap) {
      least_gap = gap;
      array = next;
    }
  }
  const ulong offset = address - state->base[array];
  if (least_gap != 0) {
    if (arrays >> 63 != 0 || arrays == 0)  // It may be the program's own constant or variable.
      return 0;
    clsweep_incident(state, CLSWEEP_OVERRUN, array, offset, site, kind);
    state->has_overrun = 1;
    return CLSWEEP_OF_ARRAY(CLSWEEP_SIZE, array) != 0 ? -(long)offset : CLSWEEP_NO_START;
  }
  clsweep_touch(state, array, offset, size, lanes, kind, site);
  if (state->sample != 0 && CLSWEEP_OF_ARRAY(CLSWEEP_SHADOW_KIND, array) != CLSWEEP_WORDS_A_GROUP)
    clsweep_sample(state, site, turn - site, (ulong)array << 48 | offset, size, lanes);
  return 0;
}

global uchar* clsweep_in_global(private clsweep_State* state, const volatile global void* address, ulong size, uint lanes,
                                uint kind, ulong turn, ulong in_global, ulong in_local) {
  const long way = clsweep_access(state, (size_t)address, size, lanes, kind, turn, in_global);
  return way == CLSWEEP_NO_START ? (global uchar*)(state->log + CLSWEEP_SPARE) : (global uchar*)address + way;
}
local uchar* clsweep_in_local(private clsweep_State* state, const volatile local void* address, ulong size, uint lanes,
                              uint kind, ulong turn, ulong in_global, ulong in_local) {
  return (local uchar*)address + clsweep_access(state, (size_t)address, size, lanes, kind, turn, in_local);
}
constant uchar* clsweep_in_constant(private clsweep_State* state, constant void* address, ulong size, uint lanes,
                                    uint kind, ulong turn, ulong in_global, ulong in_local) {
  const long way = clsweep_access(state, (size_t)address, size, lanes, kind, turn, in_global);
  return way == CLSWEEP_NO_START ? (constant uchar*)clsweep_spare : (constant uchar*)address + way;
}
#if CLSWEEP_GENERIC
uchar* clsweep_in_generic(private clsweep_State* state, const volatile void* address, ulong size, uint lanes, uint kind,
                          ulong turn, ulong in_global, ulong in_local) {
  uchar* bytes = (uchar*)address;
  // On a CPU the spaces are one, so only the addresses can tell.
  const long beside_local = to_local(bytes) ? (size_t)to_local(bytes) - (size_t)bytes : 0;
  const ulong arrays = (to_global(bytes) || !bytes ? in_global : 0) | (to_local(bytes) ? in_local : 0);
  const long way = clsweep_access(state, (size_t)bytes + beside_local, size, lanes, kind, turn, arrays);
  return way == CLSWEEP_NO_START ? (uchar*)(state->log + CLSWEEP_SPARE) : bytes + way;
}
#endif

#define CLSWEEP_AT(in, type, kind, turn, in_global, in_local, size, lanes, address) \
  ((type*)in(clsweep_state, address, size, lanes, kind, turn, in_global, in_local))
#define CLSWEEP_LOAD(function, in, type, kind, turn, in_global, in_local, lanes, stride, offset, array) \
  function(0, CLSWEEP_AT(in, type, kind, turn, in_global, in_local, sizeof(type) * lanes, 1, array + (size_t)offset * stride))
#define CLSWEEP_STORE(function, in, type, kind, turn, in_global, in_local, lanes, stride, value, offset, array) \
  function(value, 0, CLSWEEP_AT(in, type, kind, turn, in_global, in_local, sizeof(type) * lanes, 1, array + (size_t)offset * stride))

// The group's work-items share a copy between global and local memory. The built-in function copies nothing, and
// only makes the event.
#define CLSWEEP_UNPACKED(in, type, kind, turn, in_global, in_local) sizeof(type), kind, turn, in_global | in_local
#define CLSWEEP_NAMED(in, type, kind, turn, in_global, in_local) in##_copy
#define CLSWEEP_COPIER(function, to_space, from_space)                                                             \
  size_t function(private clsweep_State* state, to_space void* to, const from_space void* from, ulong count,       \
                  ulong to_stride, ulong from_stride, ulong size, uint to_kind, ulong to_turn, ulong to_arrays,     \
                  ulong same_size, uint from_kind, ulong from_turn, ulong from_arrays) {                            \
    const ulong group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);                            \
    for (ulong i = state->item & ((1UL << state->plan[CLSWEEP_LOCAL_BITS]) - 1); i < count; i += group_size) {     \
      const from_space uchar* source = (const from_space uchar*)from + i * from_stride * size;                     \
      to_space uchar* target = (to_space uchar*)to + i * to_stride * size;                                         \
      const ulong round = i / group_size * CLSWEEP_ROUND;                                                          \
      const long ways = clsweep_access(state, (size_t)source, size, 1, from_kind, from_turn + round, from_arrays) |\
                        clsweep_access(state, (size_t)target, size, 1, to_kind, to_turn + round, to_arrays);       \
      for (ulong byte = 0; byte < size && ways == 0; ++byte)                                                       \
        target[byte] = source[byte];                                                                               \
    }                                                                                                              \
    return 0;                                                                                                      \
  }
CLSWEEP_COPIER(clsweep_in_local_copy, local, global)
CLSWEEP_COPIER(clsweep_in_global_copy, global, local)
#define CLSWEEP_COPIED(store, load, to, from, count, to_stride, from_stride) \
  CLSWEEP_NAMED store(clsweep_state, to, from, count, to_stride, from_stride, CLSWEEP_UNPACKED store, CLSWEEP_UNPACKED load)
#define CLSWEEP_COPY(function, store, load, to, from, count, event) \
  function(to, from, CLSWEEP_COPIED(store, load, to, from, count, 1, 1), event)
#define CLSWEEP_GATHER(function, store, load, to, from, count, stride, event) \
  function(to, from, CLSWEEP_COPIED(store, load, to, from, count, 1, stride), 1, event)
#define CLSWEEP_SCATTER(function, store, load, to, from, count, stride, event) \
  function(to, from, CLSWEEP_COPIED(store, load, to, from, count, stride, 1), 1, event)

uint clsweep_uses(global const uchar* shadow, uint shadow_kind, ulong granule) {
  const ulong word = shadow_kind == CLSWEEP_BYTES ? shadow[granule] * (ulong)CLSWEEP_READ_FIRST : ((global const ulong*)shadow)[granule];
  return (word & CLSWEEP_READ_FIRST ? CLSWEEP_READ : 0) | (word & (CLSWEEP_WRITE | CLSWEEP_ATOMIC) ? CLSWEEP_WRITE : 0);
}

// Of the granules that were read first, then of those that were written: their count, a hash of their bytes' places
// that does not depend on the granule's size, and the count of the blocks of `in_a_block` granules that hold them.
kernel void clsweep_count(global const uchar* shadow, ulong granules, uint bits, uint shadow_kind, ulong run,
                          ulong in_a_block, global ulong* totals) {
  ulong sums[6] = {0, 0, 0, 0, 0, 0};
  const ulong start = get_group_id(0) * run;
  for (ulong i = start + get_local_id(0); i < min(start + run, granules); i += get_local_size(0)) {
    const uint uses = clsweep_uses(shadow, shadow_kind, i);
    const ulong hash = uses == 0 ? 0 : clsweep_mix(0, (i + 1) << bits) - clsweep_mix(0, i << bits);
    uint first_uses = uses;
    for (ulong before = i; first_uses != 0 && (before & (in_a_block - 1)) != 0;)
      first_uses &= ~clsweep_uses(shadow, shadow_kind, --before);
    for (int kind = 0; kind < 2; ++kind) {
      sums[3 * kind] += uses >> kind & 1;
      sums[3 * kind + 1] += (uses >> kind & 1) * hash;
      sums[3 * kind + 2] += first_uses >> kind & 1;
    }
  }
  for (int i = 0; i < 6; ++i)
    atom_add(totals + i, sums[i]);
}
