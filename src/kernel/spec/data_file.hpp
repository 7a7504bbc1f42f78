#pragma once
// An array's data in a .npy file or a raw one. Failures are InputErrors that name the file.

#include <filesystem>
#include <optional>
#include <string>

#include "point/point.hpp"

namespace clsweep {

inline constexpr Bytes largest_data_file = GiB * 256;
inline constexpr Bytes longest_npy_header = KiB * 64;

struct DataFile {
  std::filesystem::path path;
  Bytes start;  // Of the data, past any header.
  Bytes size;
  std::optional<ElementType> type;  // A raw file has none.
  bool has_a_side_of_3 = false;     // As (n, 3) or (3, n).
  std::string_view looks_like;      // Another format that a file taken for raw seems to have, as "text".

  // At most `most` bytes of the data, from `offset` on.
  [[nodiscard]] std::string read(Bytes offset, Bytes most) const;
  // The same into memory that is used again.
  void read_into(std::string& data, Bytes offset, Bytes most) const;
};

// Reads only the header.
DataFile open_data_file(const std::filesystem::path& path);

}  // namespace clsweep
