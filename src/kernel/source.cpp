#include "kernel/source.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "device/vendor.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

struct IncludeExpander {
  LineMarks marks;
  EmbeddedFiles files = kernel_files();
  std::set<std::string_view> included;
  std::string text;

  void mark(std::size_t line, std::string_view file_name) {
    if (marks == LineMarks::omit)
      return;
    std::string name = printable(file_name);
    std::ranges::replace_if(
        name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
    text += fmt::format("#line {} \"{}\"\n", line, name);
  }

  std::string& expand(std::string_view source, std::string_view file_name) {
    mark(1, file_name);
    std::istringstream lines{std::string{source}};
    std::size_t number = 1;
    for (std::string line; std::getline(lines, line); ++number) {
      const auto parts = split(line, "\"");
      const auto file = parts.size() == 3 && parts[0] == "#include" ? files.find(parts[1]) : files.end();
      if (file == files.end()) {
        text.append(line).append("\n");
        continue;
      }
      if (included.insert(file->first).second)
        expand(file->second, file->first);
      mark(number + 1, file_name);
    }
    return text;
  }
};

}  // namespace

std::string point_source(const Kernel& kernel, const Point& point, const DeviceInfo& device,
                         LineMarks marks) {
  std::string macros;
  for (const SweepAxis& axis : sweep_axes())
    if (axis.macros != nullptr && (kernel.takes_variants || axis.scope == KernelScope::all))
      macros += axis.macros(point.variant);
  if (needs_required_group_size(device, point.group_size))
    macros += fmt::format("#define GROUP_SIZE {}\n", point.group_size.value);
  return IncludeExpander{.marks = marks, .text = macros + "\n"}.expand(kernel.source, kernel.file_name);
}

std::string embedded_source(std::string_view file_name, LineMarks marks) {
  return IncludeExpander{marks}.expand(kernel_files().at(file_name), file_name);
}

}  // namespace clsweep
