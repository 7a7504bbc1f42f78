// Clang's front end, the one reader of users' OpenCL C. It runs as a process of its own, since drivers load
// their own LLVM into ours. All of this throws NotObserved.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "kernel/source/syntax_tree.hpp"

namespace clsweep {

// What a compiler makes of some names: nothing for one that is no macro.
using MacroValues = std::map<std::string, std::optional<std::string>>;

// Those on which the source's conditions may depend, and that a device's compiler may define.
std::set<std::string> macros_tested(std::string_view source);

// The instruction set of any inline assembly.
enum class Target { portable, nvidia, amd };

struct SourceLine {
  std::string file;
  std::size_t number = 0;
  friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};
std::string describe(const SourceLine& line);  // my.cl:12

// A source as a device's compiler sees it.
class ParsedSource {
 public:
  ParsedSource(const std::string& source, const std::string& options, const MacroValues& device_macros,
               Target target);

  // With no comment, dead branch or macro, but for the constants of OpenCL C.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view text_of(const Node& node) const;
  [[nodiscard]] SourceLine line_of(const Node& node) const;
  [[nodiscard]] const Node& root() const { return *root_; }
  // The options that still apply to `text`.
  [[nodiscard]] const std::string& options() const { return options_; }

  // Reads a text in which everything else stands where it did.
  void overwrite(std::string text);

  // `sizeof` of each expression, were it to stand at that offset between two statements.
  [[nodiscard]] std::vector<Bytes> sizes_of(
      const std::vector<std::pair<std::size_t, std::string>>& expressions) const;

 private:
  void take_lines(std::string_view preprocessed);

  std::vector<std::string> command_;
  std::string options_;
  std::string text_;
  std::map<std::size_t, SourceLine> lines_;  // By the offset at which each starts.
  std::unique_ptr<const Node> root_;
};

}  // namespace clsweep
