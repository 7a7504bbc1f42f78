#include "intercept/store.hpp"

#include <algorithm>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clsweep::preload {
namespace {

constexpr const char* data_file = "data";

// Of the pieces so far and this one. Those before the first have the hash {}.
StoredData::Hash with_piece(const StoredData::Hash& so_far, std::string_view piece) {
  const XXH128_hash_t own = XXH3_128bits(piece.data(), piece.size());
  const std::array<std::uint64_t, 4> both{so_far[0], so_far[1], own.low64, own.high64};
  const XXH128_hash_t all = XXH3_128bits(both.data(), sizeof both);
  return {all.low64, all.high64};
}

}  // namespace

std::filesystem::path StoredData::file() const {
  return folder.path() / data_file;
}

std::vector<Store::Shared> Store::of_size(std::size_t size) {
  std::vector<Shared> found;
  const std::lock_guard lock{mutex_};
  std::erase_if(stored_, [](const auto& one) { return one.expired(); });
  for (const auto& one : stored_)
    if (Shared held = one.lock(); held && held->size == size)
      found.push_back(std::move(held));
  return found;
}

Store::Shared Store::find(const Data& data) {
  std::vector<Shared> candidates = of_size(data.size);
  if (candidates.empty())
    return nullptr;
  StoredData::Hash hash{};
  bool is_first = true;
  data.read([&](std::string_view piece) {
    hash = with_piece(hash, piece);
    if (std::exchange(is_first, false))
      std::erase_if(candidates, [&](const Shared& one) { return one->first_piece != hash; });
    return !candidates.empty();
  });
  const auto found = std::ranges::find_if(candidates, [&](const Shared& one) { return one->whole == hash; });
  return found != candidates.end() ? *found : nullptr;
}

Store::Shared Store::add(const Data& data) {
  const auto added = std::make_shared<StoredData>(outbox_);
  added->folder.reserve(data.size);
  data.read([&](std::string_view piece) {
    added->whole = with_piece(added->whole, piece);
    if (added->size == 0)
      added->first_piece = added->whole;
    added->size += piece.size();
    added->folder.append(data_file, piece);
    return true;
  });
  const std::lock_guard lock{mutex_};
  stored_.push_back(added);
  return added;
}

}  // namespace clsweep::preload
