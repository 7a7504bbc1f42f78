#include "kernel/source/source.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "device/vendor.hpp"
#include "kernel/spec/geometry.hpp"
#include "kernel/spec/variants.hpp"
#include "point/axes.hpp"

namespace clsweep {
namespace {

constexpr Bytes longest_source = MiB * 16;

std::string line_mark(std::size_t line, std::string_view file_name) {
  std::string name = printable(std::filesystem::path{file_name}.generic_string());
  std::ranges::replace_if(
      name, [](char letter) { return letter == '"' || letter == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, name);
}

// What follows the word in a line such as `#include "x.h"`.
std::optional<std::string> directive(std::string_view line, std::string_view word) {
  line = trimmed(line);
  if (!line.starts_with('#') || !(line = trimmed(line.substr(1))).starts_with(word))
    return std::nullopt;
  return std::string{trimmed(line.substr(word.size()))};
}

// `inside`: the line starts in one.
bool ends_in_comment(std::string_view line, bool inside) {
  if (line.find('*') == std::string_view::npos)  // Most lines, and each point's text is made anew.
    return inside;
  for (std::size_t at = 0; at + 1 < line.size(); ++at) {
    if (!inside && line[at] == '"') {
      at = std::min(line.find('"', at + 1), line.size());
    } else if (!inside && line.substr(at, 2) == "//") {
      break;
    } else if (line.substr(at, 2) == (inside ? "*/" : "/*")) {
      inside = !inside;
      ++at;
    }
  }
  return inside;
}

// Puts in the files of cl/, each once. With `folders` it puts in the user's headers instead, as often as a
// compiler would, and leaves their guards to the compiler.
struct IncludeExpander {
  LineMarks marks;
  std::vector<std::filesystem::path> folders;
  EmbeddedFiles files = kernel_files();
  std::set<std::string> closed;  // Not to be included now.
  std::map<std::string, std::size_t> guards;
  bool found_header = false;
  std::string text;

  void mark(std::size_t line, std::string_view file_name) {
    if (marks == LineMarks::keep)
      text += line_mark(line, file_name);
  }

  bool include_header(const std::string& header, const std::filesystem::path& from) {
    std::vector places{from.parent_path()};
    places.insert(places.end(), folders.begin(), folders.end());
    for (const std::filesystem::path& place : places) {
      // MinGW's normal and canonical forms lose the second backslash of a network share.
      std::error_code error;
      const std::filesystem::path normal = (place / header).lexically_normal();
      const std::filesystem::path path = std::filesystem::exists(normal, error) ? normal : place / header;
      if (!std::filesystem::is_regular_file(path, error))
        continue;
      const std::string source = read_file(path, longest_source);
      if (files.contains(header) && files.at(header) == source)
        return false;
      found_header = true;
      const std::filesystem::path canonical = std::filesystem::canonical(path, error);
      if (const std::string identity = (error ? normal : canonical).string();
          closed.insert(identity).second) {
        // Only the compiler knows which of its inclusions is the first.
        const bool once = source.find("pragma once") != std::string::npos;
        if (once)
          text += fmt::format("#ifndef CLSWEEP_ONCE_{0}\n#define CLSWEEP_ONCE_{0}\n",
                              guards.try_emplace(identity, guards.size()).first->second);
        expand(without_byte_order_mark(source), path.string());
        text += once ? "#endif\n" : "";
        closed.erase(identity);
      }
      return true;
    }
    return false;
  }

  std::string& expand(std::string_view source, std::string_view file_name) {
    mark(1, file_name);
    std::istringstream lines{std::string{source}};
    std::size_t number = 1;
    bool in_comment = false;
    for (std::string line; std::getline(lines, line); ++number) {
      if (text.size() > longest_source.value)
        throw InputError(fmt::format("{} is over {} with its headers", file_name, describe(longest_source)));
      const auto included = in_comment ? std::nullopt : directive(line, "include");
      const auto parts = included ? split(*included, "\"<>") : std::vector<std::string>{};
      in_comment = ends_in_comment(line, in_comment);
      const std::string header = parts.size() >= 3 ? parts[1] : "";
      if (folders.empty() && files.contains(header)) {
        if (closed.insert(header).second)
          expand(files.at(header), header);
      } else if (header.empty() || folders.empty() || !include_header(header, file_name)) {
        if (marks == LineMarks::keep || !directive(line, "line"))
          text.append(directive(line, "pragma") == "once" ? "" : line).append("\n");
        if (folders.empty() || header.empty())
          continue;
      }
      mark(number + 1, file_name);
    }
    return text;
  }
};

}  // namespace

std::string with_own_headers(std::string_view source, const std::string& file_name,
                             std::string_view options) {
  const std::filesystem::path home = std::filesystem::path{file_name}.parent_path();
  IncludeExpander expander{LineMarks::keep, {home}};
  for (const std::string& word : split(boost::replace_all_copy(std::string{options}, "-I ", "-I"), " "))
    if (word.starts_with("-I"))
      expander.folders.push_back(home / word.substr(2));
  expander.expand(source, file_name);
  return expander.found_header ? expander.text : std::string{source};
}

std::string expectation_source(const Kernel& kernel, const Variant& variant) {
  std::string arrays;
  std::string values;
  for (const Argument& argument : kernel.arguments) {
    const DataType type = argument.type_in(variant);
    if (is_array(argument.role))
      arrays += fmt::format("global const {}* {}, ", name(type.scalar), argument.name);
    else if (argument.role == Role::value && !type.is_struct())
      values += fmt::format(", {} {}", describe(type), argument.name);
  }
  const auto own_name = [&](const std::string& word) {
    const auto taken = std::ranges::find(kernel.arguments, word, &Argument::name);
    return taken == kernel.arguments.end() || is_extent(taken->role) ? word : "clsweep_" + word;
  };
  std::string text;
  for (std::size_t index = 0; index < kernel.arguments.size(); ++index) {
    const Argument& output = kernel.arguments[index];
    if (output.expect.empty())
      continue;
    const ElementType scalar = output.type_in(variant).scalar;
    const auto& lines = kernel.place.lines;
    const auto line =
        lines.find(lines.contains(output.name + ".expect") ? output.name + ".expect" : "expect");
    text += fmt::format(
        "\n{0}kernel void clsweep_expect_{1}(ulong {2}, ulong {3}, ulong clsweep_run, global {4}* "
        "clsweep_wanted, "
        "{5}ulong {6}{7}) {{ typedef {8} real; const ulong clsweep_start = {2} + get_group_id(0) * "
        "clsweep_run; "
        "for (ulong i = clsweep_start + get_local_id(0); i < min(clsweep_start + clsweep_run, {2} + {3}); "
        "i += get_local_size(0)) {9}({10}{11}); }}\n",
        line_mark(line == lines.end() ? 1 : line->second, kernel.place.file_name), index, own_name("first"),
        own_name("count"), name(scalar), arrays, own_name("length"), values,
        variant.type == ElementType::float64 ? "double" : "float",
        scalar == ElementType::float16 ? "vstore_half" : "clsweep_wanted[i] = ", output.expect,
        scalar == ElementType::float16 ? ", i, clsweep_wanted" : "");
  }
  return text;
}

bool adds_required_size(const DescribedSource& kernel, const Point& point, const DeviceInfo& device) {
  return needs_required_group_size(device, point.group_size) &&
         (kernel.source + kernel.options).find("reqd_work_group_size") == std::string::npos;
}

std::string point_source(const DescribedSource& kernel, const Point& point, const DeviceInfo& device,
                         LineMarks marks) {
  std::string macros;
  for (const SweepAxis& axis : sweep_axes())
    // A program's source may give any of our names another meaning.
    if (axis.macros != nullptr && (kernel.takes_variants || axis.scope == KernelScope::all) &&
        !(axis.name == "type" && kernel.is_from_a_program()))
      macros += axis.macros(point.variant);
  macros += dialect_for(point.variant, device).macros;
  for (const TiedMacro& macro : kernel.tied_macros)
    macros += fmt::format("#define {} {}\n", macro.name, describe(scope_of(kernel, point).at(macro.name)));
  const bool requires_size = adds_required_size(kernel, point, device);
  if (const Shape shape = shape_of(point); requires_size)
    macros += fmt::format(
        "#define __kernel __kernel __attribute__((reqd_work_group_size({}, {}, {})))\n#define kernel "
        "__kernel\n",
        shape.sides[0], shape.sides[1], shape.sides[2]);
  return IncludeExpander{.marks = marks, .text = macros + "\n"}.expand(kernel.source, kernel.file_name) +
         (requires_size ? "#undef kernel\n#undef __kernel\n" : "");
}

std::string embedded_source(std::string_view file_name, LineMarks marks) {
  return IncludeExpander{marks}.expand(kernel_files().at(file_name), file_name);
}

}  // namespace clsweep
