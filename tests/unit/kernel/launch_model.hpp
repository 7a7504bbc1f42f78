// A launch played through on the host, byte by byte and with symbolic values. It shares nothing with src/.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace clsweep::model {

using Index = std::int64_t;
using Value = std::uint64_t;  // Two are equal if they were made in the same way from the same inputs.

// The parameters of every generated kernel, in their order.
enum Array : std::size_t { a, b, o, h, l };
template <class Each>
using ByArray = std::array<Each, 5>;

inline Value mix(Value left, auto right) {
  const Value sum = (left ^ left >> 29) * 0x9FB21C651E98DF25U + static_cast<Value>(right) + 1;
  return (sum ^ sum >> 32) * 0xD6E8FEB86659FD93U;
}

struct Launch {
  std::array<Index, 2> groups{1, 1};
  std::array<Index, 2> shape{1, 1};

  [[nodiscard]] Index group_count() const { return groups[0] * groups[1]; }
  [[nodiscard]] Index group_size() const { return shape[0] * shape[1]; }
};

// The arrays of a test hold no large value, so only the model ever takes the branches that ask for one.
enum class Data { as_tested, with_large_values };

struct Inputs {
  Index n = 0;
  Index scalar = 0;  // Bytes.
  Index element = 0;
  std::vector<std::uint32_t> indices;  // What b holds.
  Data data = Data::as_tested;
};

struct Outcome {
  ByArray<Index> read{};  // Distinct bytes, before they were written.
  ByArray<Index> written{};
  ByArray<Index> end{};  // Of the last byte that was touched.
  Index accessed = 0;    // Global bytes, as often as they were.
  bool goes_below_zero = false;
  bool has_global_race = false;
  bool has_local_race = false;
  ByArray<Value> contents{};
  Value total = 0;  // Of what was stored in h.

  [[nodiscard]] bool has_race() const { return has_global_race || has_local_race; }
};

enum class Fence { none, local, global };
enum class Touch { load, store, atomic };

struct Byte {
  struct Visit {
    Index group, item, epoch;
    Touch touch;
  };
  std::vector<Visit> visits;
  bool was_read_first = false;
  bool was_written = false;
  Value value = 0;  // Of the whole store, which began at `from`.
  Index from = 0;
  Index size = 0;
};

struct Memory {
  ByArray<std::map<Index, Byte>> bytes;
  Outcome outcome;
};

struct WorkItem {
  const Inputs& inputs;
  const Launch& launch;
  Memory& memory;
  Index group = 0;
  Index lid = 0;
  Index stage = 0;  // The barriers that it has passed, if the kernel has them.
  Fence fence = Fence::none;
  Value carried = 0;
  bool has_stopped = false;
  Index n = inputs.n;
  Index size = launch.group_size();
  Index gid = group * size + lid;
  Index items = launch.group_count() * size;
  Index x = group % launch.groups[0] * launch.shape[0] + lid % launch.shape[0];
  Index y = group / launch.groups[0] * launch.shape[1] + lid / launch.shape[0];

  Value access(Touch touch, Array array, Index from, Index count, Value stored = 0) {
    Outcome& outcome = memory.outcome;
    outcome.goes_below_zero |= from < 0;
    outcome.end[array] = std::max(outcome.end[array], from + count);
    outcome.accessed += array == l ? 0 : count;
    const Index epoch = fence == (array == l ? Fence::local : Fence::global) ? stage : 0;
    Value loaded = 0;
    bool is_one_store = true;
    for (Index at = from; at < from + count; ++at) {
      Byte& byte = memory.bytes[array][at];
      for (const Byte::Visit& other : byte.visits)
        if ((other.group != group || (other.item != lid && other.epoch == epoch)) &&
            (other.touch != touch || touch == Touch::store))
          (array == l ? outcome.has_local_race : outcome.has_global_race) = true;
      byte.visits.push_back({group, lid, epoch, touch});
      byte.was_read_first |= touch != Touch::store && !byte.was_written;
      loaded = mix(loaded, byte.was_written ? mix(byte.value, at - byte.from) : mix(mix(0, array), at));
      is_one_store &= byte.was_written && byte.from == from && byte.size == count;
    }
    if (is_one_store)
      loaded = memory.bytes[array][from].value;
    for (Index at = from; touch != Touch::load && at < from + count; ++at) {
      Byte& byte = memory.bytes[array][at];
      byte.was_written = true;
      byte.value = touch == Touch::atomic ? loaded + stored : stored;
      byte.from = from;
      byte.size = count;
    }
    return loaded;
  }

  [[nodiscard]] Index element_of(Array array) const { return array == b || array == h ? 4 : inputs.element; }
  Value get(Array array, Index i) {
    return access(Touch::load, array, i * element_of(array), element_of(array));
  }
  void set(Array array, Index i, Value value) {
    access(Touch::store, array, i * element_of(array), element_of(array), value);
  }
  Value get_scalars(Array array, Index first, Index count) {
    return access(Touch::load, array, first * inputs.scalar, count * inputs.scalar);
  }
  void set_scalars(Array array, Index first, Index count, Value value) {
    access(Touch::store, array, first * inputs.scalar, count * inputs.scalar, value);
  }
  Value add(Index i, Value value) { return access(Touch::atomic, h, 4 * i, 4, value); }
  Index index(Index i) {
    get(b, i);
    return inputs.indices.at(static_cast<std::size_t>(i));
  }
  [[nodiscard]] bool is_large(Value value) const {
    return inputs.data == Data::with_large_values && (value >> 40) % 3 == 0;
  }
};

// `step` is what a work-item does between two barriers.
inline Outcome play(const Inputs& inputs, const Launch& launch, Fence fence,
                    const std::function<void(WorkItem&)>& step) {
  constexpr Index stages = 8;
  Memory memory;
  for (Index group = 0; group < launch.group_count(); ++group) {
    memory.bytes[l].clear();
    std::vector<WorkItem> items;
    items.reserve(static_cast<std::size_t>(launch.group_size()));
    for (Index lid = 0; lid < launch.group_size(); ++lid)
      items.push_back({inputs, launch, memory, group, lid, 0, fence});
    for (Index stage = 0; stage < stages; ++stage)
      for (WorkItem& item : items) {
        item.stage = stage;
        step(item);
      }
  }
  Outcome& outcome = memory.outcome;
  for (const Array array : {a, b, o, h})
    for (const auto& [at, byte] : memory.bytes[array]) {
      outcome.read[array] += byte.was_read_first;
      outcome.written[array] += byte.was_written;
      if (byte.was_written)
        outcome.contents[array] = mix(mix(outcome.contents[array], at), byte.value);
      if (array == h && byte.was_written && byte.from == at)
        outcome.total += byte.value;
    }
  return outcome;
}

}  // namespace clsweep::model
