#pragma once
// The part of a saved kernel's source that a reader needs: the kernel, and the lines round its accesses.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "studies/program/folder.hpp"

namespace clsweep::capture {

struct ExcerptLine {
  std::string file;  // By the last #line mark.
  std::uint64_t number = 0;
  std::string text;
  std::vector<AccessRow> costly;  // The accesses on it that cause the kernel's limit.
};

// Runs of consecutive lines. However long the source, they are few and short.
using Excerpt = std::vector<std::vector<ExcerptLine>>;

// `accesses` are those of this row.
Excerpt excerpt_of(std::string_view source, const KernelRow& row, std::span<const AccessRow> accesses);

// Empty unless the row names a plain file of source in the profile's own folder.
std::string saved_text(const Profile& profile, const KernelRow& row);

}  // namespace clsweep::capture
