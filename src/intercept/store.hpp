#pragma once
// The data of this process's saved calls. Equal contents are written once, and count once against the cap.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "intercept/outbox.hpp"

namespace clsweep::preload {

// The bytes of a buffer or an image, as they are whenever they are read.
struct Data {
  std::size_t size;
  // In pieces, until the function that it is given returns false.
  std::function<void(const std::function<bool(std::string_view)>&)> read;
};

// It never changes, and goes with the last call that holds it.
struct StoredData {
  using Hash = std::array<std::uint64_t, 2>;

  explicit StoredData(const Outbox& outbox) : folder(outbox) {}
  [[nodiscard]] std::filesystem::path file() const;

  CallFolder folder;
  std::size_t size = 0;
  Hash first_piece{};  // It tells most new data from all that is known, without reading the rest.
  Hash whole{};
};

// Both throw NotSaved.
class Store {
 public:
  using Shared = std::shared_ptr<const StoredData>;

  explicit Store(const Outbox& outbox) : outbox_(outbox) {}

  // Null if it holds no such bytes.
  Shared find(const Data& data);
  Shared add(const Data& data);

 private:
  std::vector<Shared> of_size(std::size_t size);

  const Outbox& outbox_;
  std::mutex mutex_;
  std::vector<std::weak_ptr<const StoredData>> stored_;
};

}  // namespace clsweep::preload
